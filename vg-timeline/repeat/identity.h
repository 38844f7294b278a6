/* Process and thread ids. Each real one has a logical one that is the same in every run. The trace
 * always holds the logical ones. Under a seed the program sees them too, and they are translated
 * back wherever it hands one to the kernel. */
#ifndef VGT_REPEAT_IDENTITY_H
#define VGT_REPEAT_IDENTITY_H

#include "repeat/task.h"
#include "tool/options.h"

/* Returns the process's logical id. */
int identity_init(const Handover *handover);
void identity_before_exec(Handover *handover);

/* Makes the logical id of a thread or child that `stream` is about to create. */
int identity_reserve(uint64_t stream);
void identity_bind(int logical, int real);
/* In a forked child. */
void identity_become(int logical);

int identity_for_program(int real);
int identity_for_kernel(int seen);

/* The virtual time at which a process ended, known to its parent under a seed; else 0. */
void identity_set_end_time(uint64_t time);
uint64_t identity_end_time(int real);

/* Copies what the program gave into the form for the trace. */
void identity_show_arguments(const Request *request, UWord *shown);
long identity_show_result(const Request *request);
/* Rewrites a path under /proc in place. There must be room for IDENTITY_PATH_GROWTH more bytes. */
size_t identity_show_path(char *path, size_t bytes);
enum {
    IDENTITY_PATH_GROWTH = 16
};

Handling identity_before(Task *task);
void identity_after(Task *task);
/* Translates the sender in a siginfo_t that the program is about to see. */
void identity_translate_signal(Addr information);

#endif
