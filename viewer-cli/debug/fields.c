#include "debug/fields.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    MAX_NESTING = 32,
    MAX_DIMENSIONS = 8
};

bool die_declared_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    return die_declared_type(die, type) && dwarf_peel_type(type, type) == 0;
}

uint64_t type_bytes(Dwarf_Die *type)
{
    Dwarf_Word bytes;
    return dwarf_aggregate_size(type, &bytes) == 0 ? bytes : 0;
}

bool type_is_record(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static uint64_t last_byte(const Reach *reach)
{
    return reach->highest + reach->bytes - 1;
}

/* Each of the two steps inwards is false if no single part holds the reach. */

static bool enter_element(GString *name, uint64_t element_bytes, Reach *reach)
{
    if (!element_bytes)
        return false;
    uint64_t first = reach->lowest / element_bytes, last = last_byte(reach) / element_bytes;
    if (!reach->with_indexes)
        g_string_append(name, "[]");
    else if (first == last)
        g_string_append_printf(name, "[%" PRIu64 "]", first);
    else
        g_string_append_printf(name, "[%" PRIu64 "..%" PRIu64 "]", first, last);
    reach->lowest %= element_bytes;
    if (first == last) {
        reach->highest %= element_bytes;
        return true;
    }
    /* The same part of each element, or else anything that the period allows. */
    if (reach->period % element_bytes == 0) {
        reach->highest = reach->lowest;
    } else if (element_bytes % reach->period == 0) {
        reach->lowest %= reach->period;
        reach->highest = reach->lowest + element_bytes - reach->period;
    } else {
        return false;
    }
    return last_byte(reach) < element_bytes;
}

static bool enter_array(GString *name, Dwarf_Die *type, Reach *reach)
{
    Dwarf_Word lengths[MAX_DIMENSIONS];
    unsigned dimensions = 0;
    Dwarf_Die range;
    for (int end = dwarf_child(type, &range); !end && dimensions < MAX_DIMENSIONS;
         end = dwarf_siblingof(&range, &range)) {
        Dwarf_Word *length = &lengths[dimensions++];
        if (!number_of(&range, DW_AT_count, length))
            *length = number_of(&range, DW_AT_upper_bound, length) ? *length + 1 : 0;
    }
    if (!die_type(type, type))
        return false;
    for (unsigned dimension = 0; dimension < dimensions; dimension++) {
        uint64_t bytes = type_bytes(type);
        for (unsigned inner = dimension + 1; inner < dimensions; inner++)
            bytes *= lengths[inner];
        if (!enter_element(name, bytes, reach))
            return false;
    }
    return true;
}

/* The insides of std::atomic, a mutex or Rust's cells say nothing to the programmer. */
static const char *member_name(Dwarf_Die *record, Dwarf_Die *member)
{
    const char *name = dwarf_diename(member), *owner = dwarf_diename(record) ?: "";
    if (!name || g_str_has_prefix(owner, "Atomic") || g_str_has_prefix(owner, "UnsafeCell<"))
        return NULL;
    /* Rust calls the members of a tuple __0, __1... */
    if (g_str_has_prefix(name, "__"))
        return g_ascii_isdigit(name[2]) ? name + 2 : NULL;
    return g_str_has_prefix(name, "_M_") ? NULL : name;
}

typedef struct {
    Dwarf_Die die, type;
    Dwarf_Word offset;
} Member;

static bool member_at(Dwarf_Die *record, uint64_t offset, Member *found)
{
    Member member;
    bool any = false;
    for (int end = dwarf_child(record, &member.die); !end;
         end = dwarf_siblingof(&member.die, &member.die)) {
        if (!number_of(&member.die, DW_AT_data_member_location, &member.offset) ||
            member.offset > offset || !die_type(&member.die, &member.type))
            continue;
        uint64_t bytes = type_bytes(&member.type);
        bool is_flexible = !bytes && dwarf_tag(&member.type) == DW_TAG_array_type;
        /* An empty base class has one byte, which it shares. */
        if ((is_flexible || offset - member.offset < bytes) &&
            (!any || bytes > type_bytes(&found->type))) {
            *found = member;
            any = true;
        }
    }
    return any;
}

static bool enter_member(GString *name, Dwarf_Die *type, Reach *reach)
{
    Member first, last;
    if (!member_at(type, reach->lowest, &first) || !member_at(type, last_byte(reach), &last))
        return false;
    const char *first_name = member_name(type, &first.die);
    if (first.offset != last.offset) {
        const char *last_name = member_name(type, &last.die);
        if (first_name && last_name)
            g_string_append_printf(name, ".{%s..%s}", first_name, last_name);
        return false;
    }
    if (first_name)
        g_string_append_printf(name, ".%s", first_name);
    reach->lowest -= first.offset;
    reach->highest -= first.offset;
    *type = first.type;
    return true;
}

void field_append(GString *name, Dwarf_Die type, Reach reach)
{
    bool goes_on = dwarf_peel_type(&type, &type) == 0;
    for (int depth = 0; goes_on && depth < MAX_NESTING; depth++)
        goes_on = dwarf_tag(&type) == DW_TAG_array_type
                      ? enter_array(name, &type, &reach)
                      : type_is_record(&type) && enter_member(name, &type, &reach);
}

void field_append_in_array(GString *name, Dwarf_Die element, Reach reach)
{
    if (enter_element(name, type_bytes(&element), &reach))
        field_append(name, element, reach);
}
