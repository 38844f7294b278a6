/* Included before each of the commands' sources. It gathers their globals in two sections, so that
 * in_process.c can put them back as they were. */
#pragma clang section data = "command_state" bss = "command_zeroes"
