#include "isa/front/amdgcn/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <set>

#include "isa/front/amdgcn/statement.hpp"
#include "isa/front/library_files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

constexpr std::uint64_t kVariableAlignment = 256;
constexpr std::uint64_t kMostInitialBytes = std::uint64_t{256} << 20;
// Ends the name of the variable that holds a symbol's address, for code that looks it up.
constexpr std::string_view kAddressSlot = "@got";

bool is_symbol_character(char letter) { return is_word_character(letter) || letter == '.' || letter == '$'; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::string_view take_symbol(std::string_view& rest) {
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_symbol_character));
  rest.remove_prefix(name.size());
  return name;
}

bool skip(std::string_view& rest, std::string_view wanted) {
  const bool found = rest.starts_with(wanted);
  rest.remove_prefix(found ? wanted.size() : 0);
  return found;
}

// The contents of each string in quotes.
std::vector<std::string> strings_in(std::string_view text) {
  constexpr std::string_view kEscapes = "bfnrt", kEscaped = "\b\f\n\r\t";
  std::vector<std::string> strings;
  bool is_inside = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' && (is_inside = !is_inside)) {
      strings.emplace_back();
    } else if (is_inside && (text[at] != '\\' || at + 1 == text.size())) {
      strings.back() += text[at];
    } else if (is_inside && is_digit(text[at + 1])) {
      int code = 0;
      for (int digits = 0; digits < 3 && at + 1 < text.size() && is_digit(text[at + 1]); ++digits)
        code = 8 * code + text[++at] - '0';
      strings.back() += static_cast<char>(code);
    } else if (is_inside) {
      const std::size_t escape = kEscapes.find(text[++at]);
      strings.back() += escape == std::string_view::npos ? text[at] : kEscaped[escape];
    }
  }
  return strings;
}

std::size_t start_of_comment(std::string_view line) {
  bool in_quotes = false;
  for (std::size_t at = 0; at < line.size(); at += line[at] == '\\' ? 2 : 1) {
    in_quotes = in_quotes != (line[at] == '"');
    if (!in_quotes && (line[at] == ';' || line.substr(at).starts_with("//"))) return at;
  }
  return line.size();
}

// LLVM quotes a symbol that has other characters, as those of Triton's functions have. Each becomes $ and its code.
std::string with_plain_symbols(std::string_view line) {
  constexpr auto kWithStrings =
      std::to_array<std::string_view>({".ascii", ".asciz", ".file", ".ident", ".amdgcn_target", "ds_swizzle_b32"});
  if (std::string_view rest = line; std::ranges::count(kWithStrings, take_symbol(rest)) != 0) return std::string(line);
  std::string plain;
  bool in_quotes = false;
  for (const char letter : line) {
    if (letter == '"')
      in_quotes = !in_quotes;
    else if (in_quotes && !is_symbol_character(letter))
      plain += fmt::format("${:02x}", static_cast<std::uint8_t>(letter));
    else
      plain += letter;
  }
  return plain;
}

class AssemblyParser {
 public:
  AssemblyParser(std::string_view text, const std::string& file, const SymbolBases& bases)
      : text_(text), bases_(bases), assembly_{.files = {file}} {}

