/* The instances of a run's regions, from its timeline. */
#ifndef VGT_MODEL_REGIONS_H
#define VGT_MODEL_REGIONS_H

#include "model/selection.h"

typedef struct {
    const char *name;
    const Image *image;
    const Thread *thread;
    uint64_t ordinal; /* among its image's instances */
    uint64_t start;   /* its process's instructions by then */
    uint64_t request;
    bool has_request;
    bool is_inner;   /* it lies inside another of its name */
    bool unfinished; /* its thread or the trace ended first */
    /* What its own thread spent in it: in the selection's metric, and waiting in virtual time. */
    uint64_t cost, waited_nanoseconds;
} RegionInstance;

typedef void InstanceVisitor(const RegionInstance *instance, const VgtCosts *costs, void *data);

/* Visits those that began in the selection, each as it ends. */
void region_instances_walk(const Model *model, const Selection *selection, InstanceVisitor *visit,
                           void *data);

typedef struct {
    VgtCosts costs;
    uint64_t calls;
} PathShare;

/* From a path's index to its PathShare of the instance. It is empty unless the instance ran the
 * most instructions of all with its name in its image, and that image ended in order. */
GHashTable *region_instance_paths(const Model *model, const RegionInstance *instance,
                                  GError **error);

#endif
