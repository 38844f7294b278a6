#include "data/places.h"

#include "core/pages.h"
#include "core/stack_registry.h"
#include "data/data_objects.h"
#include "data/range_map.h"
#include "data/variables.h"
#include "heap/heap.h"
#include "tool/system.h"
#include "tool/threads.h"

enum {
    RETURN_ADDRESS_BYTES = 8
};

static Pool extents;
static uint32_t free_extent;
static uint64_t last_born;
static RangeMap extent_ids, mapping_objects;
static uint64_t background_version = 1;

static Extent *extent_by_id(uint32_t id)
{
    return pool_at(&extents, id, sizeof(Extent));
}

static Extent *extent_at(uint64_t address)
{
    uint32_t id = range_map_at(&extent_ids, address);
    return id && place_holds(&extent_by_id(id)->place, address) ? extent_by_id(id) : NULL;
}

static DataPlace mapping_at(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *file = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    uint32_t id = range_map_at(&mapping_objects, address);
    /* Without its folder, so that the trace does not depend on where the program lies. */
    DataObject *object = file ? data_object_of_file(bytes_of_text(VG_(basename)(file)))
                         : id ? data_object_by_id(id)
                              : data_object_of_kind(VGT_DATA_MAPPING);
    return (DataPlace){.start = VG_PGROUNDDN(address), .bytes = PAGE_BYTES, .object = object};
}

const DataPlace *places_look_up(Accessor *accessor, uint64_t address)
{
    accessor->extent = extent_at(address);
    if (accessor->extent)
        return &accessor->extent->place;
    DataPlace *place = &accessor->background;
    if (accessor->background_version != background_version || !place_holds(place, address)) {
        if (!variables_find(address, place))
            *place = mapping_at(address);
        accessor->background_version = background_version;
    }
    if (place->object->kind != VGT_DATA_MAPPING || !heap_in_allocator())
        return place;
    static DataPlace allocator;
    allocator.object = data_object_of_kind(VGT_DATA_ALLOCATOR);
    return &allocator;
}

static const ThreadStacks *owner_of(const DataPlace *place)
{
    return place->born ? ((const Extent *)place)->owner : NULL;
}

bool places_in_running_frame(const DataPlace *place, uint64_t address)
{
    return owner_of(place) && place_holds(place, stacks_return_slot()) &&
           address <= stacks_return_slot();
}

DataPlace places_narrow_to_frame(const DataPlace *place, uint64_t address)
{
    const ThreadStacks *owner = owner_of(place);
    if (!owner || owner == &threads_active()->stacks)
        return *place;
    /* Of frames that share a slot, the innermost is the one whose locals are there. */
    const Frame *frame = owner->home->top;
    while (frame > owner->home->frames && frame->slot <= address)
        frame--;
    if (frame->slot == NO_SLOT)
        return *place;
    DataPlace narrow = *place;
    narrow.origin = frame->slot + RETURN_ADDRESS_BYTES;
    uint64_t bytes = frame < owner->home->top ? frame->slot - frame[1].slot : 0;
    narrow.object = data_object_of_frame(frame->call->callee, bytes);
    return narrow;
}

static Extent *add_extent(uint64_t address, uint64_t bytes, DataObject *object)
{
    uint32_t id = free_extent;
    if (id) {
        free_extent = extent_by_id(id)->outer;
    } else {
        pool_add(&extents, sizeof(Extent));
        id = extents.last_id;
    }
    Extent *outer = extent_at(address), *extent = extent_by_id(id);
    if (outer)
        outer->has_inner = true;
    *extent = (Extent){.place = {address, bytes, address, object, ++last_born},
                       .id = id,
                       .outer = outer ? outer->id : 0};
    range_map_set(&extent_ids, address, bytes, id);
    return extent;
}

void places_add_block(uint64_t address, uint64_t bytes, Path *path)
{
    if (bytes)
        add_extent(address, bytes, data_object_allocated(VGT_DATA_HEAP, path, bytes));
}

static Extent *outer_of(const Extent *extent)
{
    Extent *outer = extent->outer ? extent_by_id(extent->outer) : NULL;
    bool is_same = outer && outer->place.born < extent->place.born;
    return is_same && place_holds(&outer->place, extent->place.start) ? outer : NULL;
}

Extent *places_block_at(uint64_t address, uint64_t bytes)
{
    Extent *extent = extent_at(address);
    while (extent &&
           (extent->place.start != address || extent->place.bytes != bytes || extent->owner))
        extent = outer_of(extent);
    return extent;
}

Extent *places_add_stack(bool is_main)
{
    ThreadId tid = VG_(get_running_tid)();
    uint64_t end = VG_(thread_get_stack_max)(tid) + 1, bytes = VG_(thread_get_stack_size)(tid);
    DataPlace variable;
    if (!bytes || extent_at(VG_(get_SP)(tid)) || variables_find(VG_(get_SP)(tid), &variable))
        return NULL;
    Extent *extent =
        add_extent(end - bytes, bytes,
                   data_object_of_kind(is_main ? VGT_DATA_MAIN_STACK : VGT_DATA_THREAD_STACKS));
    extent->owner = &threads_active()->stacks;
    return extent;
}

void places_remove(Extent *extent)
{
    const Extent *outer = outer_of(extent);
    range_map_set(&extent_ids, extent->place.start, extent->place.bytes, outer ? outer->id : 0);
    extent->place.bytes = 0;
    extent->outer = free_extent;
    free_extent = extent->id;
}

uint64_t places_last_born(void)
{
    return last_born;
}

void places_add_file(Object *file, const ElfFile *elf)
{
    background_version++;
    variables_add_file(file, elf);
}

void places_remap(uint64_t address, uint64_t bytes, Path *path)
{
    background_version++;
    variables_unmap(address, bytes);
    const DataObject *object = !path ? NULL
                               : heap_in_allocator()
                                   ? data_object_of_kind(VGT_DATA_ALLOCATOR)
                                   : data_object_allocated(VGT_DATA_MAPPING, path, bytes);
    range_map_set(&mapping_objects, address, bytes, object ? object->id : 0);
}
