/* Inlined code of known size. Tests find lines by the words in their comments.
 *
 * Right result: `host` runs 3 times under `often` and once under `seldom`. Each time
 *   shapes::Box::inner                 70
 *   (anonymous namespace)::Lid::shut   50
 *   shapes::Box::outer                 30, and 1 for its call
 *   leaf, also named other_name        100, with its return
 * `descend` calls itself 20 deep, and then `bottom`, which takes 1,000.
 * `lambdas` has two, of 11 and 13. */
#define SPIN(count) asm volatile(".rept " #count "\n nop\n .endr")
#define INLINED inline __attribute__((always_inline))
#define CALLED extern "C" __attribute__((noinline))

CALLED void leaf()
{
    SPIN(99);
}
extern "C" void other_name() __attribute__((alias("leaf")));

namespace
{
struct Lid {
    static INLINED void shut()
    {
        SPIN(50);
    }
};
} // namespace

namespace shapes
{
struct Box {
    static INLINED void inner()
    {
        SPIN(70); // inner work
    }
    static INLINED void outer()
    {
        SPIN(30);
        inner(); // inlined call
        leaf();  // real call
        Lid::shut();
    }
};
} // namespace shapes

CALLED void host()
{
    shapes::Box::outer(); // whole chain
}

CALLED void often()
{
    host();
    host();
    host();
    SPIN(1);
}

CALLED void seldom()
{
    host();
    SPIN(2);
}

CALLED void bottom()
{
    SPIN(999);
}

CALLED void descend(int depth)
{
    if (depth)
        descend(depth - 1); // recursive call
    else
        bottom();
    SPIN(3);
}

CALLED void lambdas()
{
    []() __attribute__((always_inline))
    {
        SPIN(11);
    }
    ();
    []() __attribute__((always_inline))
    {
        SPIN(13);
    }
    ();
}

int main(int argc, char **)
{
    often();
    seldom();
    lambdas();
    descend(argc * 20); // first descent
    if (argc > 1)
        __builtin_trap(); // crash
}
