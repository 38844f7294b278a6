/* Source lines and inline chains. records.h explains the notation. */
#ifndef VGT_FORMAT_SOURCE_RECORDS_H
#define VGT_FORMAT_SOURCE_RECORDS_H

#define VGT_SOURCE_RECORD_KINDS(X)              \
    X(OBJECT_HOME, object_home, SOURCE)         \
    X(SOURCE_OBJECT, source_object, SOURCE)     \
    X(SOURCE_FILE, source_file, SOURCE)         \
    X(SOURCE_FUNCTION, source_function, SOURCE) \
    X(SOURCE_PLACE, source_place, SOURCE)       \
    X(SOURCE_ADDRESS, source_address, SOURCE)

/* The recorder's word to sealing, which drops it: the OBJECT with this `file` and `build_id` was at
 * the absolute `path`, and was last written at `modified`, in nanoseconds since 1970. */
#define VGT_FIELDS_OBJECT_HOME(F) \
    F(BYTES, file) F(BYTES, build_id) F(BYTES, path) F(NUMBER, modified)

/* The rest is added by sealing, after all streams, in chunks of stream 0. It is no part of any
 * digest. The records up to the next SOURCE_OBJECT describe every OBJECT with this `file` and
 * `build_id`. Its files, functions and places are each numbered from 1 in the order written.
 * Only an object without a build id has a `fingerprint`, made from all its bytes as below. */
#define VGT_FIELDS_SOURCE_OBJECT(F) F(BYTES, file) F(BYTES, build_id) F(NUMBER, fingerprint)

/* `fingerprint` is the XXH3 of the text at sealing, without a byte order mark or the CRs of line
 * ends, and with its lowest bit set; or 0 if the file could not be read. `newer` is 1 if the file
 * had by then been written later than the object. */
#define VGT_FIELDS_SOURCE_FILE(F) F(BYTES, path) F(NUMBER, fingerprint) F(NUMBER, newer)

/* `name` is a mangled symbol or a qualified name. `file` may be 0. */
#define VGT_FIELDS_SOURCE_FUNCTION(F) F(BYTES, name) F(NUMBER, file) F(NUMBER, line)

/* A line of `function`. In an inlined copy, the call that it replaces is the place
 * `inlined_distance` before this one. In a real function that is 0, and so may `function` be. */
#define VGT_FIELDS_SOURCE_PLACE(F) \
    F(DELTA, function) F(DELTA, file) F(DELTA, line) F(NUMBER, column) F(NUMBER, inlined_distance)

/* The instructions that ran from `address` up to the next record's, which is higher, have `place`
 * as their innermost, or none if it is 0. */
#define VGT_FIELDS_SOURCE_ADDRESS(F) F(DELTA, address) F(DELTA, place)

#endif
