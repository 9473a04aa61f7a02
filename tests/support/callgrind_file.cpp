#include "tests/support/callgrind_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace profgrind::testing {
namespace {

void require(bool holds, std::string_view what, std::string_view line) {
  if (!holds) throw Error("callgrind: {}: {}", what, line);
}

std::vector<uint64_t> numbers_in(std::string_view text) {
  std::vector<uint64_t> numbers;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = take_until(rest, ' ');
    const std::optional<uint64_t> number = parse_number(word, word.starts_with("0x") ? 16 : 10);
    require(number.has_value(), "not a number", text);
    numbers.push_back(number.value_or(0));
  }
  return numbers;
}

class BodyParser {
 public:
  explicit BodyParser(CallgrindFile& file)
      : file_(file),
        positions_(file.header["positions"] == "instr line" ? 2 : 1),
        sums_(static_cast<size_t>(std::ranges::count(file.header["events"], ' ') + 1)) {}

  const std::vector<uint64_t>& sums() const { return sums_; }

  void parse(std::string_view line) {
    if (line.front() >= '0' && line.front() <= '9') return parse_costs(line);
    std::string_view value = line;
    const std::string_view key = take_until(value, '=');
    require(calls_ == 0, "calls= without its costs", line);
    if (key == "ob" || key == "cob") {
      (key == "ob" ? row_.object : callee_object_) = name(objects_, value);
    } else if (key == "fl" || key == "fi" || key == "cfi") {
      (key == "cfi" ? callee_file_ : row_.file) = name(files_, value);
    } else if (key == "fn") {
      row_.function = function(value, row_.object, row_.file);
    } else if (key == "cfn") {
      row_.callee = function(value, std::exchange(callee_object_, ""), std::exchange(callee_file_, ""));
    } else {
      require(key == "calls" && numbers_in(value).size() == 1 + positions_, "bad line", line);
      calls_ = numbers_in(value).front();
      require(calls_ != 0 && !row_.callee.empty(), "bad call", line);
    }
  }

 private:
  void parse_costs(std::string_view line) {
    const std::vector<uint64_t> numbers = numbers_in(line);
    require(numbers.size() == positions_ + sums_.size() && !row_.function.empty(), "bad costs", line);
    require(row_.callee.empty() == (calls_ == 0), "cfn= without calls=", line);
    row_.instruction = positions_ == 2 ? numbers.front() : 0;
    row_.line = numbers[positions_ - 1];
    row_.cost = static_cast<int64_t>(numbers[positions_]);
    for (size_t i = 0; calls_ == 0 && i < sums_.size(); ++i) sums_[i] += numbers[positions_ + i];
    if (calls_ != 0 || numbers.back() != 0 || row_.cost != 0) file_.rows.push_back(row_);
    row_.callee.clear();
    calls_ = 0;
  }

  static std::string name(std::vector<std::string>& table, std::string_view text) {
    std::string_view rest = text.substr(1);
    const uint64_t id = parse_number(take_until(rest, ')')).value_or(0);
    if (!rest.empty()) table.emplace_back(rest.substr(1));
    require(text.front() == '(' && id != 0 && (rest.empty() ? id <= table.size() : id == table.size()),
            "bad id", text);
    return table[id - 1];
  }

  std::string function(std::string_view text, const std::string& object, const std::string& file) {
    const size_t count = functions_.size();
    std::string found = name(functions_, text);
    const auto [home, is_new] = homes_.try_emplace(found, object, file);
    require(is_new == (functions_.size() != count), "two functions have one name", text);
    require(home->second == std::pair(object, file) && !object.empty() && !file.empty(), "a function moved",
            found);
    return found;
  }

  CallgrindFile& file_;
  size_t positions_;
  std::vector<uint64_t> sums_;
  std::vector<std::string> objects_, files_, functions_;
  std::map<std::string, std::pair<std::string, std::string>> homes_;
  CallgrindFile::Row row_;
  std::string callee_object_, callee_file_;
  uint64_t calls_ = 0;
};

std::string without_stand_in_suffix(const std::string& name) {
  const size_t mark = name.rfind('\'');
  const bool is_stand_in =
      mark != std::string::npos && (name.substr(mark) == "'2" || name.substr(mark).starts_with("'calle"));
  return is_stand_in ? name.substr(0, mark) : name;
}

}  // namespace

