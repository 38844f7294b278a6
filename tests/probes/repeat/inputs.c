/* Takes the input that the argument names, under `take`, does an amount of work that depends on
 * it, and prints it from `tell`. */
#define _GNU_SOURCE
#include <cpuid.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "timing.h"

static unsigned long from_getrandom(void)
{
    unsigned long value;
    CHECK(getrandom(&value, sizeof value, 0) == sizeof value);
    return value;
}

/* Rust's hash tables and systemd's UUIDs both ask in this way. Only the former may be pinned. */
static unsigned long from_insecure_getrandom(void)
{
    unsigned long values[2];
    CHECK(getrandom(values, sizeof values, GRND_INSECURE) == sizeof values);
    return values[0];
}

static unsigned long from_urandom(void)
{
    unsigned long value;
    CHECK(read(open("/dev/urandom", O_RDONLY), &value, sizeof value) == sizeof value);
    return value;
}

static unsigned long from_auxv(void)
{
    return *(const unsigned long *)getauxval(AT_RANDOM);
}

static unsigned long from_stack(void)
{
    return (unsigned long)__builtin_frame_address(0);
}

static unsigned long from_cpuid(void)
{
    unsigned a, b, features, d;
    __cpuid(1, a, b, features, d);
    return features & bit_RDRND;
}

static unsigned long from_calendar(void)
{
    return now(CLOCK_REALTIME);
}

static unsigned long from_pid(void)
{
    return getpid();
}

static unsigned long from_affinity(void)
{
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    return CPU_COUNT(&cpus);
}

static unsigned long from_sysconf(void)
{
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static unsigned long from_usage(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

static const struct {
    const char *name;
    unsigned long (*read)(void);
} sources[] = {
    {"getrandom", from_getrandom}, {"insecure", from_insecure_getrandom},
    {"urandom", from_urandom},     {"auxv", from_auxv},
    {"stack", from_stack},         {"rdrand_bit", from_cpuid},
    {"date", from_calendar},       {"pid", from_pid},
    {"affinity", from_affinity},   {"sysconf", from_sysconf},
    {"usage", from_usage},
};

static unsigned long take(const char *name)
{
    size_t i = 0;
    while (strcmp(name, sources[i].name) != 0)
        CHECK(++i < COUNT(sources));
    return sources[i].read();
}

static void tell(unsigned long value)
{
    char text[32];
    CHECK(write(1, text, snprintf(text, sizeof text, "%lu\n", value)) > 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    unsigned long value = take(argv[1]);
    for (volatile unsigned long left = value % 1000003; left > 0; left--)
        continue;
    tell(value);
    return 0;
}
