// What the vendor's tools would build an input from, or have built already.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/front/sass/disassembly.hpp"
#include "isa/ir/address_space.hpp"
#include "sim/toolchain/amdgcn_module.hpp"
#include "sim/toolchain/assemble.hpp"
#include "sim/toolchain/compile_source.hpp"

namespace gpusim::sim {

struct VendorInput {
  std::vector<PtxUnit> units;
  std::optional<SourceToLink> source;  // of the unit, if there is just one
  // Where several sources are to be optimised together: the one unit that this gives, made when it is first asked for.
  std::shared_future<PtxUnit> optimised;
  bool is_hip_for_amd = false;  // then `source` is for AMD's compiler, and the units only for the built-in allocator
  std::string llvm_ir;          // for AMD's compiler
  std::string llvm_ir_file;
  // The recording of a cubin, or the AMDGCN assembly, that the user has. It is the build with no cap.
  std::shared_ptr<const std::string> built;
  std::string built_file;
  std::shared_ptr<const isa::sass::Disassembly> parsed;  // of `built`, where many kernels are taken from it
  isa::SymbolBases bases;                                // for every build
  bool has_only_machine_code = false;                    // so it has one budget
  std::optional<Diagnostic> lacks_virtual_code;          // why the built-in allocator cannot build it
  std::string obstacle;  // why those tools cannot build it, such as "k.isa is not PTX or CUDA"

  bool is_for_amd() const { return is_hip_for_amd || !llvm_ir.empty() || (built && is_amdgcn_assembly(*built)); }
};

}  // namespace gpusim::sim
