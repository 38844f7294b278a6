/* Included before each of the viewer's sources when it is fuzzed. A GArray has spare room at its
 * end, where ASan would let an index through. As an array of known length, UBSan checks it. */
#include <glib.h>

#undef g_array_index
#define g_array_index(array, type, index) \
    (*(type(*)[MAX((array)->len, 1)])(void *)(array)->data)[index]
