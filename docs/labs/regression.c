/* Two versions of a program that tidies lines of text. -DNEW builds the second. */
#include <stdio.h>
#include <string.h>

#define LINES 100
#ifndef WIDTH
#define WIDTH 80
#endif

static void replace_tabs(char *text)
{
#ifdef NEW
    for (size_t i = 0; i < strlen(text); i++)
#else
    for (size_t i = 0, length = strlen(text); i < length; i++)
#endif
        if (text[i] == '\t')
            text[i] = ' ';
}

static int count_spaces(const char *text)
{
    int spaces = 0;
    for (; *text; text++)
        spaces += *text == ' ';
    return spaces;
}

int main(void)
{
    static char line[WIDTH + 1];
    int spaces = 0;

    for (int i = 0; i < LINES; i++) {
        memset(line, 'x', WIDTH);
        line[i % WIDTH] = '\t';
        replace_tabs(line);
        spaces += count_spaces(line);
    }
    printf("%d spaces\n", spaces);
    return 0;
}
