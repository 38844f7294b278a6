/* Opens the library that its argument names. Right result: the steps that library.c describes. */
#include "probe.h"
#include <dlfcn.h>

int main(int argc, char **argv)
{
    CHECK(argc == 2 && dlopen(argv[1], RTLD_NOW));
}
