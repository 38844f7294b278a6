/* Marks and regions for vgtimeline, in C and C++. There is no library to link.
 *
 *     VGT_MARK("ready");                    a named instant
 *     VGT_REGION_BEGIN("parse");            regions nest, and belong to their thread
 *     VGT_REGION_BEGIN_ID("request", id);   the same, with a number that tells instances apart
 *     VGT_REGION_END();                     ends the innermost
 *     VGT_REGION("parse");                  a region until the end of the enclosing block
 *     VGT_REGION_ID("request", id);
 *
 * Outside Valgrind each takes about ten instructions and does nothing. With VGT_DISABLE defined, or
 * on another processor than amd64, each only evaluates its arguments. A name is copied, up to 255
 * bytes of it. */
#ifndef VGTIMELINE_H
#define VGTIMELINE_H

#include <stdint.h>

/* Programs are compiled with these numbers, so they never change. */
enum {
    VGT_REQUEST_MARK = 0x56540000,
    VGT_REQUEST_REGION_BEGIN,
    VGT_REQUEST_REGION_BEGIN_ID,
    VGT_REQUEST_REGION_END
};

#if defined(__x86_64__) && defined(__LP64__) && !defined(VGT_DISABLE)
/* Rotations that add up to two whole turns, then an exchange of rbx with itself, are how Valgrind
 * recognises a request. It reads six words at rax, and answers in rdx. */
#define VGT_REQUEST(code, name, id)                                                            \
    do {                                                                                       \
        struct {                                                                               \
            uint64_t vgt_code;                                                                 \
            const char *vgt_name;                                                              \
            uint64_t vgt_id, vgt_unused[3];                                                    \
        } vgt_request;                                                                         \
        vgt_request.vgt_code = (code);                                                         \
        vgt_request.vgt_name = (name);                                                         \
        vgt_request.vgt_id = (id);                                                             \
        __asm__ __volatile__(VGT_REQUEST_BYTES : : "a"(&vgt_request) : "rdx", "cc", "memory"); \
    } while (0)
/* As bytes, so that the assembler's syntax does not matter. */
#define VGT_REQUEST_BYTES                                                                       \
    ".byte 0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13, 0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, " \
    "51\n"                                                                                      \
    ".byte 0x48, 0x87, 0xdb"
#else
#define VGT_REQUEST(code, name, id) \
    do {                            \
        (void)(name);               \
        (void)(id);                 \
    } while (0)
#endif

#define VGT_MARK(name) VGT_REQUEST(VGT_REQUEST_MARK, name, 0)
#define VGT_REGION_BEGIN(name) VGT_REQUEST(VGT_REQUEST_REGION_BEGIN, name, 0)
#define VGT_REGION_BEGIN_ID(name, id) VGT_REQUEST(VGT_REQUEST_REGION_BEGIN_ID, name, id)
#define VGT_REGION_END() VGT_REQUEST(VGT_REQUEST_REGION_END, "", 0)

static __inline__ __attribute__((always_inline, artificial, unused)) void
vgt_leave_scope(const int *scope)
{
    (void)scope;
    VGT_REGION_END();
}

#define VGT_JOIN(left, right) left##right
#define VGT_SCOPE(number) \
    const int VGT_JOIN(vgt_scope_, number) __attribute__((cleanup(vgt_leave_scope), unused)) = 0

#define VGT_REGION(name)    \
    VGT_SCOPE(__COUNTER__); \
    VGT_REGION_BEGIN(name)
#define VGT_REGION_ID(name, id) \
    VGT_SCOPE(__COUNTER__);     \
    VGT_REGION_BEGIN_ID(name, id)

#endif
