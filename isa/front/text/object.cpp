#include "isa/front/text/object.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim::isa {
namespace {

// No line of the .isa form starts so.
constexpr std::string_view kMark = "%% ";

constexpr std::size_t kMostSections = 256;

struct Section {
  std::string title;
  std::uint32_t line = 0;
  std::string body;

  // Led by blank lines, so that messages name lines of the whole file.
  std::string text() const { return std::string(line, '\n') + body; }
};

class ObjectReader {
 public:
  ObjectReader(std::string_view text, const std::filesystem::path& file) : text_(text), file_(file) {
    std::istringstream lines{std::string(text)};
    std::uint32_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.starts_with(kMark))
        sections_.push_back({line.substr(kMark.size(), line.find_last_not_of(" \r") + 1 - kMark.size()), number, ""});
      if (sections_.size() > kMostSections)
        refuse(number, fmt::format("an object has at most {} sections", kMostSections));
      if (sections_.empty()) refuse(1, "this is not a gpusim object; make one with `gpusim compile -c`");
      if (!line.starts_with(kMark)) sections_.back().body += line + '\n';
    }
  }

  ParsedIsa read() {
    if (sections_.size() < 3 || sections_.back().title != "end") refuse(1, "the object is cut short; compile it again");
    const ObjectSettings settings = read_settings(sections_[0]);
    if (sections_[1].title != "virtual") refuse(sections_[1].line, "expected the section `%% virtual`");
    ParsedIsa parsed = parse_isa(sections_[1].text(), file_, {.is_generated = true});
    if (parsed.program.allocated) refuse(sections_[1].line, "this section must hold virtual code");
    apply_settings(parsed.program, settings);
    std::for_each(sections_.begin() + 2, sections_.end() - 1,
                  [&](const Section& section) { add_code(parsed.program, section); });
    return parsed;
  }

 private:
  [[noreturn]] void refuse(std::uint32_t line, std::string_view message) const {
    throw InputError(file_.string(), text_, {line, 1}, message);
  }

  ObjectSettings read_settings(const Section& header) const {
    ObjectSettings settings;
    std::istringstream words(header.title);
    const auto count = [&] {
      std::string word;
      words >> word;
      const auto value = parse_integer(word);
      if (!value || *value < 1 || *value > 4096)
        refuse(header.line, fmt::format("expected a count from 1 to 4096, not '{}'", word));
      return static_cast<std::uint32_t>(*value);
    };
    for (std::string word; words >> word;) {
      if (word == "object") {
        if (const std::uint32_t format = count(); format > kObjectFormat)
          refuse(header.line,
                 fmt::format("this object is in format {}, but this gpusim reads up to {}; install a newer one", format,
                             kObjectFormat));
      } else if (word == "max_regs") {
        settings.max_regs = count();
      } else if (word == "lto") {
        settings.is_lto = true;
      } else {
        refuse(header.line, fmt::format("expected object, lto or max_regs, not '{}'", word));
      }
    }
    return settings;
  }

  void add_code(Program& unit, const Section& section) const {
    Program code = parse_isa(section.text(), file_).program;
    const bool agrees = std::ranges::equal(code.functions, unit.functions, {}, &Function::name, &Function::name) &&
                        code.variables.size() == unit.variables.size();
    if (section.title != "code" || !code.allocated || !agrees)
      refuse(section.line, "expected `%% code`, with allocated code for the same functions and variables");
    for (std::size_t index = 0; index < code.functions.size(); ++index) {
      Function& function = code.functions[index];
      if (function.blocks.empty()) continue;
      for (Block& block : function.blocks) {
        for (Instruction& instruction : block.instructions)
          instruction.location.file = file_index(unit, code.files[instruction.location.file]);
      }
      unit.functions[index].linkage.code.push_back(
          {code.allocated->arch, std::move(function.blocks), function.resources});
    }
  }

  std::string_view text_;
  const std::filesystem::path& file_;
  std::vector<Section> sections_;
};

Program code_for(const Program& unit, const std::string& arch) {
  Program code = unit;
  code.allocated = {arch};
  for (Variable& variable : code.variables) {
    variable.initial.clear();
    variable.relocations.clear();
  }
  for (Function& function : code.functions) {
    const auto own = std::ranges::find(function.linkage.code, arch, &ObjectCode::arch);
    function.blocks = own == function.linkage.code.end() ? std::vector<Block>{} : own->blocks;
    if (!function.blocks.empty()) function.resources = own->resources;
  }
  return code;
}

}  // namespace

void apply_settings(Program& unit, const ObjectSettings& settings) {
  for (Function& function : unit.functions) {
    function.linkage.is_separate = !settings.is_lto;
    function.linkage.max_regs = settings.max_regs;
  }
}

std::string print_object(const Program& unit, const std::optional<LaunchSpec>& launch, const ObjectSettings& settings) {
  std::set<std::string> archs;
  for (const Function& function : unit.functions) {
    if (!function.unsupported.empty()) throw InputError(fmt::format("{}", fmt::join(function.unsupported, "\n")));
    for (const ObjectCode& code : function.linkage.code) archs.insert(code.arch);
  }
  std::string out = fmt::format("{}object {}{}", kMark, kObjectFormat, settings.is_lto ? " lto" : "");
  if (settings.max_regs) out += fmt::format(" max_regs {}", *settings.max_regs);
  out += fmt::format("\n{}virtual\n{}", kMark, print_isa(unit, launch));
  for (const std::string& arch : archs) out += fmt::format("{}code\n{}", kMark, print_isa(code_for(unit, arch)));
  return out + fmt::format("{}end\n", kMark);
}

ParsedIsa parse_object(std::string_view text, const std::filesystem::path& file) {
  return ObjectReader(text, file).read();
}

}  // namespace gpusim::isa
