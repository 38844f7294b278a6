/* Holds the numbers in routines.h to the structures. */
#include "core/stack_registry.h"
#include "direct/routines.h"
#include "tool/valgrind.h"

#define HOLD(offset, type, member) _Static_assert((offset) == offsetof(type, member), #member)

HOLD(STATE_COUNTER, VexGuestAMD64State, host_EvC_COUNTER);
HOLD(0, VexGuestAMD64State, host_EvC_FAILADDR);
HOLD(STATE_REGISTERS, VexGuestAMD64State, guest_RAX);
HOLD(STATE_REGISTERS + 15 * 8, VexGuestAMD64State, guest_R15);
HOLD(STATE_FLAGS_OPERATION, VexGuestAMD64State, guest_CC_OP);
HOLD(STATE_FLAGS_OPERAND, VexGuestAMD64State, guest_CC_DEP1);
HOLD(STATE_IP, VexGuestAMD64State, guest_RIP);
HOLD(SPENDING_CHARGED, Spending, charged);
HOLD(SPENDING_CHARGED_ITERATIONS, Spending, charged_iterations);
HOLD(SPENDING_CURRENT, Spending, current);
HOLD(SPENDING_INSTRUCTIONS, Spending, totals.of[VGT_INSTRUCTIONS]);
HOLD(SPENDING_READS, Spending, totals.of[VGT_READS]);
HOLD(SPENDING_WRITES, Spending, totals.of[VGT_WRITES]);
HOLD(SPENDING_ITERATIONS, Spending, totals.of[VGT_REP_ITERATIONS]);
HOLD(FRAME_SLOT, Frame, slot);
HOLD(FRAME_RETURN_ADDRESS, Frame, return_address);
HOLD(FRAME_PATH, Frame, path);
HOLD(FRAME_CALL, Frame, call);
HOLD(FRAME_START, Frame, start);
HOLD(FRAME_RESUME, Frame, resume);
_Static_assert(FRAME_BYTES == sizeof(Frame), "Frame");
HOLD(CALL_LAST_FROM, Call, last_from);
HOLD(CALL_LAST_TO, Call, last_to);
HOLD(CALL_RETURN_ADDRESS, Call, return_address);
HOLD(CALL_LAST_FORWARD, Call, last_forward);
HOLD(CALL_FORWARD_TARGET, Call, forward_target);
HOLD(CALL_CALLEE, Call, callee);
HOLD(FUNCTION_FORWARDS, Function, forwards);
HOLD(FUNCTION_WATCHED, Function, watched);
HOLD(STEP_FROM, PathStep, from);
HOLD(STEP_CALL, PathStep, call);
HOLD(STEP_TO, PathStep, to);
_Static_assert(1 << STEP_BYTES_BITS == sizeof(PathStep) && STEP_BITS == PATH_STEP_BITS &&
                   TARGET_HASH == PATH_STEP_HASH,
               "PathStep");
HOLD(SITE_LAST_TARGET, Site, last_target);
HOLD(SITE_LAST_CALL, Site, last_call);
HOLD(0, StackLoad, old_sp);
HOLD(0, Path, instructions);
HOLD(offsetof(Progress, accesses), Path, reads);
HOLD(offsetof(Progress, accesses) + sizeof(uint32_t), Path, writes);
HOLD(PATH_CALLS, Path, calls);
/* `unnoticed` is the last bit of the word that follows. */
HOLD(PATH_UNNOTICED - 7, Path, ll_misses);
