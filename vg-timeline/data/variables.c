#include "data/variables.h"

#include "data/data_objects.h"

typedef struct {
    ElfData data;
    DataObject *object; /* made when first accessed */
} Item;

typedef struct {
    Item *items; /* by address, and none inside another */
    size_t count, capacity;
} Items;

typedef struct Load {
    struct Load *next;
    Object *file;
    uint64_t start, end; /* in the process */
    Items sections, symbols;
} Load;

static Load *loads;

static uint64_t start_of(const Item *item)
{
    return item->data.range.address;
}

static uint64_t end_of(const Item *item)
{
    return start_of(item) + item->data.range.bytes;
}

static void add_item(const ElfData *data, void *context)
{
    Load *load = context;
    Items *list = data->is_section ? &load->sections : &load->symbols;
    /* Labels such as __bss_start and _edata mark boundaries, and are not variables. */
    if (!data->name.size || (!data->range.bytes && (data->is_section || *data->name.data == '_')))
        return;
    list->items = array_reserve(list->items, &list->capacity, list->count + 1, sizeof(Item));
    list->items[list->count++].data = *data;
}

/* Of the names for one address, the first is that of the largest, and then the shortest. */
static int compare_items(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    if (end_of(a) != end_of(b))
        return end_of(a) > end_of(b) ? -1 : 1;
    return (a->data.name.size > b->data.name.size) - (a->data.name.size < b->data.name.size);
}

static void put_in_order(Items *list)
{
    host_sort(list->items, list->count, sizeof(Item), compare_items);
    size_t kept = 0;
    for (const Item *item = list->items; item < list->items + list->count; item++)
        if (!kept || (start_of(item) >= end_of(&list->items[kept - 1]) &&
                      start_of(item) > start_of(&list->items[kept - 1])))
            list->items[kept++] = *item;
    list->count = kept;
}

void variables_add_file(Object *file, const ElfFile *elf)
{
    Load *load = host_alloc(sizeof *load);
    *load = (Load){.next = loads, .file = file};
    elf_visit_data(elf, add_item, load);
    put_in_order(&load->sections);
    put_in_order(&load->symbols);
    if (load->sections.count) {
        load->start = file->bias + start_of(load->sections.items);
        load->end = file->bias + end_of(&load->sections.items[load->sections.count - 1]);
    }
    loads = load;
}

void variables_unmap(uint64_t address, uint64_t bytes)
{
    for (Load **link = &loads, *load; (load = *link);) {
        if (address >= load->end || address + bytes <= load->start) {
            link = &load->next;
            continue;
        }
        *link = load->next;
        host_free(load->sections.items, load->sections.capacity * sizeof(Item));
        host_free(load->symbols.items, load->symbols.capacity * sizeof(Item));
        host_free(load, sizeof *load);
    }
}

static size_t first_above(const Items *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (start_of(&list->items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The item's part from `start` to `end`, as the file numbers them. */
static DataPlace place_of(const Load *load, Item *item, uint64_t start, uint64_t end)
{
    if (!item->object)
        item->object = data_object_add(
            (DataObject){.kind = item->data.is_section ? VGT_DATA_SECTION : VGT_DATA_VARIABLE,
                         .name = item->data.name,
                         .file = load->file,
                         .offset = start_of(item),
                         .bytes = item->data.range.bytes ?: end - start});
    uint64_t bias = load->file->bias;
    return (DataPlace){bias + start, end - start, bias + start_of(item), item->object, 0};
}

static bool find_in_file(const Load *load, uint64_t address, DataPlace *place)
{
    size_t index = first_above(&load->sections, address);
    Item *section = index ? &load->sections.items[index - 1] : NULL;
    if (!section || address >= end_of(section))
        return false;
    uint64_t start = start_of(section), end = end_of(section);
    index = first_above(&load->symbols, address);
    if (index < load->symbols.count && start_of(&load->symbols.items[index]) < end)
        end = start_of(&load->symbols.items[index]);
    Item *symbol = index ? &load->symbols.items[index - 1] : NULL;
    if (!symbol || start_of(symbol) < start)
        *place = place_of(load, section, start, end);
    else if (!symbol->data.range.bytes)
        *place = place_of(load, symbol, start_of(symbol), end);
    else if (address < end_of(symbol))
        *place = place_of(load, symbol, start_of(symbol), end_of(symbol));
    else
        *place = place_of(load, section, end_of(symbol), end);
    return true;
}

bool variables_find(uint64_t address, DataPlace *place)
{
    for (const Load *load = loads; load; load = load->next)
        if (address >= load->start && address < load->end)
            return find_in_file(load, address - load->file->bias, place);
    return false;
}
