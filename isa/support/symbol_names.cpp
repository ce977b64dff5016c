#include "isa/support/symbol_names.hpp"

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>
#include <memory>

namespace gpusim {
namespace {

// Drops a bracketed group at the end.
std::string_view without_last_group(std::string_view name, char open, char close) {
  if (!name.ends_with(close)) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    depth += name[i] == close ? 1 : name[i] == open ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

std::string without_static_prefix(const std::string& symbol) {
  if (!symbol.starts_with(kStaticPrefix)) return symbol;
  std::uint32_t length = 0;
  const std::from_chars_result read = std::from_chars(&symbol[kStaticPrefix.size()], &symbol[symbol.size()], length);
  const std::size_t start = read.ptr - symbol.data() + std::size_t{length} + 2;
  return read.ec == std::errc() && start < symbol.size() ? symbol.substr(start) : symbol;
}

// nvcc also puts what is private to a file into a namespace that is named after the file.
std::string_view without_file_scope(std::string_view name) {
  const std::size_t end = name.find("::");
  return name.starts_with("_INTERNAL_") && end != std::string_view::npos ? name.substr(end + 2) : name;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  std::string own = without_static_prefix(symbol);
  if (!own.starts_with("_Z")) return own;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(own.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  if (!text) return own;
  // A template's name includes its return type, which for a kernel is always this.
  const std::string_view name = text.get();
  return std::string(without_file_scope(name.starts_with("void ") ? name.substr(5) : name));
}

std::string plain_name(const std::string& symbol) {
  return std::string(without_last_group(demangled(symbol), '(', ')'));
}

std::string short_name(const std::string& symbol) {
  constexpr std::size_t kLongest = 100;
  std::string name = plain_name(symbol);
  if (name.size() <= kLongest) return name;
  if (name.ends_with('>')) return std::string(without_template_arguments(name)) + "<...>";
  if (!name.starts_with("_Z")) return name;
  // The demangler gives up on a symbol as long as CUTLASS's. It starts with names, each behind its length.
  std::string scoped;
  std::string_view rest = std::string_view(name).substr(name.starts_with("_ZN") ? 3 : 2);
  for (std::size_t length = 0;; rest.remove_prefix(length)) {
    const std::from_chars_result read = std::from_chars(rest.data(), rest.data() + rest.size(), length);
    rest.remove_prefix(read.ptr - rest.data());
    if (read.ec != std::errc() || length > rest.size()) break;
    scoped.append(scoped.empty() ? "" : "::").append(rest.substr(0, length));
  }
  return !scoped.empty() && rest.starts_with('I') ? scoped + "<...>" : name;
}

std::vector<std::string> parameter_types(const std::string& symbol) {
  const std::string name = demangled(symbol);
  std::vector<std::string> types;
  int depth = 0;
  for (const char c : std::string_view(name).substr(without_last_group(name, '(', ')').size())) {
    depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
    if (types.empty() || (depth == 1 && c == ',')) {
      types.emplace_back();
    } else if (depth > 0 && !(c == ' ' && types.back().empty())) {
      types.back() += c;
    }
  }
  return types;
}

std::string_view without_template_arguments(std::string_view name) { return without_last_group(name, '<', '>'); }

}  // namespace gpusim
