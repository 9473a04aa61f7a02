#include "pgconvert/analysis/changes.h"

#include <cmath>

#include "pgconvert/analysis/significance.h"

namespace profgrind {
namespace {

// What one run spent in some stacks.
struct RunCost {
  int64_t shown = 0;  // the run's contribution to its side's mean
  double measured = 0;
  double variance = 0;  // the sampling variance of `measured`

  void operator+=(const RunCost& other) {
    shown += other.shown;
    measured += other.measured;
    variance += other.variance;
  }
};

// Works out how uncertain each row of a comparison is, from the number of its samples.
class SamplingModel {
 public:
  SamplingModel(const Profile& profile, const Runs& runs, size_t value)
      : profile_(profile), runs_(runs), value_(value), count_(profile.find_value(ValueRole::sample_count)) {
    const ValueRole role = profile.value_types[value].role;
    const bool has_waits = role == ValueRole::wait_time || role == ValueRole::wall_time;
    sampled_ = has_waits ? profile.find_value(ValueRole::cpu_time).value_or(value) : value;
    // Folded stacks without a header are often counts, but numbers this large are nanoseconds or cycles.
    constexpr double most_plausible_count = 1e7;
    if (profile.has_unnamed_value && runs.totals.front().front() > most_plausible_count) count_.reset();
    if (std::ranges::count(profile.info.events, false, &Event::is_wait) > 1 && count_ != value) {
      find_least_weight();
    }
  }

  SideDesign design_of(bool is_base) const {
    SideDesign design{is_base ? runs_.base_count : runs_.input_count, std::nullopt};
    const double samples = count_ ? side_total(is_base, *count_) : 0;
    if (samples != 0) design.sample_weight = std::max(side_total(is_base, sampled_) / samples, least_weight_);
    return design;
  }

  // With --normalize, every run is scaled to the base's mean total, which removes changes in the machine's
  // speed from the variance.
  double scale_of(size_t run, double base_mean) const {
    const double total = runs_.totals[run][value_];
    return runs_.is_normalized && total != 0 && base_mean != 0 ? base_mean / total : 1;
  }

  double side_total(bool is_base, size_t value) const {
    double total = 0;
    for (size_t run = 0; run < runs_.count(); ++run) {
      if (runs_.is_base(run) == is_base) total += runs_.totals[run][value];
    }
    return total;
  }

  // Samples differ in weight, so each row has its own average weight. Time that was measured and not sampled,
  // such as a wait, is taken to be as uncertain as if typical samples had covered it.
  RunCost cost_of(size_t row, double scale, double typical_weight) const {
    const double cost = measured(row, value_);
    const double samples = count_ ? std::abs(measured(row, *count_)) : 0;
    const double sampled = samples == 0 ? 0 : std::min(std::abs(measured(row, sampled_)), std::abs(cost));
    const double weight = samples == 0 ? 0 : std::max(sampled / samples, least_weight_);
    const double variance = sampled * weight + (std::abs(cost) - sampled) * typical_weight;
    return {profile_.values_of(row)[value_], cost * scale, variance * scale * scale};
  }

 private:
  double measured(size_t row, size_t value) const {
    const std::vector<int64_t>& values =
        profile_.measured_values.empty() ? profile_.values : profile_.measured_values;
    return static_cast<double>(values[row * profile_.value_types.size() + value]);
  }

  // With several events, a row's count includes the samples of the others, so its samples seem too light.
  // The cheapest row shows what one sample weighs.
  void find_least_weight() {
    for (size_t row = 0; row < profile_.rows.size(); ++row) {
      const double cost = std::abs(measured(row, sampled_));
      if (cost == 0 || !count_ || measured(row, *count_) == 0) continue;
      least_weight_ = least_weight_ == 0 ? cost : std::min(least_weight_, cost);
    }
  }

