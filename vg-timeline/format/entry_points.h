/* The functions by which programs allocate memory and take locks, known by their symbols. The
 * recorder observes exactly these, and the viewer recognises them in traces and ELF files. */
#ifndef VGT_FORMAT_ENTRY_POINTS_H
#define VGT_FORMAT_ENTRY_POINTS_H

#include "format/codec.h"

typedef enum {
    VGT_ALLOCATES,        /* returns the block, or NULL */
    VGT_ALLOCATES_INTO,   /* stores the block where `subject` points, and returns 0 */
    VGT_COPIES_STRING,    /* returns a block that is as long as the string in it */
    VGT_RESIZES,          /* as realloc */
    VGT_RESIZES_OR_FREES, /* as reallocf */
    VGT_RESIZES_IN_PLACE, /* returns the size that the block then has room for */
    VGT_FREES,
    VGT_LOCKS_OR_FAILS, /* returns 0 once it has the lock */
    VGT_LOCKS_ALWAYS,
    VGT_LOCKS_BY_SPINNING,
    VGT_LOCKS_AFTER_WAITING /* for a condition */
} VgtAction;

typedef struct {
    const char *symbol; /* a final '*' stands for any ending */
    VgtAction action;
    /* Positions of arguments, from 1; 0 for none. The size is `bytes` times `count`. */
    uint8_t subject, bytes, count;
} VgtEntryPoint;

/* NULL unless the mangled `symbol`, without any version, names one. */
const VgtEntryPoint *vgt_entry_point(VgtBytes symbol);

/* Rust's locks are inlined up to these slow paths, which are entry points too. */
typedef enum {
    VGT_RUST_MUTEX = 1,
    VGT_RUST_READ_LOCK = 2,
    VGT_RUST_WRITE_LOCK = 4
} VgtRustLock;

/* 0 unless `symbol` names one. */
VgtRustLock vgt_rust_slow_path(VgtBytes symbol);

/* Whether `text` stands anywhere in them. */
bool vgt_bytes_hold(VgtBytes bytes, const char *text);

static inline bool vgt_takes_lock(const VgtEntryPoint *entry)
{
    return entry->action > VGT_FREES;
}

#endif
