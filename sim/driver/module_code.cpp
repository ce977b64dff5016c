#include "sim/driver/module_code.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "isa/support/files.hpp"
#include "sim/toolchain/code_objects.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/disassemble_amdgcn.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim {

ModuleCode::ModuleCode(std::shared_ptr<const ModuleImage> image, const Arch& arch)
    : image_(std::move(image)), gpu_(arch) {
  DeviceCode code = extract();
  if (!code.cubins.empty()) built_ = std::move(code.cubins.front());
  for (EmbeddedPtx& ptx : code.ptx)
    units_.push_back({image_->file, std::move(ptx.text), ptxas_flags({.words = {"-Xptxas=" + ptx.options}})});
}

// The vendors' tools read files, and their messages must name the user's own.
DeviceCode ModuleCode::extract() const {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "module.fatbin";
  write_file(file, image_->joined());
  try {
    if (std::vector<std::string> objects = extract_code_objects(file, gpu_.machine_code); !objects.empty())
      return {std::move(objects)};
    return extract_device_code(file, sm_number(gpu_.machine_code));
  } catch (const InputError& error) {
    throw InputError(boost::replace_all_copy(error.diagnostic().text, file.string(), image_->file.string()));
  }
}

const std::shared_ptr<const std::string>& ModuleCode::recording() {
  if (recording_) return recording_;
  const std::string name = image_->file.string();
  if (built_.empty() && units().empty()) throw InputError(name + " holds no code for this GPU");
  return recording_ = std::make_shared<const std::string>(built_.empty() ? assemble(units(), "", gpu_.machine_code, {})
                                                          : gpu_.is_amd  ? disassemble_code_object(built_, name)
                                                                         : disassemble(built_, name));
}

}  // namespace gpusim::sim
