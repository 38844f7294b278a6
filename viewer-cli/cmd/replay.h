/* Gives each of several runs the same standard input. A file is rewound, what comes through a pipe
 * or socket is kept and sent again through a new pipe, and a terminal becomes /dev/null. */
#ifndef VGT_CMD_REPLAY_H
#define VGT_CMD_REPLAY_H

#include "trace/error.h"

typedef struct Replay Replay;

Replay *replay_new(void);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* Returns the descriptor for the next run, which is valid until replay_stop, or -1. */
int replay_start(Replay *replay, GError **error);
void replay_stop(Replay *replay);

#endif
