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

TEST(EditCode, FillsThePlacesOfDroppedInstructions) {
  std::vector<Instruction> code(4);
  for (std::int32_t i = 0; i < 4; ++i) code[i].offset = i;
  const Instruction* const storage = code.data();
  edit_code(code, [](const Instruction& instruction, std::vector<Instruction>& ahead) {
    if (instruction.offset == 1 || instruction.offset == 2) ahead.emplace_back().offset = 10 + instruction.offset;
    return instruction.offset >= 2;
  });
  EXPECT_EQ(code.data(), storage);
  EXPECT_TRUE(std::ranges::equal(code, std::vector{11, 12, 2, 3}, {}, &Instruction::offset));
}

}  // namespace
}  // namespace gpusim::isa
