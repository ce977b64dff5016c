#include "isa/front/sass/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/support/error.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::uint64_t kCodeAlignment = 128;
constexpr std::uint64_t kVariableAlignment = 256;

}  // namespace

Layout::Layout(const Disassembly& module, const SymbolBases& bases)
    : module_(module), end_of_globals_(bases.variables) {
  std::uint64_t code_end = bases.functions;
  for (std::size_t index = 0; index < module.sections.size(); ++index) {
    const Section& section = module.sections[index];
    starts_.push_back(section.code.empty() ? 0 : code_end);
    if (!section.code.empty()) code_end += round_up(section.size, kCodeAlignment);
    if (section.name.starts_with(".nv.global")) place_variables(index, Space::Global, bases);
    if (section.name == ".nv.constant3") place_variables(index, Space::Constant, bases);
  }
  for (const auto& [name, symbol] : module.symbols) {
    if (!symbol.section) undefined_[name] = code_end += kCodeAlignment;
  }
  std::optional<std::size_t> filled;
  std::vector<std::uint8_t> bytes;
  for (const auto& [place, index] : variable_at_) {
    const auto [section, offset] = place;
    if (std::exchange(filled, section) != section) bytes = contents(module.sections[section]);
    const auto at = [&](std::uint64_t end) { return bytes.data() + std::min<std::uint64_t>(end, bytes.size()); };
    variables_[index].initial.assign(at(offset), at(offset + variables_[index].bytes));
  }
}

// Each global variable stands alone, so that an overrun is a fault.
void Layout::place_variables(std::size_t section, Space space, const SymbolBases& bases) {
  for (const auto& [name, symbol] : module_.symbols) {
    if (symbol.section != section || !symbol.is_object || variable_at_.contains({section, symbol.offset})) continue;
    const std::uint64_t bytes = evaluate_offsets(module_, symbol.size);
    if (bytes > module_.sections[section].size - symbol.offset || end_of_globals_ + bytes > kBufferBase)
      throw InputError(fmt::format("{}: '{}' does not fit in its section", module_.files[0], name));
    if (bytes == 0) continue;
    variable_at_[{section, symbol.offset}] = variables_.size();
    Variable& variable =
        variables_.emplace_back(Variable{.name = name, .space = space, .bytes = bytes, .address = symbol.offset});
    if (space != Space::Global) continue;
    const auto pinned = bases.pinned.find(name);
    variable.address = pinned != bases.pinned.end()
                           ? pinned->second
                           : std::exchange(end_of_globals_, end_of_globals_ + round_up(bytes, kVariableAlignment));
  }
}

std::uint64_t Layout::address_of(std::string_view name, bool is_generic) const {
  if (const auto found = undefined_.find(name); found != undefined_.end()) return found->second;
  const auto found = module_.symbols.find(name);
  if (found == module_.symbols.end()) throw InputError(fmt::format("{}: '{}' is not defined", module_.files[0], name));
  const Symbol& symbol = found->second;
  const std::size_t section = symbol.section.value_or(0);
  const auto variable = variable_at_.find({section, symbol.offset});
  if (variable == variable_at_.end()) return starts_[section] + symbol.offset;
  const Variable& placed = variables_[variable->second];
  return placed.address + (is_generic ? window_base(placed.space) : 0);
}

std::uint64_t Layout::evaluate(std::string_view expression) const {
  return sass::evaluate(module_, expression,
                        [&](std::string_view name, bool is_generic) { return address_of(name, is_generic); });
}

std::vector<std::uint8_t> Layout::contents(const Section& section) const {
  std::vector<std::uint8_t> bytes = section.bytes;
  for (const Reference& reference : section.references) {
    const std::uint64_t value = evaluate(reference.expression);
    for (int byte = 0; byte < reference.bytes; ++byte) bytes[reference.offset + byte] = value >> 8 * byte & 0xFF;
  }
  return bytes;
}

const Section* Layout::code_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(module_.sections, [&](const Section& section) {
    return !section.code.empty() && address - address_of(section) < section.size;
  });
  return found == module_.sections.end() ? nullptr : &*found;
}

std::optional<std::string> Layout::undefined_at(std::uint64_t address) const {
  const auto found = std::ranges::find(undefined_, address, [](const auto& entry) { return entry.second; });
  return found == undefined_.end() ? std::nullopt : std::optional(found->first);
}

}  // namespace gpusim::isa::sass
