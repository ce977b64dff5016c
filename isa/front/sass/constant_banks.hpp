// The constant banks that a kernel reads: the driver's fields and the parameters (0), the compiler's tables (2 and 4),
// and the user's constants (3).
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/front/sass/attributes.hpp"
#include "isa/front/sass/layout.hpp"
#include "isa/front/vendor/steps.hpp"

namespace gpusim::isa::sass {

// Shared memory that the driver keeps for each block, from sm_80 on. On sm_90 it comes before the kernel's.
inline constexpr std::uint32_t kReservedShared = 1024;

// Where the code's own memory lies.
struct KernelMemory {
  std::uint32_t static_shared = 0;
  std::uint32_t stack_top = 0;
};

class ConstantBanks {
 public:
  // Both must outlive it.
  ConstantBanks(const Layout& layout, const std::string& kernel, const Attributes& attributes, KernelMemory memory);

  int sm() const { return layout_.module().sm; }
  // Where a function has a table of its own, its reads go there.
  void enter_function(const std::string& name) { function_ = name; }

  // A word or a pair at an address that is known. Throws Unknown.
  Operand read(Steps& steps, std::uint32_t bank, std::uint64_t offset, Width width);

  // Where a bank's address 0 lies, for a read whose address is in a register.
  struct Place {
    Space space;
    std::int32_t start;
  };
  Place place_of(std::uint32_t bank);

  // What the kernel's block occupies, with the driver's part.
  Operand all_shared_bytes(Steps& steps);
  bool uses_reserved_shared() const { return uses_reserved_shared_; }
  // Those of the module, and those that the reads so far have called for.
  const std::vector<Variable>& variables() const { return variables_; }
  bool is_driver_field(std::uint32_t bank, std::uint64_t offset) const {
    return bank == 0 && offset < parameter_start_;
  }

 private:
  Operand driver_field(Steps& steps, std::uint64_t offset);
  Operand reserved_shared_offset(Steps& steps);
  std::uint64_t grid_workspace();
  const Section& table_of(std::uint32_t bank) const;

  const Layout& layout_;
  std::string kernel_;
  std::string function_;
  KernelMemory memory_;
  std::uint32_t parameter_start_;
  std::uint32_t parameter_bytes_ = 0;
  std::uint64_t user_bytes_ = 0;
  std::vector<Variable> variables_;
  std::map<const Section*, std::vector<std::uint8_t>> tables_;
  bool uses_reserved_shared_ = false;
};

}  // namespace gpusim::isa::sass
