#include <map>
#include <string>
int f()
{
    std::map<std::string, int> m;
    m["a"] = 1;
    return m.size();
}
