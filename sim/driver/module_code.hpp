// The code that a module holds for one GPU: the machine code that its driver would run, and its PTX.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/driver/launch_record.hpp"
#include "sim/toolchain/binaries.hpp"

namespace gpusim::sim {

// Everything here throws InputError.
class ModuleCode {
 public:
  ModuleCode(std::shared_ptr<const ModuleImage> image, const Arch& arch);

  const std::shared_ptr<const ModuleImage>& image() const { return image_; }
  bool has_machine_code() const { return !built_.empty(); }

  // A recording, or AMDGCN assembly. Without machine code for this GPU, ptxas makes it, as NVIDIA's driver would.
  const std::shared_ptr<const std::string>& recording();
  // One for each file; none for AMD.
  const std::vector<PtxUnit>& units() const { return units_; }

 private:
  DeviceCode extract() const;

  std::shared_ptr<const ModuleImage> image_;
  GpuForCode gpu_;
  std::string built_;  // a cubin or a code object
  std::shared_ptr<const std::string> recording_;
  std::vector<PtxUnit> units_;
};

}  // namespace gpusim::sim
