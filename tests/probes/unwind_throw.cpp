/* An exception that runs a destructor, is caught, rethrown and caught; 100 times.
 *
 * Right result, each 100 x 1,000, with no unwinder frame in any path:
 *   main > relay > guarded > thrower > before_throw
 *   main > relay > guarded > Guard::~Guard > in_cleanup
 *   main > relay > in_rethrow
 *   main > in_catch
 */
#include "probe.h"

LEAF(before_throw, 1000);
LEAF(in_cleanup, 1000);
LEAF(in_rethrow, 1000);
LEAF(in_catch, 1000);

struct Guard {
    ~Guard()
    {
        in_cleanup();
    }
};

static void thrower()
{
    before_throw();
    throw 1;
}
static void guarded()
{
    Guard guard;
    thrower();
}
static void relay()
{
    try {
        guarded();
    } catch (...) {
        in_rethrow();
        throw;
    }
}

int main()
{
    for (int i = 0; i < 100; i++)
        try {
            relay();
        } catch (int) {
            in_catch();
        }
}
