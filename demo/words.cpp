// A small program to profile. It makes up a text, counts its words and ranks them, none of it cleverly.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using Counts = std::map<std::string, int>;

[[gnu::noinline]] std::string invent_text(int word_count) {
  std::minstd_rand random;
  std::string text;
  for (int word = 0; word < word_count; ++word) {
    for (auto letters = 2 + random() % 4; letters > 0; --letters) {
      text += static_cast<char>('a' + random() % 12);
    }
    text += ' ';
  }
  return text;
}

[[gnu::noinline]] Counts count_words(const std::string& text) {
  Counts counts;
  for (size_t start = 0, end = 0; (end = text.find(' ', start)) != std::string::npos; start = end + 1) {
    ++counts[text.substr(start, end - start)];
  }
  return counts;
}

[[gnu::noinline]] std::string commonest(const Counts& counts) {
  std::vector<std::pair<std::string, int>> ranking(counts.begin(), counts.end());
  std::stable_sort(ranking.begin(), ranking.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return ranking.front().first;
}

}  // namespace

int main() {
  std::printf("The commonest word is '%s'.\n", commonest(count_words(invent_text(3'000'000))).c_str());
}
