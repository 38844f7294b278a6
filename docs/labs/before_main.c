/* Prints a line from each place where a program's own code can run. */
#include <stdio.h>
#include <stdlib.h>

#define COUNT 65536

static _Alignas(4096) unsigned squares[COUNT];

__attribute__((constructor)) static void fill_squares(void)
{
    puts("constructor");
    for (unsigned i = 0; i < COUNT; i++)
        squares[i] = i * i;
}

__attribute__((destructor)) static void last_words(void)
{
    puts("destructor");
}

static void say_goodbye(void)
{
    puts("exit handler");
}

int main(void)
{
    atexit(say_goodbye);
    puts("main");
    return squares[12] == 144 ? 0 : 1;
}
