/* Turns the requests of vgtimeline.h, and Callgrind's, into marks and regions. */
#ifndef VGT_TOOL_REGION_REQUESTS_H
#define VGT_TOOL_REGION_REQUESTS_H

/* Callgrind's start and stop concern all threads. The active one catches up with them here. */
void region_requests_catch_up(void);

#endif
