// What the vendor's tools would build an input from, or have built already.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/toolchain/assemble.hpp"
#include "sim/toolchain/compile_source.hpp"

namespace gpusim::sim {

struct VendorInput {
  std::vector<PtxUnit> units;
  std::optional<SourceToLink> source;  // of the unit, if there is just one
  // Where several sources are to be optimised together: the one unit that this gives, made when it is first asked for.
  std::shared_future<PtxUnit> optimised;
  // The recording of a cubin that the user has. It is the build with no cap.
  std::shared_ptr<const std::string> built;
  std::string built_file;
  bool has_only_machine_code = false;
  std::string obstacle;  // why those tools cannot build it, such as "k.isa is not PTX or CUDA"
};

}  // namespace gpusim::sim
