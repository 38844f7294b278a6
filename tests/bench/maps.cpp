// Fills and drops a tree of strings under a lock: `maps ROUNDS`.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    std::mutex mutex;
    size_t entries = 0;
    for (long rounds = strtol(arguments[1], nullptr, 10); rounds > 0; rounds--) {
        std::map<int, std::string> map;
        for (int i = 0; i < 20000; i++) {
            std::lock_guard<std::mutex> guard(mutex);
            map[i * 7919 % 20011] = std::string(30 + i % 9, 'x');
        }
        entries += map.size();
    }
    printf("%zu\n", entries);
}
