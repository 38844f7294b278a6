#include "core/regions.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Each region has call paths of its own, so a program that puts an id in each name must be stopped
 * somewhere. */
enum {
    MAX_REGIONS = 10000
};
#define LIMIT_NAME "[region limit]"

typedef struct {
    Path *path;
    uint64_t calls;
    VgtCosts costs;
} Share;

/* An instance's costs by path. */
typedef struct {
    Share *shares;
    size_t count, capacity;
    uint64_t instructions, ordinal;
} Profile;

struct RegionName {
    uint32_t id;
    VgtBytes text;
    Profile slowest;
};

typedef struct Region {
    uint32_t id;
    RegionName *name;
    const struct Region *parent;
} Region;

typedef struct Instance {
    RegionLabel label;
    const Region *region; /* that of its paths: the outer instance's, if the name is already open */
    Profile profile;
    Table place_of_path; /* from its id to 1 + its place in the profile */
} Instance;

static Pool names, regions;
static Table names_by_hash, regions_by_key;
static uint64_t instances_begun;

static void define(const Region *region)
{
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_REGION,
        .region = {region->id, region->parent ? region->parent->id : 0, region->name->text}});
}

static void set_text(RegionName *name, VgtBytes text)
{
    name->text = (VgtBytes){
        __builtin_memcpy(host_alloc_for_good(text.size + 1), text.data, text.size), text.size};
}

static RegionName *add_name(VgtBytes text)
{
    RegionName *name = pool_add(&names, sizeof *name);
    name->id = names.last_id;
    set_text(name, text);
    return name;
}

static RegionName *limit_name(void)
{
    static RegionName *name;
    return name
               ?: (name = add_name((VgtBytes){(const uint8_t *)LIMIT_NAME, sizeof LIMIT_NAME - 1}));
}

RegionName *regions_provisional_name(VgtBytes text)
{
    return names.last_id < MAX_REGIONS ? add_name(text) : limit_name();
}

RegionName *regions_name(VgtBytes text)
{
    uint64_t hash = text.data ? XXH64(text.data, text.size, 0) : 0;
    RegionName *name = table_find(&names_by_hash, hash);
    if (!name && names.last_id >= MAX_REGIONS)
        return limit_name();
    if (!name)
        table_add(&names_by_hash, hash, name = add_name(text));
    return name;
}

void regions_rename(RegionName *name, VgtBytes text)
{
    if (names.last_id >= MAX_REGIONS && name == limit_name())
        return;
    set_text(name, text);
    for (uint32_t id = 1; id <= regions.last_id; id++) {
        const Region *region = pool_at(&regions, id, sizeof *region);
        if (region->name == name)
            define(region);
    }
}

/* The region of this name on the chain that ends in `inner`, or NULL. */
static const Region *find_on_chain(const Region *inner, const RegionName *name)
{
    while (inner && inner->name != name)
        inner = inner->parent;
    return inner;
}

static const Region *child_of(const Region *parent, RegionName *name)
{
    uint64_t key = pair_key(parent ? parent->id : 0, name->id);
    Region *region = table_find(&regions_by_key, key);
    if (region || (regions.last_id >= MAX_REGIONS && name != limit_name()))
        return region;
    region = pool_add(&regions, sizeof *region);
    *region = (Region){regions.last_id, name, parent};
    table_add(&regions_by_key, key, region);
    define(region);
    return region;
}

static Instance *innermost(const OpenRegions *thread)
{
    return thread->count ? &thread->open[thread->count - 1] : NULL;
}

void regions_begin(OpenRegions *thread, RegionLabel label, VgtRecord *event)
{
    const Region *outer = thread->count ? innermost(thread)->region : NULL;
    const Region *again = find_on_chain(outer, label.name);
    const Region *own = again ?: child_of(outer, label.name);
    if (!own) {
        again = find_on_chain(outer, limit_name());
        own = again ?: child_of(outer, limit_name());
    }
    thread->open =
        array_reserve(thread->open, &thread->capacity, thread->count + 1, sizeof(Instance));
    thread->open[thread->count++] = (Instance){
        .label = label, .region = again ? outer : own, .profile.ordinal = instances_begun++};
    event->kind = VGT_RECORD_REGION_BEGIN;
    event->region_begin.region = own->id;
    event->region_begin.has_request = label.has_request;
    event->region_begin.request = label.request;
}

