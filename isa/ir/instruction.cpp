#include "isa/ir/instruction.hpp"

#include <algorithm>

#include "isa/ir/mbarrier.hpp"

namespace gpusim::isa {
namespace {

static_assert(std::ranges::none_of(kOpcodes,
                                   [](const OpcodeInfo& row) {
                                     return row.effect == Effect::Pure &&
                                            (row.signature.starts_with(':') || row.signature.ends_with(':'));
                                   }),
              "passes take a pure opcode to have a result and a source");

std::string_view result_letters(Opcode opcode) {
  const std::string_view signature = info(opcode).signature;
  return signature.substr(0, signature.find(':'));
}

// By opcode. Passes ask for them at most instructions.
constexpr auto kSourceLetters = [] {
  std::array<std::string_view, std::size(kOpcodes)> letters;
  for (std::size_t i = 0; i < letters.size(); ++i)
    letters[i] = kOpcodes[i].signature.substr(kOpcodes[i].signature.find(':') + 1);
  return letters;
}();

std::string_view source_letters(Opcode opcode) { return kSourceLetters[static_cast<std::size_t>(opcode)]; }

// 0 past the end.
char letter_at(std::string_view letters, std::size_t index) {
  char last = 0;
  for (const char letter : letters) {
    if (letter == '*') return last;
    if (letter == '?') continue;
    if (index-- == 0) return letter;
    last = letter;
  }
  return 0;
}

bool accepts(std::string_view letters, std::size_t count) {
  std::size_t least = 0;
  for (const char letter : letters) least = letter == '*' || letter == '?' ? least - 1 : least + 1;
  return count >= least && (count == 0 || letter_at(letters, count - 1) != 0);
}

Type type_for(char letter, const Operation& operation) {
  switch (letter) {
    case 'T': return operation.type;
    case 'S': return operation.source_type;
    case 'W': return widened(operation.type);
    case 'U':
    case 'H': return Type::U32;
    case 'L': return Type::U64;
    case 'P': return Type::Pred;
    case 'A': return address_type(operation.space);
    default: return Type::None;
  }
}

}  // namespace

Type result_type(const Instruction& instruction, std::size_t index) {
  return type_for(letter_at(result_letters(instruction.opcode), index), instruction);
}

Type source_type(const Instruction& instruction, std::size_t index) {
  return type_for(letter_at(source_letters(instruction.opcode), index), instruction);
}

bool accepts_results(Opcode opcode, std::size_t count) { return accepts(result_letters(opcode), count); }
bool accepts_sources(Opcode opcode, std::size_t count) { return accepts(source_letters(opcode), count); }

bool has_address(Opcode opcode) {
  const char first = letter_at(source_letters(opcode), 0);
  return first == 'A' || first == 'H';
}

bool has_spaced_address(Opcode opcode) { return letter_at(source_letters(opcode), 0) == 'A'; }

std::uint32_t bytes_accessed(const Instruction& instruction) {
  constexpr std::uint32_t kMatrixRowBytes = 16;
  const Opcode opcode = instruction.opcode;
  if (is_spill_access(opcode)) return 4 * (words_in(instruction.results) + words_in(instruction.sources));
  if (opcode == Opcode::CopyAsync) return static_cast<std::uint32_t>(instruction.sources[2].bits);
  if (opcode == Opcode::StoreAsync) return 4 * words_in(std::span(instruction.sources).subspan(2));
  if (is_one_of(opcode, {Opcode::LoadMatrix, Opcode::StoreMatrix})) return kMatrixRowBytes;
  if (!has_spaced_address(opcode))
    return has_address(opcode) && !has_fact(opcode, Fact::CopyEngine) ? kMbarrierBytes : 0;
  const std::size_t elements = is_atomic(opcode) ? 1 : instruction.results.size() + instruction.sources.size() - 1;
  return elements * bytes_of(instruction.type);
}

Type type_of_b(const Operation& product) {
  if (!product.flags.has(Flag::Mixed)) return product.source_type;
  switch (product.source_type) {
    case Type::I8: return Type::U8;
    case Type::U8: return Type::I8;
    case Type::E4M3Z: return Type::E5M2Z;
    case Type::E5M2Z: return Type::E4M3Z;
    case Type::E4M3: return Type::E5M2;
    default: return Type::E4M3;
  }
}

std::string mnemonic(const Operation& operation) {
  std::string text(name_of(operation.opcode));
  const auto append = [&](std::string_view suffix) {
    if (!suffix.empty()) (text += '.') += suffix;
  };
  append(name_of(operation.space));
  append(name_of(operation.mode));
  append(name_of(operation.rounding));
  for (std::size_t flag = 0; flag < kFlagNames.size(); ++flag) {
    if (operation.flags.has(static_cast<Flag>(flag))) append(kFlagNames[flag]);
  }
  append(name_of(operation.type));
  append(name_of(operation.source_type));
  return text;
}

}  // namespace gpusim::isa
