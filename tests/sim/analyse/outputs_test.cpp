// When two outputs count as the same.
#include "sim/analyse/outputs.hpp"

#include <gmock/gmock.h>

#include <limits>

namespace gpusim::sim::testing {
namespace {

template <class T>
std::optional<Difference> difference_of(isa::Type type, const std::vector<T>& values, const std::vector<T>& expected,
                                        const Tolerance& tolerance = {}) {
  const auto bytes = [](const std::vector<T>& items) {
    return std::span(reinterpret_cast<const std::uint8_t*>(items.data()), items.size() * sizeof(T));
  };
  return first_difference(type, bytes(values), bytes(expected), tolerance);
}

TEST(Outputs, IntegersAreExact) {
  const Difference found =
      difference_of<std::int16_t>(isa::Type::I16, {1, -1000, 3, 5}, {1, -1001, 3, 4}, {0.5, 10}).value();
  EXPECT_EQ(std::tie(found.element, found.value, found.expected, found.count), std::tuple(1, "-1000", "-1001", 2));
}

TEST(Outputs, FloatsMayDifferByTheirRounding) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN(), kInfinity = std::numeric_limits<float>::infinity();
  const auto differs = [](const std::vector<float>& values, const std::vector<float>& expected,
                          Tolerance tolerance = {}) {
    return difference_of(isa::Type::F32, values, expected, tolerance).has_value();
  };
  EXPECT_FALSE(differs({1000.1F, 1e-3F, -kNan, kInfinity, -0.0F}, {1000, -1e-3F, kNan, kInfinity, 0}));
  EXPECT_TRUE(differs({1.01e-20F}, {1e-20F}));
  EXPECT_FALSE(differs({1.01F}, {1}, {.allows_for_matrix_units = true}));
  EXPECT_TRUE(differs({kNan}, {1}));
  EXPECT_TRUE(differs({1}, {kInfinity}));
  EXPECT_TRUE(differs({2, 3e38F}, {1, 3e38F}));
  EXPECT_FALSE(differs({1.5F}, {1}, {0.25, 0.25}));
  EXPECT_TRUE(differs({1.5F}, {1}, {0.25, 0.24}));
}

TEST(Outputs, MasksDoNotWidenTheTolerance) {
  for (const float mask : {-1e9F, -1e4F, 100.0F}) {
    std::vector<float> expected(1000, mask), values = expected;
    for (int index = 0; index < 4; ++index) {
      expected[index] = static_cast<float>(index + 1) / 4;
      values[index] = expected[index] + 0.01F;
    }
    EXPECT_EQ(difference_of(isa::Type::F32, values, expected).value().count, 4);
  }
  EXPECT_TRUE(difference_of<float>(isa::Type::F32, {0, -1e9F}, {1, -1e9F}));
  EXPECT_TRUE(difference_of<float>(isa::Type::F32, {1, -1e9F}, {0, -1e9F}));
  EXPECT_TRUE(difference_of<float>(isa::Type::F32, {0, -1.0000001e9F}, {1, -1e9F}));
}

TEST(Outputs, MostSumsMayCancel) {
  EXPECT_FALSE(difference_of<float>(isa::Type::F32, {0, 2e-5F, -1e-5F, 0, 3e-5F, 100.00001F, 31},
                                    {1e-5F, -1e-5F, 2e-5F, 4e-5F, 0, 100, 31}));
}

TEST(Outputs, NarrowFloatsAreDecoded) {
  EXPECT_FALSE(difference_of<std::uint16_t>(isa::Type::F16, {0x3C02}, {0x3C00}));
  EXPECT_FALSE(difference_of<std::uint8_t>(isa::Type::E4M3, {0x39}, {0x38}));
  EXPECT_EQ(difference_of<std::uint16_t>(isa::Type::BF16, {0x3FC0}, {0x3F80}).value().value, "1.5");
}

}  // namespace
}  // namespace gpusim::sim::testing
