/* Four std::threads each add 1,000 times to their element of a vector.
 *
 * Right result: false sharing on the `hits` of the vector's Tally elements.
 */
#include <atomic>
#include <thread>
#include <vector>

struct Tally {
    std::atomic<int> hits{0};
    int owner = 0;
};

int main()
{
    std::vector<Tally> tallies(4);
    std::vector<std::thread> threads;
    threads.reserve(tallies.size());
    for (Tally &tally : tallies)
        threads.emplace_back([&tally] {
            for (int i = 0; i < 1000; i++)
                tally.hits++;
        });
    for (std::thread &thread : threads)
        thread.join();
    return tallies[0].hits != 1000;
}
