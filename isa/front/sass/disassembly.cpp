#include "isa/front/sass/disassembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "isa/front/library_files.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::uint64_t kMostInitialBytes = std::uint64_t{256} << 20;
constexpr std::uint64_t kMostSectionBytes = std::uint64_t{64} << 30;
constexpr std::string_view kBlanks = " \t\r";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// What follows the first `marker`, or nothing.
std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) {
  return trimmed(text.substr(0, text.find(marker)));
}

std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class DisassemblyParser {
 public:
  DisassemblyParser(std::string_view text, const std::string& file) : text_(text) { module_.files.push_back(file); }

  Disassembly run() && {
    for (std::string_view rest = text_; !rest.empty(); rest = after(rest, "\n")) {
      ++line_;
      read_line(before(rest, "\n"));
    }
    if (lacks_high_word_) refuse("the last instruction has only half of its encoding");
    if (module_.sm == 0 || module_.sections.empty()) {
      throw InputError(fmt::format("{}: expected the whole output of `nvdisasm -hex -gi`, which begins with a target",
                                   module_.files[0]));
    }
    return std::move(module_);
  }

 private:
  void read_line(std::string_view line) {
    if (line.starts_with("//## File ")) return read_source_line(line);
    if (line.empty() || line.starts_with("//")) return;
    if (line.starts_with("/* 0x")) return read_high_word(line);
    if (lacks_high_word_) refuse("expected the second word of the instruction's encoding");
    if (line.starts_with("/*")) {
      const std::string_view rest = trimmed(after(line, "*/"));
      return rest.starts_with('.') ? read_directive(rest) : read_instruction(rest);
    }
    if (line.ends_with(':')) return define(line.substr(0, line.size() - 1));
    if (!line.starts_with('.')) refuse("expected a directive, a label or an instruction of nvdisasm's output");
    read_directive(line);
  }

  // A chain of inlined calls comes innermost first, and the first line outside a library is the user's.
  void read_source_line(std::string_view line) {
    const bool is_own = !std::exchange(in_chain_, true) || in_library_;
    const std::string file(before(after(line, "\""), "\", line "));
    if (!is_own && (location_.caller_line != 0 || is_library_file(file))) return;
    const auto known = std::ranges::find(module_.files.begin() + 1, module_.files.end(), file);
    const SourceLocation here{static_cast<std::uint32_t>(known - module_.files.begin()),
                              leading_number(after(line, "\", line "))};
    if (known == module_.files.end()) module_.files.push_back(file);
    if (is_own) {
      location_ = here;
      in_library_ = is_library_file(file);
    } else {
      location_.caller_file = here.file;
      location_.caller_line = here.line;
    }
  }

  void read_instruction(std::string_view line) {
    if (!section().name.starts_with(".text.")) refuse("an instruction stands outside a .text section");
    const std::optional<std::uint64_t> word = parse_bits(before(after(after(line, ";"), "/*"), "*/"));
    if (!word) refuse("this instruction lacks its encoding; give nvdisasm the option -hex");
    section().code.push_back({std::string(before(line, ";")), *word, 0, location_, std::exchange(has_label_, false)});
    section().size += kInstructionBytes;
    lacks_high_word_ = true;
    in_chain_ = false;
  }

  void read_high_word(std::string_view line) {
    if (!std::exchange(lacks_high_word_, false)) refuse("gpusim reads the 128-bit instructions of sm_70 and later");
    section().code.back().high_word = number(before(after(line, "/*"), "*/"));
  }

  void define(std::string_view name) {
    Symbol& symbol = module_.symbols[std::string(name)];
    symbol.offset = section().size;
    symbol.section = module_.sections.size() - 1;
    has_label_ = true;
  }

  void read_directive(std::string_view line) {
    const std::string_view name = line.substr(0, line.find_first_of(kBlanks));
    const std::string_view rest = trimmed(line.substr(name.size()));
    if (name == ".target" || name == ".headerflags") {
      module_.sm = static_cast<int>(leading_number(after(rest, name == ".target" ? "sm_" : "EF_CUDA_SM")));
      module_.is_specific = name == ".target" ? rest.ends_with('a') : !after(rest, "EF_CUDA_ACCELERATORS").empty();
    } else if (name == ".section") {
      module_.sections.push_back({std::string(before(rest, ","))});
      location_ = {};
    } else if (name == ".type" || name == ".size" || name == ".other") {
      Symbol& symbol = module_.symbols[std::string(before(rest, ","))];
      if (name == ".size") symbol.size = before(after(rest, ","), ",");
      symbol.is_object |= rest.ends_with("@object");
      symbol.is_kernel |= name == ".other" && rest.find("STO_CUDA_ENTRY") != std::string_view::npos;
    } else if (name == ".sectionflags" || name == ".sectioninfo") {
      section().barriers = std::max(section().barriers, leading_number(after(rest, "SHF_BARRIERS=")));
      section().registers = std::max(section().registers, leading_number(after(rest, "SHI_REGISTERS=")));
    } else if (!module_.sections.empty() && section().name.starts_with(".nv.")) {
      read_data(name, rest);
    }
  }

  void read_data(std::string_view name, std::string_view values) {
    const int bytes = name == ".byte" ? 1 : name == ".short" ? 2 : name == ".word" ? 4 : name == ".dword" ? 8 : 0;
    Section& into = section();
    if (name == ".zero") into.size += std::min(number(values), kMostSectionBytes + 1);
    if (into.size > kMostSectionBytes) refuse(fmt::format("a section may have {} GiB", kMostSectionBytes >> 30));
    for (; bytes != 0 && !values.empty(); values = after(values, ",")) {
      if (into.size > kMostInitialBytes) refuse(fmt::format("initial data may have {} MiB", kMostInitialBytes >> 20));
      const std::string_view item = before(values, ",");
      const std::optional<std::uint64_t> value = parse_bits(item);
      if (!value) into.references.push_back({into.size, bytes, std::string(item)});
      into.bytes.resize(into.size);
      for (int byte = 0; byte < bytes; ++byte) into.bytes.push_back(value.value_or(0) >> 8 * byte & 0xFF);
      into.size += bytes;
    }
  }

  Section& section() {
    if (module_.sections.empty()) refuse("expected a .section first");
    return module_.sections.back();
  }

  std::uint64_t number(std::string_view text) const {
    const std::optional<std::uint64_t> value = parse_bits(text);
    if (!value) refuse(fmt::format("expected a number, not '{}'", text));
    return *value;
  }

  [[noreturn]] void refuse(std::string_view message) const {
    throw InputError(module_.files[0], text_, {line_}, message);
  }

  std::string_view text_;
  Disassembly module_;
  std::uint32_t line_ = 0;
  SourceLocation location_;
  bool in_chain_ = false;
  bool in_library_ = false;
  bool has_label_ = false;
  bool lacks_high_word_ = false;
};

