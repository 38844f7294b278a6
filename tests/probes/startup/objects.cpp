/* Objects that share one destructor. objects_fixed is not position-independent, so it knows the
 * library's destructor only by a PLT stub.
 *
 * Right result: Costly::~Costly runs for `third`, `second` and `first`, with 3,000, 2,000 and 1,000
 * instructions of work, and then std::runtime_error's for `error`. A thread's `local` is destroyed
 * when that thread ends, in main, for 4,000. */
#include "probe.h"
#include <stdexcept>
#include <thread>

LEAF(work, 1000);

struct Costly {
    int rounds;
    ~Costly()
    {
        for (int i = 0; i < rounds; i++)
            work();
    }
};

static std::runtime_error error("never thrown");
static Costly first{1};
static Costly second{2};
static Costly third{3};
static thread_local Costly local{0};

int main()
{
    std::thread([] { local.rounds = 4; }).join();
}