CallgrindFile::CallgrindFile(std::string_view text) {
  require(take_until(text, '\n') == "# callgrind format", "no format line", "");
  for (std::string_view line; !(line = take_until(text, '\n')).empty();) {
    const std::string key(take_until(line, ':'));
    require(line.starts_with(' ') && header.contains("events") == (key == "summary"), "bad header", key);
    header[key] = line.substr(1);
  }
  BodyParser body(*this);
  while (!text.starts_with("totals: ")) {
    require(!text.empty(), "no totals", "");
    if (const std::string_view line = take_until(text, '\n'); !line.empty()) body.parse(line);
  }
  require(text == "totals: " + header["summary"] + "\n" && numbers_in(header["summary"]) == body.sums(),
          "wrong totals", text);
  total = static_cast<int64_t>(body.sums().front());
}

std::map<std::string, int64_t> CallgrindFile::inclusive_costs() const {
  std::map<std::string, int64_t> costs;
  std::map<std::string, int64_t> incoming;
  for (const Row& row : rows) {
    costs[row.function] += row.cost;
    if (!row.callee.empty()) incoming[row.callee] += row.cost;
  }
  for (const auto& [function, cost] : incoming) costs[function] = cost;
  return costs;
}

bool CallgrindFile::has_cycle() const {
  std::map<std::string, int> callers;
  std::map<std::string, std::vector<std::string>> callees;
  for (const Row& row : rows) {
    callers[row.function];
    if (!row.callee.empty()) ++callers[callees[row.function].emplace_back(row.callee)];
  }
  std::vector<std::string> uncalled;
  for (const auto& [function, count] : callers) {
    if (count == 0) uncalled.push_back(function);
  }
  for (size_t i = 0; i < uncalled.size(); ++i) {
    for (const std::string& callee : callees[uncalled[i]]) {
      if (--callers[callee] == 0) uncalled.push_back(callee);
    }
  }
  return uncalled.size() != callers.size();
}

std::set<uint64_t> CallgrindFile::lines(const std::string& function, const std::string& callee) const {
  std::set<uint64_t> found;
  for (const Row& row : rows) {
    if (row.function == function && row.callee == callee) found.insert(row.line);
  }
  return found;
}

std::vector<std::string> CallgrindFile::differences_from(const Stacks& stacks) const {
  std::vector<std::string> differences;
  if (has_cycle()) differences.emplace_back("a cycle");

  std::set<std::pair<std::string_view, std::string_view>> real_calls;
  for (const auto& [stack, value] : stacks.values) {
    std::string_view caller = "[all]";
    for (std::string_view rest = stack; !rest.empty();) {
      const std::string_view callee = take_until(rest, ';');
      real_calls.emplace(std::exchange(caller, callee), callee);
    }
  }
  std::map<std::string, int64_t> self;
  std::set<std::string> callers;
  for (const Row& row : rows) {
    if (row.callee.empty()) self[row.function] += row.cost;
    callers.insert(row.function);
  }
  for (const Row& row : rows) {
    if (row.callee.empty()) continue;
    const std::string callee = without_stand_in_suffix(row.callee);
    // Time that no sample covers has rows with no samples, which folded stacks of samples leave out.
    const bool is_measured_time = row.cost == 0 && callee.starts_with('[');
    if (!is_measured_time && !real_calls.contains({without_stand_in_suffix(row.function), callee})) {
      differences.push_back("an invented call: " + row.function + " -> " + row.callee);
    }
    if (callee != row.callee && callers.contains(row.callee)) {
      differences.push_back("callers and callees: " + row.callee);
    }
  }
  std::erase_if(self, [](const auto& entry) { return entry.second == 0; });
  for (const auto& [function, cost] : stacks.self_costs()) {
    if (self[function] != cost) {
      differences.push_back(fmt::format("{} has the self cost {}, not {}", function, self[function], cost));
    }
    self.erase(function);
  }
  for (const auto& [function, cost] : self) differences.push_back(function + " has a self cost");

  std::map<std::string, int64_t> expected = stacks.inclusive_costs();
  expected["[all]"] = stacks.total();
  std::map<std::string, int64_t> shown = inclusive_costs();
  for (const auto& [function, cost] : expected) {
    if (shown[function] != cost) {
      differences.push_back(fmt::format("{} shows {}, not {}", function, shown[function], cost));
    }
  }
  for (const auto& [function, cost] : shown) {
    if (cost > expected[without_stand_in_suffix(function)]) differences.push_back("too costly: " + function);
  }
  return differences;
}

}  // namespace profgrind::testing
