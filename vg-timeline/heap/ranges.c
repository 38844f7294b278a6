#include "heap/ranges.h"

static Word compare(const void *key, const void *element)
{
    const Range *left = key, *right = element;
    return (left->start >= right->end) - (left->end <= right->start);
}

void *ranges_add(OSet **set, Range range, SizeT bytes)
{
    if (!*set)
        *set = VG_(OSetGen_Create)(0, compare, VG_(malloc), "vgtimeline", VG_(free));
    Range *element = VG_(OSetGen_AllocNode)(*set, bytes);
    *element = range;
    VG_(OSetGen_Insert)(*set, element);
    return element;
}

void *ranges_find(OSet *set, Range range)
{
    return set ? VG_(OSetGen_Lookup)(set, &range) : NULL;
}

void ranges_remove(OSet **set, void *element)
{
    VG_(OSetGen_FreeNode)(*set, VG_(OSetGen_Remove)(*set, element));
    if (!VG_(OSetGen_Size)(*set)) {
        VG_(OSetGen_Destroy)(*set);
        *set = NULL;
    }
}
