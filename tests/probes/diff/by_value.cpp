// With -DBY_VALUE, `is_reserved` copies its argument: 200 more allocations.
#include <map>
#include <string>
#include <vector>

#ifdef BY_VALUE
using Word = std::string;
#else
using Word = const std::string &;
#endif

namespace lexer
{

__attribute__((noinline)) bool is_reserved(Word word)
{
    return word.back() == '7';
}

__attribute__((noinline)) int count_reserved(const std::vector<std::string> &words)
{
    int count = 0;
    for (const std::string &word : words)
        count += is_reserved(word);
    return count;
}

} // namespace lexer

int main()
{
    std::vector<std::string> words;
    std::map<std::string, int> index;
    for (int i = 0; i < 200; i++) {
        words.push_back("a word that is too long to be kept inline " + std::to_string(i));
        index[words.back()] = i;
    }
    return lexer::count_reserved(words) != 20;
}
