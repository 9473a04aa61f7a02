#include "tests/support/stacks.h"

#include "base/text.h"

namespace profgrind::testing {
namespace {

size_t find_frames(const std::string& stack, const std::string& frames) {
  return (";" + stack + ";").find(";" + frames + ";");
}

}  // namespace

Stacks::Stacks(std::string_view folded) {
  while (!folded.empty()) {
    const std::string line(take_until(folded, '\n'));
    values[line.substr(0, line.rfind(' '))] += std::stoll(line.substr(line.rfind(' ')));
  }
}

int64_t Stacks::total() const {
  int64_t sum = 0;
  for (const auto& [stack, value] : values) sum += value;
  return sum;
}

int64_t Stacks::through(const std::string& frames) const {
  int64_t sum = 0;
  for (const auto& [stack, value] : values) {
    sum += find_frames(stack, frames) != std::string::npos ? value : 0;
  }
  return sum;
}

std::set<std::string> Stacks::from(const std::string& frames) const {
  std::set<std::string> tails;
  for (const auto& [stack, value] : values) {
    if (const size_t start = find_frames(stack, frames); start != std::string::npos) {
      tails.insert(stack.substr(start));
    }
  }
  return tails;
}

std::set<std::string> Stacks::roots() const {
  std::set<std::string> names;
  for (const auto& [stack, value] : values) names.insert(stack.substr(0, stack.find(';')));
  return names;
}

std::map<std::string, int64_t> Stacks::self_costs() const {
  std::map<std::string, int64_t> costs;
  for (const auto& [stack, value] : values) costs[stack.substr(stack.rfind(';') + 1)] += value;
  return costs;
}

std::map<std::string, int64_t> Stacks::inclusive_costs() const {
  std::map<std::string, int64_t> costs;
  for (const auto& [stack, value] : values) {
    std::set<std::string_view> names;
    for (std::string_view rest = stack; !rest.empty();) names.insert(take_until(rest, ';'));
    for (const std::string_view name : names) costs[std::string(name)] += value;
  }
  return costs;
}

}  // namespace profgrind::testing
