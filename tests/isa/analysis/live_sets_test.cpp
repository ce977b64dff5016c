#include "isa/analysis/live_sets.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>
#include <random>
#include <vector>

namespace gpusim::isa {
namespace {

using Values = std::vector<ValueId>;

// Most of the values below `bound`, so that two such sets share runs of all lengths.
Values most_below(std::uint32_t bound, std::mt19937& random) {
  Values values;
  for (std::uint32_t index = 0; index < bound; ++index) {
    if (random() % 8 != 0) values.push_back(ValueId{index});
  }
  return values;
}

Values without(const Values& values, const Values& others) {
  Values rest;
  std::ranges::set_difference(values, others, std::back_inserter(rest));
  return rest;
}

TEST(LiveSets, AgreeWithTheStandardAlgorithmsAndOutlastLaterOnes) {
  std::mt19937 random(1);
  LiveSetPool pool;
  std::vector<std::pair<LiveSet, Values>> made;
  for (std::uint32_t bound = 0; bound < 300; ++bound) {
    const Values a = most_below(bound, random);
    const Values b = most_below(bound + random() % 3, random);
    Values only_a, only_b, both;
    std::vector<Change> a_to_b;
    const auto note = [&](Values& values, bool is_live) {
      return [&, is_live](ValueId value) { a_to_b.push_back({values.emplace_back(value), is_live}); };
    };
    for_each_difference(LiveSet(a), LiveSet(b), note(only_a, false), note(only_b, true));
    EXPECT_EQ(only_a, without(a, b));
    EXPECT_EQ(only_b, without(b, a));
    std::ranges::set_union(a, b, std::back_inserter(both));
    EXPECT_TRUE(std::ranges::equal(pool.united(LiveSet(a), LiveSet(b)), both));
    if (!a_to_b.empty()) made.emplace_back(pool.changed(LiveSet(a), a_to_b), b);
  }
  for (const auto& [set, expected] : made) EXPECT_TRUE(std::ranges::equal(set, expected));
}

TEST(LiveSets, AreSharedWhereNothingChanges) {
  const Values values{ValueId{1}, ValueId{4}, ValueId{6}};
  const LiveSet all(values);
  LiveSetPool pool;
  EXPECT_EQ(pool.united(LiveSet(all.first(2)), all).data(), all.data());
  EXPECT_EQ(pool.changed(all, std::vector<Change>{{ValueId{2}, false}, {ValueId{4}, true}}).data(), all.data());
}

}  // namespace
}  // namespace gpusim::isa
