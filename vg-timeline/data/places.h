/* Which object an address belongs to now. Heap blocks and stacks come first. Behind them, in the
 * background, lie variables and then mappings. */
#ifndef VGT_DATA_PLACES_H
#define VGT_DATA_PLACES_H

#include "core/elf_file.h"
#include "core/stacks.h"
#include "data/access.h"

/* A block or a stack. Its memory is used again, but only ever for another Extent. */
typedef struct Extent {
    DataPlace place; /* has no bytes once it is gone */
    bool has_inner;
    uint32_t id;
    uint32_t outer;            /* the extent that it was cut from, or the next free one; or 0 */
    const ThreadStacks *owner; /* of a stack */
} Extent;

const DataPlace *places_look_up(Accessor *accessor, uint64_t address);

/* The result is valid until the accessor's next access. */
static inline const DataPlace *places_find(Accessor *accessor, uint64_t address)
{
    const Extent *extent = accessor->extent;
    if (LIKELY(extent && place_holds(&extent->place, address) && !extent->has_inner))
        return &extent->place;
    return places_look_up(accessor, address);
}

/* Whether the address is in the running function's own frame. */
bool places_in_running_frame(const DataPlace *place, uint64_t address);

/* For an address on the stack of a thread that is not running, the frame that holds it. For any
 * other, the place as it is. */
DataPlace places_narrow_to_frame(const DataPlace *place, uint64_t address);

void places_add_block(uint64_t address, uint64_t bytes, Path *path);
/* NULL unless there is such a block. */
Extent *places_block_at(uint64_t address, uint64_t bytes);

/* For the running thread. NULL if its stack lies in a block or a variable. */
Extent *places_add_stack(bool is_main);

void places_remove(Extent *extent);

/* The number of the latest block or stack. */
uint64_t places_last_born(void);

/* `elf` must stay open until the file is unmapped. */
void places_add_file(Object *file, const ElfFile *elf);

/* `path` is NULL if the range has been unmapped. */
void places_remap(uint64_t address, uint64_t bytes, Path *path);

#endif