  Assembly run() && {
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      ++line_number_;
      read_line(line);
    }
    if (assembly_.processor.empty()) {
      throw InputError(
          fmt::format("{}: this is not AMDGCN assembly, for it has no .amdgcn_target; of a HIP build, give the file "
                      "that ends in gfx*.s",
                      assembly_.files[0]));
    }
    if (in_metadata_ || in_descriptor_) refuse("the file is cut short");
    finish_variable();
    for (const std::string& symbol : looked_up_) {
      begin_variable(symbol + std::string(kAddressSlot));
      add_element(symbol, sizeof(std::uint64_t));
    }
    finish_variable();
    for (const auto& [alias, original] : aliases_) {
      if (assembly_.symbols.contains(original)) assembly_.symbols.emplace(alias, assembly_.symbols[original]);
    }
    std::ranges::stable_sort(assembly_.variables, {}, &Variable::address);
    return std::move(assembly_);
  }

 private:
  [[noreturn]] void refuse(std::string_view message) const {
    throw InputError(assembly_.files[0], text_, {line_number_, 0}, message);
  }

  void read_line(std::string_view line) {
    if (in_metadata_) {
      in_metadata_ = trimmed(line) != ".end_amdgpu_metadata";
      if (in_metadata_) (assembly_.metadata += line) += '\n';
      return;
    }
    std::string_view comment = line.substr(start_of_comment(line));
    const std::string code = with_plain_symbols(trimmed(line.substr(0, line.size() - comment.size())));
    std::string_view rest = code;
    if (descriptor_ != nullptr && skip(comment, "; Occupancy: ")) {
      if (const auto waves = parse_integer(trimmed(comment)))
        descriptor_->occupancy = static_cast<std::uint8_t>(*waves);
    }
    std::string_view word = take_symbol(rest);
    if (!word.empty() && skip(rest, ":")) {
      add_label(std::string(word));
      word = take_symbol(rest = trimmed(rest));
    }
    rest = trimmed(rest);
    if (word.empty() && rest.empty()) return;
    if (skip(rest, "=")) {
      aliases_.emplace(word, trimmed(rest));
    } else if (word == ".loc") {
      read_location(rest, comment);
    } else if (word.starts_with('.')) {
      read_directive(word, rest);
    } else if (in_code_) {
      add_instruction(rest.empty() ? std::string(word) : fmt::format("{} {}", word, rest), comment);
    } else {
      refuse(
          "expected a directive, since this is not a section of AMD's code; a compiler writes that alone with "
          "--cuda-device-only");
    }
  }

  void add_label(const std::string& name) {
    if (in_code_) {
      assembly_.symbols[name] = address_;
      if (!functions_.contains(name)) return;
      function_ = address_;
      own_line_.reset();
    } else if (objects_.contains(name) && !name.starts_with("__hip_cuid")) {
      begin_variable(name);
    }
  }

  void add_instruction(std::string text, std::string_view comment) {
    if (const std::size_t end = text.find("@gotpcrel32"); end != std::string::npos) {
      const std::size_t start = text.find_last_of(" ,", end) + 1;
      looked_up_.insert(text.substr(start, end - start));
    }
    // Without a source line, the instruction's own stands in.
    const SourceLocation location =
        location_ ? SourceLocation{location_->file, location_->line} : SourceLocation{0, line_number_};
    const std::uint64_t address = std::exchange(address_, address_ + encoded_bytes(text));
    assembly_.code.push_back({std::move(text), address, function_, location,
                              boost::contains(comment, "Folded") || boost::contains(comment, "Reload Reuse")});
  }

  std::uint64_t count_of(std::string_view text, std::uint64_t most) const {
    const std::optional<WideInt> count = parse_integer(trimmed(text));
    if (!count || *count < 0 || *count > most)
      refuse(fmt::format("expected a number up to {}, not '{}'", most, trimmed(text)));
    return static_cast<std::uint64_t>(*count);
  }

  void read_directive(std::string_view name, std::string_view rest) {
    const std::vector<std::string> items = split(rest, ',');
    if (name == ".amdhsa_kernel") {
      descriptor_ = &assembly_.kernels[std::string(rest)];
      in_descriptor_ = true;
    } else if (name == ".end_amdhsa_kernel") {
      in_descriptor_ = false;
    } else if (in_descriptor_ && skip(name, ".amdhsa_")) {
      descriptor_->fields[std::string(name)] = rest;
    } else if (name == ".amdgpu_metadata") {
      assembly_.metadata.assign(line_number_, '\n');
      in_metadata_ = true;
    } else if (const std::size_t at = rest.find("gfx"); name == ".amdgcn_target" && at != std::string_view::npos) {
      assembly_.processor = rest.substr(at, rest.find_first_of(":\"", at) - at);
    } else if (name == ".ident" && assembly_.producer.empty()) {
      assembly_.producer = boost::join(strings_in(rest), "");
    } else if (name == ".text" || name == ".data" || name == ".bss" || name == ".rodata" || name == ".section") {
      in_code_ = name == ".text" || rest.starts_with(".text");
      finish_variable();
    } else if (name == ".type") {
      (rest.ends_with("function") ? functions_ : objects_).emplace(trimmed(items[0]));
    } else if (name == ".size") {
      finish_variable();
    } else if (name == ".org") {
      place_next(bases_.variables + count_of(rest, UINT32_MAX));
    } else if (name == ".set" && items.size() == 2) {
      aliases_.emplace(trimmed(items[0]), trimmed(items[1]));
    } else if (name == ".file") {
      read_file_name(rest);
    } else if (name == ".macro" || name == ".rept" || name == ".irp" || name == ".include" || name.starts_with(".if")) {
      refuse(fmt::format("gpusim does not expand {}; assemble the file, and give its code object", name));
    } else if (in_code_) {
      read_code_directive(name, items);
    } else if (variable_) {
      read_data(name, rest, items);
    }
  }

  // A disassembled code object gives every address, since its code finds its data by their distance.
  void place_next(std::uint64_t address) {
    finish_variable();
    const bool goes_back = in_code_ ? !assembly_.code.empty() && address <= assembly_.code.back().address
                                    : !assembly_.variables.empty() &&
                                          address < assembly_.variables.back().address +
                                                        std::max<std::uint64_t>(assembly_.variables.back().bytes, 1);
    if (goes_back) refuse("addresses must rise");
    (in_code_ ? address_ : next_variable_) = address;
    gives_addresses_ = true;
    if (!location_) location_ = SourceLocation();
  }

  void read_file_name(std::string_view rest) {
    const std::string number(take_symbol(rest));
    if (const std::vector<std::string> parts = strings_in(rest); !number.empty() && !parts.empty()) {
      file_at_[number] = assembly_.files.size();
      assembly_.files.push_back(
          (parts.size() > 1 ? std::filesystem::path(parts[0]) / parts[1] : std::filesystem::path(parts[0]))
              .lexically_normal()
              .string());
    }
  }

  // A library's line yields to the user's line that it was inlined at. LLVM's comment ends in `@[ FILE:LINE:COLUMN ]`
  // for the outermost; without it, the user's latest line stays.
  void read_location(std::string_view rest, std::string_view comment) {
    const auto file = file_at_.find(std::string(take_symbol(rest)));
    if (file == file_at_.end()) return;
    const auto line = static_cast<std::uint32_t>(count_of(take_symbol(rest = trimmed(rest)), UINT32_MAX));
    if (line == 0) return;
    const bool is_library = is_library_file(assembly_.files[file->second]);
    if (!is_library && !own_line_) function_file_ = file->second;
    if (!is_library) own_line_ = {file->second, line};
    location_ = own_line_.value_or(SourceLocation{file->second, line});
    if (const std::size_t frame = comment.rfind("@[ "); is_library && own_line_ && frame != std::string_view::npos) {
      const std::vector<std::string> parts = split(std::string(comment.substr(frame)), ':');
      if (const auto caller = parts.size() < 3 ? std::nullopt : parse_integer(parts[parts.size() - 2]))
        location_ = {function_file_, static_cast<std::uint32_t>(*caller)};
    }
  }

  void read_code_directive(std::string_view name, const std::vector<std::string>& items) {
    if (name.starts_with(".p2align")) address_ = round_up(address_, std::uint64_t{1} << count_of(items[0], 16));
    if (name == ".fill") address_ += 4 * count_of(items[0], UINT16_MAX);
    // Code that is given as numbers is refused only if it is reached.
    if (name == ".long" || name == ".byte") add_instruction(fmt::format("{} {}", name, items[0]), "");
  }

  void read_data(std::string_view name, std::string_view rest, const std::vector<std::string>& items) {
    static const std::map<std::string_view, int> kSizes{{".byte", 1}, {".short", 2}, {".long", 4}, {".quad", 8}};
    if (const auto size = kSizes.find(name); size != kSizes.end()) {
      for (const std::string& item : items) add_element(trimmed(item), size->second);
    } else if (name == ".ascii" || name == ".asciz") {
      for (const std::string& text : strings_in(rest)) add_bytes(name == ".asciz" ? text + '\0' : text);
    } else if ((name == ".zero" || name == ".space") && items.size() == 1) {
      variable_->bytes += count_of(items[0], kBufferBase);
    } else if (name == ".zero" || name == ".space") {
      add_bytes(std::string(count_of(items[0], kMostInitialBytes), static_cast<char>(count_of(items[1], UINT8_MAX))));
    } else {
      refuse(fmt::format("gpusim does not read {} within a variable", name));
    }
    if (variable_->address + variable_->bytes >= kBufferBase) refuse("the variables are too large for any GPU");
  }

  void add_element(std::string_view text, int bytes) {
    const std::optional<WideInt> value = parse_integer(text);
    if (!value)
      assembly_.references.emplace(variable_.value().address,
                                   Reference{variable_.value().bytes, bytes, std::string(text)});
    std::string encoded;
    for (int byte = 0; byte < bytes; ++byte) encoded += static_cast<char>(value.value_or(0) >> 8 * byte);
    add_bytes(encoded);
  }

  void add_bytes(const std::string& bytes) {
    Variable& variable = variable_.value();
    initial_bytes_ += variable.bytes - variable.initial.size() + bytes.size();
    if (initial_bytes_ > kMostInitialBytes)
      refuse(fmt::format("the variables' initial values may take {} MiB", kMostInitialBytes >> 20));
    variable.initial.resize(variable.bytes);
    variable.initial.insert(variable.initial.end(), bytes.begin(), bytes.end());
    variable.bytes = variable.initial.size();
  }

  void begin_variable(const std::string& name) {
    finish_variable();
    const auto pinned = gives_addresses_ ? bases_.pinned.end() : bases_.pinned.find(name);
    variable_ = {.name = name, .address = pinned == bases_.pinned.end() ? next_variable_ : pinned->second};
    assembly_.symbols[name] = variable_->address;
  }

  // Each stands alone, so that an overrun is a fault.
  void finish_variable() {
    if (!variable_) return;
    if (variable_->address == next_variable_) next_variable_ += round_up(variable_->bytes + 1, kVariableAlignment);
    assembly_.variables.push_back(std::move(*variable_));
    variable_.reset();
  }

  std::string_view text_;
  const SymbolBases& bases_;
  Assembly assembly_;
  std::uint32_t line_number_ = 0;
  bool in_code_ = true, in_metadata_ = false, in_descriptor_ = false, gives_addresses_ = false;
  Descriptor* descriptor_ = nullptr;  // the latest
  std::optional<Variable> variable_;
  std::uint64_t address_ = bases_.functions, function_ = bases_.functions, next_variable_ = bases_.variables;
  std::uint64_t initial_bytes_ = 0;
  std::optional<SourceLocation> location_;
  std::optional<SourceLocation> own_line_;  // the function's latest outside a library
  std::uint32_t function_file_ = 0;
  std::map<std::string, std::uint32_t> file_at_;  // by the number in .file
  std::set<std::string> functions_, objects_, looked_up_;
  std::map<std::string, std::string> aliases_;
};

