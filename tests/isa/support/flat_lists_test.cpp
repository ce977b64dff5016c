#include "isa/support/flat_lists.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace gpusim::isa {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::vector<int>> nested(const FlatLists<unsigned, int>& lists) {
  std::vector<std::vector<int>> result;
  for (unsigned id = 0; id < lists.size(); ++id) result.emplace_back(lists[id].begin(), lists[id].end());
  return result;
}

TEST(FlatLists, AreBuiltOneAfterAnother) {
  FlatLists<unsigned, int> lists;
  lists.add(7);
  lists.add(2, 8);
  EXPECT_EQ(lists.close_list().size(), 3U);
  EXPECT_TRUE(lists.close_list().empty());
  lists.add(9);
  lists.close_list();
  EXPECT_THAT(nested(lists), ElementsAre(ElementsAre(7, 8, 8), IsEmpty(), ElementsAre(9)));
}

TEST(FlatLists, KeepTheOrderOfPairsWithOneId) {
  EXPECT_THAT(nested({4, {{2, 9}, {0, 5}, {2, 1}, {0, 6}}}),
              ElementsAre(ElementsAre(5, 6), IsEmpty(), ElementsAre(9, 1), IsEmpty()));
}

}  // namespace
}  // namespace gpusim::isa