  const Profile& profile_;
  const Runs& runs_;
  size_t value_;
  std::optional<size_t> count_;
  size_t sampled_ = 0;  // the value that holds the weights of samples
  double least_weight_ = 0;
};

// A family of tests, whose margins of error hold simultaneously. It has one quantity for each function, and
// the total last.
class Family {
 public:
  explicit Family(size_t function_count)
      : run_(function_count + 1), measurements_(run_.size()), changes_(run_.size()) {}

  void add(FunctionId function, const RunCost& cost) { run_[index_of(function)] += cost; }
  void add_to_total(const RunCost& cost) { run_.back() += cost; }

  void end_run(bool is_base) {
    for (size_t i = 0; i < run_.size(); ++i) {
      const RunCost cost = std::exchange(run_[i], {});
      (is_base ? measurements_[i].before : measurements_[i].after).add_run(cost.measured, cost.variance);
      if (is_base) {
        changes_[i].before -= cost.shown;
      } else {
        changes_[i].after += cost.shown;
      }
    }
  }

  void set_margins(const SideDesign& before, const SideDesign& after) {
    const std::optional<std::vector<double>> margins = margins_of_error(measurements_, before, after);
    for (size_t i = 0; margins && i < changes_.size(); ++i) changes_[i].margin = (*margins)[i];
  }

  const Change& total() const { return changes_.back(); }
  Table<FunctionId, Change> functions() const {
    Table<FunctionId, Change> table(changes_.size() - 1);
    std::copy_n(changes_.begin(), table.size(), table.begin());
    return table;
  }

 private:
  std::vector<RunCost> run_;
  std::vector<Measurement> measurements_;
  std::vector<Change> changes_;
};

}  // namespace

Changes::Changes(const Profile& profile, const FrameTree& tree, const Runs& runs, size_t value) {
  const SamplingModel model(profile, runs, value);
  const SideDesign before = model.design_of(true);
  const SideDesign after = model.design_of(false);
  const double base_mean = model.side_total(true, value) / static_cast<double>(runs.base_count);

  std::vector<std::vector<size_t>> rows_of_runs(runs.count());
  for (size_t row = 0; row < profile.rows.size(); ++row) {
    rows_of_runs[runs.run_of(profile.rows[row])].push_back(row);
  }
  Table<FunctionId, OncePerStack> once(profile.functions.size());
  Table<NodeId, uint8_t> is_outermost;
  for (const NodeId node : tree.nodes.ids()) {
    is_outermost.add(once[tree.function_of(node)].is_first(node, tree.nodes[node].end));
  }

  Family self_costs(profile.functions.size());
  Family inclusive_costs(profile.functions.size());
  Table<NodeId, RunCost> node_costs(tree.nodes.size());
  for (size_t run = 0; run < runs.count(); ++run) {
    const double typical_weight = (runs.is_base(run) ? before : after).sample_weight.value_or(0);
    for (const size_t row : rows_of_runs[run]) {
      const NodeId leaf = tree.node_of[profile.rows[row].stack];
      const RunCost cost = model.cost_of(row, model.scale_of(run, base_mean), typical_weight);
      node_costs[leaf] += cost;
      self_costs.add(tree.function_of(leaf), cost);
      self_costs.add_to_total(cost);
    }
    for (uint32_t index = tree.nodes.size(); index-- > 0;) {
      const NodeId node{index};
      const RunCost cost = std::exchange(node_costs[node], {});
      if (is_outermost[node] != 0) inclusive_costs.add(tree.function_of(node), cost);
      if (tree.nodes[node].parent != no_id<NodeId>) node_costs[tree.nodes[node].parent] += cost;
    }
    self_costs.end_run(runs.is_base(run));
    inclusive_costs.end_run(runs.is_base(run));
  }
  if (!runs.keeps_only_growth) {
    self_costs.set_margins(before, after);
    inclusive_costs.set_margins(before, after);
  }
  total = self_costs.total();
  self = self_costs.functions();
  inclusive = inclusive_costs.functions();
}

}  // namespace profgrind