// The forms that LLVM writes: `symbol@kind+number`, and `(label-label)&number` or `>>32` for a long jump.
struct Expression {
  Expression(const Assembly& assembly, std::string_view text) {
    const auto address_of = [&](const std::string& name) {
      const auto found = assembly.symbols.find(name);
      if (found == assembly.symbols.end()) throw Unknown(fmt::format("'{}', which is not defined", name));
      return found->second;
    };
    const bool is_difference = skip(text, "(");
    const std::string name(take_symbol(text));
    const bool is_looked_up = skip(text, "@gotpcrel32");
    symbol = address_of(is_looked_up ? name + std::string(kAddressSlot) : name);
    is_relative = is_looked_up || skip(text, "@rel32");
    if (is_difference && skip(text, "-")) addend = -address_of(std::string(take_symbol(text)));
    skip(text, "@abs32");
    is_high = skip(text, "@hi") || skip(text, ")>>32");
    if (!is_high && !skip(text, "@lo")) skip(text, ")&4294967295");
    if (text.empty()) return;
    const std::optional<WideInt> number = skip(text, "+") || text[0] == '-' ? parse_integer(text) : std::nullopt;
    if (!number) throw Unknown(std::string(kThisForm));
    addend += static_cast<std::uint64_t>(*number);
  }

