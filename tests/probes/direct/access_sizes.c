/* Holds what the decoder says of an instruction's access to what the processor does at the end of a
 * page, and on a page that cannot be written. Prints how many it could judge, after any that
 * differ. */
#include "cases.h"

enum {
    PAGE = 4096,
    TRIES = 30000
};

/* Code, a page of data, nothing, and a page that is only readable. */
static _Alignas(PAGE) uint8_t pages[4][PAGE];
static uint64_t stack[8];

static int fault_at(const Decoded *decoded, const uint8_t *address)
{
    Code code = {pages[0], false};
    put_aimed(&code, decoded, (uintptr_t)address, 0);
    put_case_end(&code);
    context = (Context){.registers[RSP] = (uintptr_t)&stack[4]};
    return run_case(pages[0]);
}

int main(void)
{
    if (mprotect(pages[0], PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) ||
        mprotect(pages[2], PAGE, PROT_NONE) || mprotect(pages[3], PAGE, PROT_READ))
        return 1;
    catch_faults();
    unsigned judged = 0;
    for (int i = 0; i < TRIES; i++) {
        uint8_t bytes[2 * DECODE_READS_BYTES];
        Decoded decoded = random_instruction(bytes);
        Where memory = decoded.memory;
        if (!decoded.access_bytes || memory.base == RSP ||
            (memory.base == NO_REGISTER && memory.index != NO_REGISTER) ||
            fault_at(&decoded, pages[1]) == SIGILL)
            continue;
        const uint8_t *last = pages[2] - decoded.access_bytes;
        bool writes = fault_at(&decoded, pages[3]) == SIGSEGV;
        judged++;
        if (fault_at(&decoded, last) == SIGSEGV || fault_at(&decoded, last + 1) != SIGSEGV ||
            writes != !!(decoded.form->rm & WRITTEN))
            printf("opcode %x, %u bytes\n", decoded.opcode, decoded.access_bytes);
    }
    printf("%u\n", judged);
    return 0;
}
