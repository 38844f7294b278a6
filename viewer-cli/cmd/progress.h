/* A line on standard error that shows long work going on. Only a terminal gets it. */
#ifndef VGT_CMD_PROGRESS_H
#define VGT_CMD_PROGRESS_H

/* `activity` must outlive the work. Nothing shows unless that takes a while. */
void progress_start(const char *activity);

/* Wipes the line. Harmless if there is none. */
void progress_stop(void);

#endif
