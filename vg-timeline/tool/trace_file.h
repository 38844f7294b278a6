/* The file that all processes of a run append to; format/chunk.h has the protocol. Implements
 * host_write_chunk. */
#ifndef VGT_TOOL_TRACE_FILE_H
#define VGT_TOOL_TRACE_FILE_H

#include <stdbool.h>

/* Ends the process with a message if the file cannot be written. */
void trace_file_create(const char *path);
void trace_file_adopt(int fd, const char *path, bool is_first_process);

int trace_file_fd(void);
const char *trace_file_path(void);

/* Closes the file, and seals it if no other process is still recording. False if this process
 * failed to write something. */
bool trace_file_finish(void);

#endif
