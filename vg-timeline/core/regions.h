/* The regions that a program names, each thread's open instances of them, and the costs by path of
 * each name's slowest instance. */
#ifndef VGT_CORE_REGIONS_H
#define VGT_CORE_REGIONS_H

#include "core/paths.h"

typedef struct RegionName RegionName;

/* The same for the same bytes. Past a limit, all new names are one. */
RegionName *regions_name(VgtBytes text);
/* A name that is like no other, and may be changed once it is known. */
RegionName *regions_provisional_name(VgtBytes text);
void regions_rename(RegionName *name, VgtBytes text);

typedef struct {
    RegionName *name;
    bool has_request;
    uint64_t request;
} RegionLabel;

/* One thread's open instances. Starts out zeroed. */
typedef struct {
    struct Instance *open;
    size_t count, capacity;
} OpenRegions;

/* Opens an instance, and fills in all of its event that is particular to it. */
void regions_begin(OpenRegions *thread, RegionLabel label, VgtRecord *event);
/* Closes the innermost, and returns its label. */
RegionLabel regions_end(OpenRegions *thread);
/* Closes all without regard to their costs, and frees their memory. */
void regions_drop(OpenRegions *thread);

/* The label of the instance with `depth` others outside it. */
RegionLabel regions_label_at(const OpenRegions *thread, size_t depth);
/* The id of the REGION record that the thread's paths now belong to, or 0. */
uint32_t regions_current(const OpenRegions *thread);

/* Adds to the innermost instance. */
void regions_gain(OpenRegions *thread, Path *path, uint64_t calls, const VgtCosts *costs);

/* For a forked child: defines all regions again, and forgets the slowest instances. */
void regions_restart(void);
void regions_write_slowest(void);

#endif
