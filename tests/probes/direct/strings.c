/* rep movs and rep stos in each size and direction, at odd places and over themselves. Prints a
 * hash of the memory and registers that they leave. */
#include <stdint.h>
#include <stdio.h>

enum {
    MIDDLE = 4096,
    ROUNDS = 600
};

static _Alignas(MIDDLE) uint8_t memory[2 * MIDDLE];

#define REPEAT(instruction)                                                 \
    __asm__ volatile("test %3, %3; jz 1f; std; 1: rep " instruction "; cld" \
                     : "+D"(to), "+S"(from), "+c"(count)                    \
                     : "r"(backward), "a"(hash)                             \
                     : "memory", "cc")

int main(void)
{
    uint64_t hash = 1;
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t *to = memory + MIDDLE - hash % 200, *from = memory + MIDDLE - hash / 200 % 200;
        uint64_t count = hash >> 32 & 255, backward = round % 5 == 0;
        // clang-format off
        switch (round % 8) {
        case 0: REPEAT("stosb"); break;
        case 1: REPEAT("stosw"); break;
        case 2: REPEAT("stosl"); break;
        case 3: REPEAT("stosq"); break;
        case 4: REPEAT("movsb"); break;
        case 5: REPEAT("movsw"); break;
        case 6: REPEAT("movsl"); break;
        default: REPEAT("movsq"); break;
        }
        // clang-format on
        hash += (uint64_t)(to - memory) * 31 + (uint64_t)(from - memory) + count;
        for (size_t i = 0; i < sizeof memory / sizeof hash; i++)
            hash =
                (hash ^ ((const uint64_t *)memory)[i] ^ hash >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    }
    printf("%lx\n", hash);
    return 0;
}
