// Summing, merging, build matching, comparing and filtering, on profiles that are made up.
#include "base/text.h"
#include "model/import_builder.h"
#include "model/row_sums.h"
#include "pgconvert/transform/build_matching.h"
#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/kernel_time.h"
#include "pgconvert/transform/merger.h"
#include "pgconvert/transform/view.h"
#include "pgconvert/writers/output_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

using Values = std::map<std::string, int64_t>;
using Rows = std::vector<std::pair<std::string, std::vector<int64_t>>>;

const Console quiet("test", true);

// Every function is in `object`, except those in brackets.
Profile profile_of(const Rows& rows, const std::string& object = "/bin/app",
                   const std::string& build_id = "01",
                   const std::vector<ValueRole>& roles = {ValueRole::cpu_time}) {
  Profile profile;
  for (const ValueRole role : roles) profile.value_types.push_back(value_type_of(role));
  ImportBuilder builder(profile, 0);
  const ImportedMappingId mapping = builder.add_mapping({0, 4096, 0, object, build_id});
  std::map<std::string, LocationId> locations;
  for (const auto& [text, values] : rows) {
    StackId stack = no_id<StackId>;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string name(take_until(rest, ';'));
      if (!locations.contains(name)) {
        locations[name] = builder.add_location({name.starts_with('[') ? no_id<ImportedMappingId> : mapping,
                                                0,
                                                {{profile.imported.functions.add({name})}}});
      }
      stack = builder.push(stack, locations[name]);
    }
    builder.add_sample(stack, values, builder.add_labels({}));
  }
  return profile;
}

Profile merged(const std::vector<Profile>& inputs, const std::vector<Profile>& bases = {}) {
  Profile sum;
  Merger merger(sum, Merger::RowKey::stacks, std::nullopt);
  KernelTimeMatcher kernel_time;
  for (const std::vector<Profile>* side : {&inputs, &bases}) {
    for (const Profile& profile : *side) {
      kernel_time.inspect(profile);
      merger.add(profile, "name", side == &bases);
    }
  }
  merger.finish();
  kernel_time.match(sum);
  symbolize_quietly(sum, {});
  return sum;
}

Values folded(const Profile& symbolized, size_t value = 0) {
  ReportSettings settings;
  settings.value = value;
  return Stacks(write_folded({symbolized, settings, {}, quiet})).values;
}

TEST(Aggregate, SumsTheRowsWhoseKeysAreEqual) {
  Profile profile = profile_of({{"a", {1}}, {"b", {2}}, {"a", {4}}, {"a", {8}}});
  profile.rows.back().is_base = true;
  EXPECT_THAT(aggregate(profile, [](const Row& row) { return row; }).values, ElementsAre(5, 2, 8));
  EXPECT_THAT(aggregate(profile, [](const Row& row) { return Row{.stack = row.stack}; }).values,
              ElementsAre(13, 2));
}

TEST(Merger, StoresSharedStacksOnce) {
  const Profile sum =
      merged({profile_of({{"main;a", {1}}, {"main;b", {2}}}), profile_of({{"main;b", {4}}, {"c", {8}}})});
  EXPECT_EQ(folded(sum), (Values{{"main;a", 1}, {"main;b", 6}, {"c", 8}}));
  EXPECT_EQ(sum.rows.size(), 3U);
  EXPECT_EQ(sum.code.stacks.size(), 4U);
}

TEST(Merger, RefusesASumThatOverflows) {
  const Profile huge = profile_of({{"f", {INT64_MAX / 3 * 2}}});
  EXPECT_THROW(merged({huge, huge}), Error);
}

