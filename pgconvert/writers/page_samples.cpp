#include "pgconvert/writers/page_samples.h"

#include <map>
#include <numeric>

#include "model/row_sums.h"
#include "model/sample_values.h"

namespace profgrind {
namespace {

struct SampleSet {
  const Profile& profile;
  const Table<ThreadId, TrackId>& track_of;
  size_t track_count;
  const Table<StackId, uint32_t>* nodes;  // null if the stacks are left out

  uint32_t node_of(const Row& row) const { return nodes == nullptr ? 0 : (*nodes)[row.stack]; }
};

// The sign is in the lowest bit.
void put_signed(ByteWriter& out, int64_t value) {
  out.varint(static_cast<uint64_t>(std::abs(value)) << 1 | (value < 0 ? 1 : 0));
}

void encode_sums(const SampleSet& set, ByteWriter& out) {
  // The number of a node takes the place of the stack, and the track that of the thread.
  RowSums sums = aggregate(set.profile, [&](const Row& row) {
    return Row{.stack = StackId{set.node_of(row)},
               .thread = ThreadId{index_of(set.track_of[row.thread])},
               .is_base = row.is_base};
  });
  std::vector<size_t> order(sums.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return sums.rows[i].key(); });
  out.varint(order.size());
  uint32_t previous = 0;
  for (const size_t i : order) {
    const uint32_t node = index_of(sums.rows[i].stack);
    out.varint(node - std::exchange(previous, node));
    out.varint(index_of(sums.rows[i].thread));
    for (const int64_t value : sums.values_of(i)) put_signed(out, value);
  }
}

// Samples of one kind add to the same values. Each value gains `per_weight` times the weight, plus
// `per_sample`.
class SampleKinds {
 public:
  explicit SampleKinds(const Profile& profile) : values_(profile.info.events) {}

  size_t index_for(Sample sample, Activity activity, WaitPart wait_part) {
    const size_t width = values_.types().size();
    key_.assign(3 + 2 * width, 0);
    key_[0] = static_cast<int64_t>(activity);
    key_[1] = sample.is_span() ? 1 : 0;
    key_[2] = static_cast<int64_t>(wait_part);
    const std::span<int64_t> per_sample = std::span(key_).subspan(3, width);
    const std::span<int64_t> per_weight = std::span(key_).subspan(3 + width);
    sample.weight = 0;
    values_.add(sample, per_sample);
    sample.weight = 1;
    values_.add(sample, per_weight);
    std::ranges::transform(per_weight, per_sample, per_weight.begin(), std::minus());
    const auto index = static_cast<size_t>(std::ranges::find(kinds_, key_) - kinds_.begin());
    if (index == kinds_.size()) kinds_.push_back(key_);
    return index;
  }

  void encode(ByteWriter& out) const {
    out.varint(kinds_.size());
    for (const std::vector<int64_t>& kind : kinds_) {
      for (const int64_t number : kind) out.varint(static_cast<uint64_t>(number));
    }
  }

 private:
  SampleValues values_;
  std::vector<int64_t> key_;
  std::vector<std::vector<int64_t>> kinds_;
};

// Each field is a column of its own, which compresses far better.
void encode_timeline(const SampleSet& set, const Timeline& timeline, ByteWriter& out) {
  uint64_t tick = 0;
  for (const TimedSample& timed : timeline.samples) tick = std::gcd(tick, timed.sample.time);
  tick = std::max<uint64_t>(tick, 1);
  out.varint(tick);

  const Activities activities(set.profile);
  SampleKinds kinds(set.profile);
  std::vector<int64_t> last_weights;
  ByteWriter kind_column;
  ByteWriter times;
  ByteWriter nodes;
  ByteWriter weights;
  out.varint(set.track_count);
  for (const auto& samples : samples_by_track(set.profile, set.track_of, set.track_count)) {
    out.varint(samples.size());
    uint64_t last_time = 0;
    const std::vector<WaitPart> wait_parts = find_wait_parts(set.profile.info, samples);
    for (size_t i = 0; i < samples.size(); ++i) {
      const TimedSample& timed = samples[i];
      const Sample& sample = timed.sample;
      const size_t kind = kinds.index_for(
          sample, set.nodes == nullptr ? Activity::none : activities.of(timed), wait_parts[i]);
      last_weights.resize(std::max(last_weights.size(), kind + 1));
      kind_column.varint(kind);
      times.varint((sample.time - std::exchange(last_time, sample.time)) / tick);
      nodes.varint(set.node_of(set.profile.rows[timed.row]));
      put_signed(weights, sample.weight - std::exchange(last_weights[kind], sample.weight));
      if (sample.is_span()) {
        weights.varint(sample.length == static_cast<uint64_t>(sample.weight) ? 0 : sample.length);
      }
    }
  }
  kinds.encode(out);
  for (const ByteWriter* column : {&kind_column, &times, &nodes, &weights}) out.bytes(column->written());
}

void encode(const SampleSet& set, ByteWriter& out) {
  if (set.profile.timeline) return encode_timeline(set, *set.profile.timeline, out);
  encode_sums(set, out);
}

// Threads that the filters have removed entirely share one extra track, which has no name.
Table<ThreadId, TrackId> match_tracks(const Profile& unfiltered, const Profile& profile,
                                      const Tracks& tracks) {
  using Key = std::tuple<uint32_t, std::string_view, uint32_t, std::string_view, Lifetime>;
  const auto key_of = [](const Profile& owner, ThreadId id) {
    const Thread& thread = owner.threads[id];
    return Key{owner.process_of(id).pid, owner.process_of(id).name, thread.tid, thread.name, thread.lifetime};
  };
  std::map<Key, TrackId> kept;
  for (const ThreadId id : profile.threads.ids()) {
    if (tracks.of_thread[id] != no_id<TrackId>) kept.emplace(key_of(profile, id), tracks.of_thread[id]);
  }
  const Tracks all(unfiltered);
  Table<TrackId, TrackId> matched(all.threads.size(), TrackId{tracks.threads.size()});
  for (const ThreadId id : unfiltered.threads.ids()) {
    const auto found = kept.find(key_of(unfiltered, id));
    if (found != kept.end() && all.of_thread[id] != no_id<TrackId>) {
      matched[all.of_thread[id]] = found->second;
    }
  }
  Table<ThreadId, TrackId> track_of;
  for (const TrackId track : all.of_thread) track_of.add(track == no_id<TrackId> ? track : matched[track]);
  return track_of;
}

}  // namespace

void encode_page_samples(const Report& report, const Tracks& tracks, const Table<StackId, uint32_t>& nodes,
                         ByteWriter& out) {
  encode({report.profile, tracks.of_thread, tracks.threads.size(), &nodes}, out);
  if (const std::shared_ptr<const Profile>& unfiltered = report.header.unfiltered) {
    encode(
        {*unfiltered, match_tracks(*unfiltered, report.profile, tracks), tracks.threads.size() + 1U, nullptr},
        out);
  }
}

}  // namespace profgrind
