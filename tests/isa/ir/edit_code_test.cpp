#include "isa/ir/edit_code.hpp"

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

namespace gpusim::isa {
namespace {

// An instruction is a letter here. A capital gets a + ahead of it, and x in either case is dropped.
std::string edited(std::string_view letters) {
  std::vector<Instruction> code;
  for (const char letter : letters) code.emplace_back().spills = {static_cast<std::uint32_t>(letter)};
  edit_code(code, [](const Instruction& instruction, std::vector<Instruction>& ahead) {
    const std::uint32_t letter = instruction.spills.at(0);
    if (letter < 'a') ahead.emplace_back().spills = {'+'};
    return letter != 'x' && letter != 'X';
  });
  std::string text;
  for (const Instruction& instruction : code) text += static_cast<char>(instruction.spills.at(0));
  return text;
}

TEST(EditCode, DropsAndAddsAtAnyPlace) {
  EXPECT_EQ(edited(""), "");
  EXPECT_EQ(edited("abc"), "abc");
  EXPECT_EQ(edited("xaxbx"), "ab");
  EXPECT_EQ(edited("Abc"), "+Abc");
  EXPECT_EQ(edited("axbC"), "ab+C");
  EXPECT_EQ(edited("xaXbxCX"), "a+b+C+");
}

}  // namespace
}  // namespace gpusim::isa