static void add_share(Instance *instance, Path *path, uint64_t calls, const VgtCosts *costs)
{
    Profile *profile = &instance->profile;
    size_t place = (size_t)table_find(&instance->place_of_path, path->id);
    if (!place) {
        place = ++profile->count;
        profile->shares = array_reserve(profile->shares, &profile->capacity, place, sizeof(Share));
        profile->shares[place - 1].path = path;
        table_add(&instance->place_of_path, path->id, (void *)place);
    }
    Share *share = &profile->shares[place - 1];
    share->calls += calls;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        share->costs.of[metric] += costs->of[metric];
    profile->instructions += costs->of[VGT_INSTRUCTIONS];
}

void regions_gain(OpenRegions *thread, Path *path, uint64_t calls, const VgtCosts *costs)
{
    if (thread->count)
        add_share(innermost(thread), path, calls, costs);
}

static void clear_profile(Profile *profile)
{
    host_free(profile->shares, profile->capacity * sizeof(Share));
    *profile = (Profile){0};
}

static void close_innermost(OpenRegions *thread)
{
    Instance *instance = &thread->open[--thread->count];
    clear_profile(&instance->profile);
    table_clear(&instance->place_of_path, NULL);
}

RegionLabel regions_end(OpenRegions *thread)
{
    Instance *instance = innermost(thread);
    Profile own = instance->profile, *slowest = &instance->label.name->slowest;
    for (size_t i = 0; thread->count > 1 && i < own.count; i++)
        add_share(instance - 1, own.shares[i].path, own.shares[i].calls, &own.shares[i].costs);
    if (own.instructions > slowest->instructions) {
        instance->profile = *slowest;
        *slowest = own;
    }
    close_innermost(thread);
    return instance->label;
}

void regions_drop(OpenRegions *thread)
{
    while (thread->count)
        close_innermost(thread);
    host_free(thread->open, thread->capacity * sizeof(Instance));
    *thread = (OpenRegions){0};
}

RegionLabel regions_label_at(const OpenRegions *thread, size_t depth)
{
    return thread->open[depth].label;
}

uint32_t regions_current(const OpenRegions *thread)
{
    return thread->count ? innermost(thread)->region->id : 0;
}

void regions_restart(void)
{
    instances_begun = 0;
    for (uint32_t id = 1; id <= names.last_id; id++)
        clear_profile(&((RegionName *)pool_at(&names, id, sizeof(RegionName)))->slowest);
    for (uint32_t id = 1; id <= regions.last_id; id++)
        define(pool_at(&regions, id, sizeof(Region)));
}

static int compare_paths(const void *left, const void *right)
{
    uint32_t a = ((const Share *)left)->path->id, b = ((const Share *)right)->path->id;
    return (a > b) - (a < b);
}

void regions_write_slowest(void)
{
    for (uint32_t id = 1; id <= names.last_id; id++) {
        Profile *profile = &((RegionName *)pool_at(&names, id, sizeof(RegionName)))->slowest;
        if (!profile->count)
            continue;
        writer_put(&(VgtRecord){.kind = VGT_RECORD_SLOWEST, .slowest = {profile->ordinal}});
        /* The order in which they came depends on when checkpoints fell. */
        host_sort(profile->shares, profile->count, sizeof(Share), compare_paths);
        for (const Share *share = profile->shares; share < profile->shares + profile->count;
             share++)
            writer_put(&(VgtRecord){
                .kind = VGT_RECORD_SLOWEST_COST,
                .slowest_cost = {paths_define(share->path), share->calls, share->costs}});
    }
}
