#include "isa/support/range_max.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace gpusim::isa {
namespace {

TEST(RangeMax, AgreesWithAPlainRowOnEveryRange) {
  for (const int size : {1, 2, 7, 8, 9}) {
    std::vector<int> row(size);
    for (int i = 0; i < size; ++i) row[i] = i * 5 % 7;
    RangeMax tree(row);
    const auto for_each_range = [&](const auto& visit) {
      for (int from = 0; from < size; ++from) {
        for (int to = from + 1; to <= size; ++to) visit(from, to);
      }
    };
    for_each_range([&](int from, int to) {
      const int amount = (from + 2 * to) % 4 - 1;
      tree.add(from, to, amount);
      tree.add(to, to, amount);
      for (int i = from; i < to; ++i) row[i] += amount;
      EXPECT_EQ(tree.max(), std::ranges::max(row));
      for_each_range([&](int first, int end) {
        EXPECT_EQ(tree.max(first, end), *std::max_element(row.begin() + first, row.begin() + end));
      });
    });
  }
}

}  // namespace
}  // namespace gpusim::isa
