// Plenty of inlined library code, to compare symbolizers on. It is never run.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

int main(int count, char** arguments) {
  std::vector<std::string> words(arguments, arguments + count);
  std::sort(words.begin(), words.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  std::map<std::string, int> counts;
  for (const std::string& word : words) ++counts[word + "s"];
  return static_cast<int>(counts.size());
}
