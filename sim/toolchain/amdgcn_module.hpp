// AMDGCN assembly with its metadata read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/front/amdgcn/import.hpp"
#include "sim/toolchain/compiler_report.hpp"

namespace gpusim::sim {

struct AmdgcnModule {
  // Throws InputError.
  AmdgcnModule(std::string_view text, const std::string& file, const isa::SymbolBases& bases = {});

  // Such as 22.1.8, or empty.
  std::string compiler_version() const;

  isa::amdgcn::Assembly assembly;
  std::vector<isa::amdgcn::KernelMetadata> kernels;
};

bool is_amdgcn_assembly(std::string_view text);

// What the compiler says that the kernel uses: from its comments in `text`, or without those from the metadata.
ReportedKernel reported_usage(const AmdgcnModule& module, const isa::amdgcn::KernelMetadata& kernel,
                              std::string_view text, const isa::Target& target);

}  // namespace gpusim::sim
