// What production compilers say a kernel uses: `ptxas -v`, nvlink, `cuobjdump -res-usage`, clang's
// -Rpass-analysis=kernel-resource-usage, and the comments of an AMDGCN assembly file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target/occupancy.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

// Whether the VGPRs and AGPRs of an AMD processor, such as gfx90a, share one file.
bool has_unified_file(std::string_view processor);

// LLVM holds a kernel to a number of waves by claiming registers that it does not use.
struct RegisterPadding {
  int vectors = 0;  // all that it claims, AGPRs included
  int scalars = 0;
  int most_waves = 0;  // where a report gives only that
};
isa::Usage with_padding(const isa::Target& target, isa::Usage usage, const RegisterPadding& padding);

struct ReportedKernel {
  std::string name;
  std::string target;  // such as sm_90, if the report says
  int vgprs = 0;
  int agprs = 0;
  std::optional<int> sgprs;
  int shared_bytes = 0;
  int scratch_bytes = 0;
  int barriers = 0;
  bool omits_barriers = false;
  RegisterPadding padding;
  bool is_linked = false;  // the figures are the linker's, or of a finished cubin
  std::string problem;     // why its counts are not known
};

// Without the driver's part, which a linked kernel's figure includes from sm_90 on.
int own_shared_bytes(const ReportedKernel& kernel, const Arch& arch);

// Lines and fields of other kinds are skipped, so a whole build log will do. Both throw InputError if there is no
// kernel.
std::vector<ReportedKernel> parse_compiler_report(std::string_view text, std::string_view file);
std::vector<ReportedKernel> read_compiler_report(const std::filesystem::path& file);

// The line of a compiler's output that holds its first error; failing that, its first line.
std::string first_error(std::string_view output);

}  // namespace gpusim::sim
