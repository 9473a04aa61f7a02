#include "pgconvert/transform/kernel_time.h"

namespace profgrind {
namespace {

enum class Mode : uint8_t {
  user,
  unknown,  // [unsampled] and [lost] hold time in either mode
  kernel_root,
  kernel_under_stack,
};

Table<StackId, Mode> modes_of_stacks(const Profile& profile) {
  Table<LocationId, PseudoFrame> kinds;
  for (const LocationId id : profile.code.locations.ids()) kinds.add(profile.pseudo_frame_at(id));
  Table<StackId, Mode> modes;
  for (const StackNode& node : profile.code.stacks) {
    const bool is_root = node.parent == no_id<StackId>;
    const PseudoFrame kind = kinds[node.location];
    Mode mode = is_root ? Mode::user : modes[node.parent];
    if (mode == Mode::user && kind == PseudoFrame::kernel) {
      mode = is_root ? Mode::kernel_root : Mode::kernel_under_stack;
    }
    if (kind == PseudoFrame::unsampled || kind == PseudoFrame::lost) mode = Mode::unknown;
    modes.add(mode);
  }
  return modes;
}

// A row's values without its waiting time.
std::vector<int64_t> running_part(const Profile& profile, size_t row) {
  std::vector<int64_t> part(profile.values_of(row).begin(), profile.values_of(row).end());
  if (const std::optional<size_t> wait = profile.find_value(ValueRole::wait_time)) {
    if (const std::optional<size_t> wall = profile.find_value(ValueRole::wall_time)) {
      part[*wall] -= part[*wait];
    }
    part[*wait] = 0;
  }
  return part;
}

bool is_zero(std::span<const int64_t> values) {
  return std::ranges::all_of(values, [](int64_t value) { return value == 0; });
}

}  // namespace

void KernelTimeMatcher::inspect(const Profile& profile) {
  // Only a recording says that it left the kernel out. Other tools may count that time in the calling
  // function.
  if (!profile.info.events.empty() && !profile.info.includes_kernel) {
    has_user_only_ = true;
    return;
  }
  // A short run may happen to have kernel time only in exec and exit, which have no calling stack.
  if (!profile.info.events.empty() && profile.info.has_kernel_stacks) {
    has_stacks_ = true;
    return;
  }
  const Table<StackId, Mode> modes = modes_of_stacks(profile);
  bool has_root = false;
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const Mode mode = modes[profile.rows[i].stack];
    if (mode < Mode::kernel_root || is_zero(running_part(profile, i))) continue;
    if (mode == Mode::kernel_under_stack) {
      has_stacks_ = true;
      return;
    }
    has_root = true;
  }
  has_root_ |= has_root;
}

void KernelTimeMatcher::match(Profile& sum) const {
  if (has_user_only_ ? !has_root_ && !has_stacks_ : !has_root_ || !has_stacks_) return;
  const Table<StackId, Mode> modes = modes_of_stacks(sum);
  const StackId root{static_cast<uint32_t>(std::ranges::find(modes, Mode::kernel_root) - modes.begin())};
  const std::optional<size_t> count = sum.find_value(ValueRole::sample_count);
  for (size_t i = 0, row_count = sum.rows.size(); i < row_count; ++i) {
    const Mode mode = modes[sum.rows[i].stack];
    if (has_user_only_ ? mode == Mode::user : mode < Mode::kernel_root) continue;
    std::vector<int64_t> part = running_part(sum, i);
    std::ranges::transform(sum.values_of(i), part, sum.values_of(i).begin(), std::minus());
    if (has_user_only_) continue;
    // The time under the [kernel] root was measured and not sampled, so it has no sample count to compare
    // with.
    if (count && part.size() > 1) part[*count] = 0;
    Row moved = sum.rows[i];
    moved.stack = root;
    sum.rows.push_back(moved);
    sum.values.insert(sum.values.end(), part.begin(), part.end());
  }
  sum.keep_rows([](const Row&, std::span<const int64_t> values) { return !is_zero(values); });
  sum.remarks.emplace_back(
      has_user_only_
          ? "not every profile has kernel time, so only the time sampled in user space is compared"
          : "not every profile has calling stacks for kernel time, so it is compared as one root [kernel]");
}

}  // namespace profgrind
