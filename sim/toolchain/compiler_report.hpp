// What production compilers say a kernel uses: `ptxas -v`, clang's -Rpass-analysis=kernel-resource-usage, and the
// comments of an AMDGCN assembly file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

struct ReportedKernel {
  std::string name;
  std::string target;  // such as sm_90, if the report says
  int vgprs = 0;
  int agprs = 0;
  std::optional<int> sgprs;
  int shared_bytes = 0;
  int scratch_bytes = 0;
};

// Lines and fields of other kinds are skipped, so a whole build log will do. Both throw InputError if there is no
// kernel.
std::vector<ReportedKernel> parse_compiler_report(std::string_view text, std::string_view file);
std::vector<ReportedKernel> read_compiler_report(const std::filesystem::path& file);

// The line of a compiler's output that holds its first error; failing that, its first line.
std::string first_error(std::string_view output);

}  // namespace gpusim::sim
