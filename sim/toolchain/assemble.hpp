// From PTX or a cubin to a recording of its machine code, through ptxas, nvlink and nvdisasm, and through the cache.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {

struct PtxUnit {
  std::filesystem::path file;  // that it came from
  std::string text;
  std::vector<std::string> flags;  // the user's own, for ptxas
  std::string digest;              // of the file's text, if it is a PTX file
};

// How a build differs from the one that the user has today.
struct Cap {
  std::optional<std::uint32_t> registers;  // for --maxrregcount
  bool overrides_directives = true;
  std::optional<std::string> directives;  // in place of the kernel's own bounds
};

// ptxas cannot build the kernel within a cap, so no such build exists.
class BudgetTooSmall : public InputError {
 public:
  explicit BudgetTooSmall(Diagnostic refusal, std::uint32_t asked_for = 0)
      : InputError(std::move(refusal)), least(asked_for) {}

  std::uint32_t least;  // that ptxas asks for, or 0
};

// With no kernel named, all are built. Several units are compiled apart and linked. Without the tools, a recording in
// the folder `recorded` beside a PTX file serves, if it is of that text. Throws InputError.
std::string assemble(std::span<const PtxUnit> units, const std::string& kernel, const std::string& target,
                     const Cap& cap);

// `name` is for messages. Throws InputError.
std::string disassemble(std::string_view cubin, const std::string& name);

// Changes whenever the tools that would be used do.
std::string identity_of_assembler();

}  // namespace gpusim::sim