TEST(BuildMatching, JoinsTheFunctionsOfTwoBuildsButNotOfTwoLibraries) {
  const auto difference = [](const std::string& after, const std::string& before) {
    Profile sum = merged({profile_of({{"f", {5}}}, after, "01")}, {profile_of({{"f", {3}}}, before, "02")});
    match_builds(sum, quiet);
    return folded(sum);
  };
  EXPECT_EQ(difference("/new/app", "/old/app"), (Values{{"f", 2}}));
  EXPECT_EQ(difference("/app-new", "/app-old"), (Values{{"f", 2}}));
  EXPECT_EQ(difference("/libz.so.2", "/libz.so.1"), (Values{{"f", 2}}));
  EXPECT_EQ(difference("/libz.so.1", "/libm.so.1"), (Values{{"f", 5}, {"f [libm.so.1]", -3}}));
}

TEST(Comparison, IsOfTheMeansOfTheTwoSides) {
  const auto run = [](int64_t cost) { return profile_of({{"same", {7}}, {"slower", {cost}}}); };
  Profile sum = merged({run(30), run(50)}, {run(10), run(20), run(30)});
  average_runs(sum, 2, 3);
  EXPECT_EQ(folded(sum), (Values{{"slower", 20}}));
}

TEST(Comparison, AveragingLosesNoSmallCounts) {
  Rows rows;
  for (int i = 0; i < 300; ++i) {
    rows.push_back({"caller" + std::to_string(i) + (i % 3 == 0 ? ";a" : ";b"), {1}});
  }
  Profile sum = merged({profile_of({})}, {profile_of(rows)});
  average_runs(sum, 1, 4);
  Stacks stacks;
  stacks.values = folded(sum);
  EXPECT_EQ(stacks.self_costs(), (Values{{"a", -25}, {"b", -50}}));
}

TEST(Comparison, LeavesOutKernelTimeThatOneSideDidNotMeasure) {
  using enum ValueRole;
  const auto with_waits = [](const Rows& rows) {
    return profile_of(rows, "/app", "01", {cpu_time, wait_time, wall_time});
  };
  Profile user_only = with_waits({{"main", {10, 0, 10}}});
  user_only.info.events = {{"cpu-clock", value_type_of(cpu_time)}};
  for (const std::string kernel : {"[kernel]", "main;[kernel]"}) {
    const Profile sum =
        merged({with_waits({{"main", {11, 0, 11}}, {kernel, {20, 5, 25}}, {"[unsampled]", {3, 0, 3}}})},
               {user_only});
    EXPECT_EQ(folded(sum), (Values{{"main", 1}}));
    EXPECT_EQ(folded(sum, 2), (Values{{"main", 1}, {kernel, 5}}));
    EXPECT_THAT(sum.remarks, Contains(HasSubstr("only the time sampled in user space")));
  }
}

TEST(Comparison, MovesKernelTimeToTheRootIfOneSideHasItThere) {
  const Profile with_stacks =
      profile_of({{"main", {10}}, {"main;read;[kernel]", {15}}, {"main;[kernel]", {7}}});
  EXPECT_EQ(folded(merged({with_stacks}, {profile_of({{"main", {10}}, {"[kernel]", {20}}})})),
            (Values{{"[kernel]", 2}}));
  EXPECT_EQ(folded(merged({with_stacks}, {profile_of({{"main", {10}}, {"main;[kernel]", {7}}})})),
            (Values{{"main;read;[kernel]", 15}}));
}

TEST(View, LeavesTheLoadedProfileForTheNextOne) {
  const Profile loaded = merged({profile_of({{"main;a;leaf", {1}}, {"main;b;leaf", {2}}})});
  View view;
  view.filters.focus = {"focus", {"b"}};
  const Profile focused = apply_view(loaded, view, quiet);
  EXPECT_EQ(folded(focused), (Values{{"main;b;leaf", 2}}));
  EXPECT_EQ(focused.functions.size(), 3U);
  view.filters = {};
  view.filters.hide = {"hide", {"a", "b"}};
  EXPECT_EQ(folded(apply_view(loaded, view, quiet)), (Values{{"main;leaf", 3}}));
}

}  // namespace
}  // namespace profgrind::testing
