/* The variables that the program is given. */
#ifndef VGT_REPEAT_ENVIRONMENT_H
#define VGT_REPEAT_ENVIRONMENT_H

/* A copy of `given` without Valgrind's traces, or the clean environment. Both lists end in NULL. */
char **environment_for_program(const char *const *given);

#endif
