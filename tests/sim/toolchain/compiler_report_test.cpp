#include "sim/toolchain/compiler_report.hpp"

#include <gtest/gtest.h>

namespace gpusim::sim {
namespace {

TEST(CompilerOutput, TheFirstErrorIsFoundAmongWarnings) {
  EXPECT_EQ(first_error("k.cu(2): warning: w\nk.cu(8): error #20: e\nk.cu(9): error: f"), "k.cu(8): error #20: e");
  EXPECT_EQ(first_error("k.cu:8:3: fatal error: e\nmore"), "k.cu:8:3: fatal error: e");
  EXPECT_EQ(first_error("killed\nmore"), "killed");
}

}  // namespace
}  // namespace gpusim::sim
