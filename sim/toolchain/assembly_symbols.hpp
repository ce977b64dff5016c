// The symbols that LLVM sets in an AMDGCN assembly file, in which it writes counts that depend on callees.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gpusim::sim {

class AssemblySymbols {
 public:
  // Reads every `.set`. The text must outlive it.
  explicit AssemblySymbols(std::string_view text);

  // Sums of numbers, symbols, max() and totalnumvgprs(). Nothing if it has more than those, or an unknown symbol.
  std::optional<std::int64_t> evaluate(std::string_view expression, bool has_unified_file);

 private:
  std::optional<std::int64_t> sum(std::string_view& rest, int depth);
  std::optional<std::int64_t> term(std::string_view& rest, int depth);
  std::optional<std::int64_t> call(std::string_view name, std::string_view& rest, int depth);

  std::map<std::string_view, std::string_view> definitions_;
  std::map<std::string_view, std::optional<std::int64_t>> values_;
  bool has_unified_file_ = false;
};

}  // namespace gpusim::sim
