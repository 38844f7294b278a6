#ifndef VGT_BASE_HEXADECIMAL_H
#define VGT_BASE_HEXADECIMAL_H

#include <stddef.h>
#include <stdint.h>

/* Two lower-case digits for each byte. The caller frees the result. */
char *hexadecimal(const uint8_t *bytes, size_t size);

#endif
