#include "isa/support/symbol_names.hpp"

#include <gtest/gtest.h>

namespace gpusim {
namespace {

TEST(ShortName, DropsOnlyLongTemplateArguments) {
  const auto symbol = [](std::size_t letters) {
    return "_ZN4demo5scaleI" + std::to_string(letters) + std::string(letters, 'T') + "EEvPf";
  };
  EXPECT_EQ(short_name(symbol(2)), "demo::scale<TT>");
  EXPECT_EQ(short_name(symbol(200)), "demo::scale<...>");
  // This one is too long for the demangler.
  EXPECT_EQ(short_name(symbol(5000)), "demo::scale<...>");
  EXPECT_EQ(short_name(std::string(200, 'k')), std::string(200, 'k'));
}

}  // namespace
}  // namespace gpusim