  std::uint64_t symbol = 0, addend = 0;
  bool is_relative = false, is_high = false;
};

const Variable* first_misplaced(const Assembly& assembly, const SymbolBases& bases) {
  const auto found = std::ranges::find_if(assembly.variables, [&](const Variable& variable) {
    const auto pinned = bases.pinned.find(variable.name);
    return pinned != bases.pinned.end() && pinned->second != variable.address;
  });
  return found == assembly.variables.end() ? nullptr : &*found;
}

// A reference to a symbol that is not defined stays zero, and a kernel that reaches its variable is refused.
void fill_references(Assembly& assembly) {
  for (Variable& variable : assembly.variables) {
    const auto [first, end] = assembly.references.equal_range(variable.address);
    for (auto entry = first; entry != end; ++entry) {
      const Reference& reference = entry->second;
      if (reference.offset + reference.bytes > variable.initial.size()) continue;
      try {
        const std::uint64_t value = assembly.evaluate(reference.expression, variable.address + reference.offset);
        for (int byte = 0; byte < reference.bytes; ++byte)
          variable.initial[reference.offset + byte] = value >> 8 * byte & 0xFF;
      } catch (const Unknown&) {
        continue;
      }
    }
  }
}

}  // namespace

std::uint32_t Descriptor::count(std::string_view field, std::uint32_t by_default) const {
  const auto found = fields.find(field);
  if (found == fields.end()) return by_default;
  const std::optional<WideInt> value = parse_integer(found->second);
  if (!value || *value < 0 || *value > INT32_MAX)
    throw InputError(fmt::format(".amdhsa_{} must be a count, not '{}'", field, found->second));
  return static_cast<std::uint32_t>(*value);
}

std::uint64_t Assembly::subject_of(std::string_view expression) const { return Expression(*this, expression).symbol; }

std::uint64_t Assembly::evaluate(std::string_view expression, std::uint64_t place) const {
  const Expression parts(*this, expression);
  const std::uint64_t value = parts.symbol + parts.addend - (parts.is_relative ? place : 0);
  return parts.is_high ? value >> 32 : value;
}

Assembly parse_assembly(std::string_view text, const std::string& file, const SymbolBases& bases) {
  Assembly assembly = AssemblyParser(text, file, bases).run();
  if (const Variable* variable = first_misplaced(assembly, bases)) {
    SymbolBases moved = bases;
    moved.variables += bases.pinned.at(variable->name) - variable->address;
    assembly = AssemblyParser(text, file, moved).run();
  }
  if (const Variable* variable = first_misplaced(assembly, bases)) {
    throw InputError(
        fmt::format("{}: this code object cannot have '{}' at {:#x}, where the launch has it; give its source", file,
                    variable->name, bases.pinned.at(variable->name)));
  }
  fill_references(assembly);
  return assembly;
}

}  // namespace gpusim::isa::amdgcn