class Evaluator {
 public:
  Evaluator(const Disassembly& module, std::string_view expression, const SymbolAddress& address_of)
      : module_(module), whole_(expression), rest_(expression), address_of_(address_of) {}

  std::uint64_t run() {
    const std::uint64_t value = sum(0, false);
    if (!rest_.empty()) refuse();
    return value;
  }

 private:
  std::uint64_t sum(int depth, bool is_generic) {
    std::uint64_t value = term(depth, is_generic);
    for (bool adds = false; (adds = accept('+')) || accept('-');)
      value += adds ? term(depth, is_generic) : -term(depth, is_generic);
    return value;
  }

  std::uint64_t term(int depth, bool is_generic) {
    constexpr int kDeepest = 16;
    rest_ = trimmed(rest_);
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" ()+-"));
    rest_.remove_prefix(word.size());
    if (accept('(')) {
      if (depth == kDeepest) refuse();
      const std::uint64_t value = sum(depth + 1, is_generic || word.ends_with("_G64") || word.ends_with("_G32"));
      if (!accept(')')) refuse();
      return word == "32@lo" ? value & 0xFFFF'FFFF : word == "32@hi" ? value >> 32 : value;
    }
    if (word.empty()) refuse();
    if (const std::optional<std::uint64_t> value = parse_bits(word)) return *value;
    return word.ends_with("@srel") ? evaluate_offsets(module_, before(word, "@")) : address_of_(word, is_generic);
  }

  bool accept(char symbol) {
    rest_ = trimmed(rest_);
    const bool found = rest_.starts_with(symbol);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format("{}: cannot read the expression '{}'", module_.files[0], whole_));
  }

  const Disassembly& module_;
  std::string_view whole_;
  std::string_view rest_;
  const SymbolAddress& address_of_;
};

}  // namespace

const Section* Disassembly::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

Disassembly parse_disassembly(std::string_view text, const std::string& file) {
  return DisassemblyParser(text, file).run();
}

std::uint64_t evaluate(const Disassembly& module, std::string_view expression, const SymbolAddress& address_of) {
  return Evaluator(module, expression, address_of).run();
}

std::uint64_t evaluate_offsets(const Disassembly& module, std::string_view expression) {
  return evaluate(module, expression, [&](std::string_view name, bool) {
    const auto found = module.symbols.find(name);
    if (found == module.symbols.end()) throw InputError(fmt::format("{}: '{}' is not defined", module.files[0], name));
    return found->second.offset;
  });
}

std::optional<std::uint64_t> parse_bits(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x");
  text.remove_prefix(is_hex ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return is_negative ? -value : value;
}

}  // namespace gpusim::isa::sass
