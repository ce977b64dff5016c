#include "isa/support/inline_vector.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <utility>
#include <vector>

namespace gpusim::isa {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

template <class List>
class InlineVectors : public ::testing::Test {};
using InlineCapacities = ::testing::Types<InlineVector<int, 0>, InlineVector<int, 1>, InlineVector<int, 3>>;
TYPED_TEST_SUITE(InlineVectors, InlineCapacities);

TYPED_TEST(InlineVectors, CopiesAndMovesKeepTheItemsAtEverySize) {
  for (std::size_t size = 0; size < 6; ++size) {
    std::vector<int> items(size);
    std::iota(items.begin(), items.end(), 1);
    TypeParam list = items;
    TypeParam copy{7, 8, 9, 10};
    copy = list;
    const TypeParam moved = std::exchange(list, {});
    list.push_back(0);
    EXPECT_THAT(list, ElementsAre(0));
    EXPECT_THAT(moved, ElementsAreArray(items));
    EXPECT_EQ(copy, moved);
  }
}

TYPED_TEST(InlineVectors, ACopyOfAListThatHasShrunkIsItsOwn) {
  TypeParam list{1, 2, 3, 4};
  list.resize(1);
  TypeParam copy = list;
  copy[0] = 5;
  EXPECT_THAT(list, ElementsAre(1));
  EXPECT_THAT(copy, ElementsAre(5));
}

TYPED_TEST(InlineVectors, GrowByOneOfTheirOwnItems) {
  TypeParam list{4};
  for (int i = 0; i < 4; ++i) list.push_back(list.back());
  EXPECT_THAT(list, ElementsAre(4, 4, 4, 4, 4));
}

TYPED_TEST(InlineVectors, InsertAndEraseKeepTheOrder) {
  TypeParam list{1, 5};
  EXPECT_EQ(*list.insert(list.begin() + 1, {2, 3, 4}), 2);
  list.insert(list.begin(), 0);
  EXPECT_THAT(list, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(*list.erase(list.begin() + 1), 2);
  erase_if(list, [](int item) { return item % 2 == 1; });
  EXPECT_THAT(list, ElementsAre(0, 2, 4));
  EXPECT_THROW(list.at(3), std::out_of_range);
}

}  // namespace
}  // namespace gpusim::isa
