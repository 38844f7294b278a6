// Functors, statics, throws and virtual methods.
//
// 100 of 1,000 keys are too long for the small-string buffer, and each is hashed once. So KeyHash,
// which copies its key, makes exactly 100 allocations, and CleanHash none. The tables' own nodes
// are the fault of neither.
#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

#define APART __attribute__((noinline))

static void *volatile sink;
static volatile int result;

static inline size_t mix(const std::string &text)
{
    size_t hash = 5381;
    for (char letter : text)
        hash = hash * 33 + letter;
    return hash;
}

struct KeyHash {
    __attribute__((always_inline)) size_t operator()(const std::string &key) const
    {
        std::string copy = key; // the line that allocates
        return mix(copy);
    }
};

struct CleanHash {
    __attribute__((always_inline)) size_t operator()(const std::string &key) const
    {
        return mix(key);
    }
};

// Its callers make the copy.
struct ByValue {
    size_t operator()(std::string key) const
    {
        return mix(key);
    }
};

static std::mutex mutex;

// Only its use tells that it is a comparator.
struct Shorter {
    bool operator()(int left, int right) const
    {
        std::lock_guard<std::mutex> guard(mutex);
        return left < right;
    }
};

APART int low_static(int index)
{
    static const std::vector<int> table(64 + result, 1);
    return table[index];
}

APART int low_call_once()
{
    static std::once_flag flag;
    std::call_once(flag, [] { sink = new int; });
    return 1;
}

APART int low_throws(int index)
{
    if (index > 5)
        throw std::out_of_range("this index is too large: " + std::to_string(index));
    return index;
}

APART int *low_new()
{
    return new int(1);
}

// Only when optimised: otherwise the block passes through constructors.
APART std::unique_ptr<int> makes_unique()
{
    return std::make_unique<int>(1);
}

struct Shape {
    virtual int area() const = 0;
    virtual int corners() const = 0;
    virtual ~Shape() = default;
};

struct Square : Shape {
    APART int area() const override
    {
        return 4;
    }
    APART int corners() const override
    {
        return result + 4;
    }
};

struct Polygon : Shape {
    APART int area() const override
    {
        sink = new int;
        return 5;
    }
    APART int corners() const override
    {
        return result + 5;
    }
};

template <typename Hash> APART static void fill(const std::vector<std::string> &keys)
{
    std::unordered_set<std::string, Hash> table;
    for (const std::string &key : keys)
        table.insert(key);
    result = table.size() != keys.size();
}

int main()
{
    std::vector<std::string> keys;
    for (int i = 0; i < 1000; i++)
        keys.push_back(std::to_string(i) + (i % 10 ? "" : " is followed by a long tail"));
    fill<KeyHash>(keys);
    fill<CleanHash>(keys);
    fill<ByValue>(keys);

    std::vector<int> numbers = {result + 2, 1};
    std::sort(numbers.begin(), numbers.end(), Shorter());
    // Two lambdas of one function, of which only the comparator must be low.
    std::sort(numbers.begin(), numbers.end(),
              [](int left, int right) { return left > right + result; });
    std::for_each(numbers.begin(), numbers.end(), [](int number) { sink = new int(number); });

    Shape *volatile shapes[] = {new Square, new Polygon};
    int total = 0;
    for (int i = 0; i < 10; i++) {
        total += low_static(i) + low_call_once() + *makes_unique();
        sink = low_new();
        try {
            total += low_throws(i);
        } catch (const std::out_of_range &) {
        }
        total += shapes[i % 2]->area() + shapes[i % 2]->corners();
    }
    return total == 0;
}
