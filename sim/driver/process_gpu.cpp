#include "sim/driver/process_gpu.hpp"

#include <fmt/format.h>

#include <cstring>
#include <type_traits>

#include "isa/support/symbol_names.hpp"
#include "sim/config/cluster_occupancy.hpp"
#include "sim/device/tensor_map.hpp"
#include "sim/driver/device_info.hpp"
#include "sim/driver/launcher.hpp"
#include "sim/driver/refusal.hpp"

namespace gpusim::sim {
namespace {

std::vector<std::string> sized_parts(std::string_view payload) {
  std::vector<std::string> parts;
  for (std::uint64_t size = 0; payload.size() >= sizeof size; payload.remove_prefix(parts.back().size())) {
    std::memcpy(&size, payload.data(), sizeof size);
    payload.remove_prefix(sizeof size);
    parts.emplace_back(payload.substr(0, size));
  }
  return parts;
}

// The GPU takes the first carve-out from the preferred size on that holds a block.
int blocks_with_carve_out(const Arch& arch, const Build& build, int percent) {
  isa::Target target = arch.target;
  for (const int bytes : arch.l1.carve_outs) {
    if (bytes * std::int64_t{100} < arch.target.shared.bytes * std::int64_t{percent}) continue;
    target.shared.bytes = std::min(bytes, arch.target.shared.bytes);
    if (const int blocks = isa::occupancy(target, build.usage).blocks_per_sm; blocks != 0) return blocks;
  }
  return build.occupancy.blocks_per_sm;
}

}  // namespace

ProcessGpu::ProcessGpu(ProgramRun& run, int socket)
    : run_(run), arch_(*run.options.arch), channel_(socket), memory_(arch_) {}

void ProcessGpu::serve() {
  const auto header = channel_.receive<protocol::RequestHeader>();
  switch (header.call) {
    case protocol::Call::Open: return serve_as<protocol::Open>(header.payload_bytes);
    case protocol::Call::Reset: return serve_as<protocol::Reset>(header.payload_bytes);
    case protocol::Call::Complain: return serve_as<protocol::Complain>(header.payload_bytes);
    case protocol::Call::ExplainRefusal: return serve_as<protocol::ExplainRefusal>(header.payload_bytes);
    case protocol::Call::AddModule: return serve_as<protocol::AddModule>(header.payload_bytes);
    case protocol::Call::FindKernel: return serve_as<protocol::FindKernel>(header.payload_bytes);
    case protocol::Call::FindVariable: return serve_as<protocol::FindVariable>(header.payload_bytes);
    case protocol::Call::Allocate: return serve_as<protocol::Allocate>(header.payload_bytes);
    case protocol::Call::Free: return serve_as<protocol::Free>(header.payload_bytes);
    case protocol::Call::QueryMemory: return serve_as<protocol::QueryMemory>(header.payload_bytes);
    case protocol::Call::Write: return serve_as<protocol::Write>(header.payload_bytes);
    case protocol::Call::Read: return serve_as<protocol::Read>(header.payload_bytes);
    case protocol::Call::Copy: return serve_as<protocol::Copy>(header.payload_bytes);
    case protocol::Call::Fill: return serve_as<protocol::Fill>(header.payload_bytes);
    case protocol::Call::SetHeap: return serve_as<protocol::SetHeap>(header.payload_bytes);
    case protocol::Call::AddTexture: return serve_as<protocol::AddTexture>(header.payload_bytes);
    case protocol::Call::RemoveTexture: return serve_as<protocol::RemoveTexture>(header.payload_bytes);
    case protocol::Call::EncodeTensorMap: return serve_as<protocol::EncodeTensorMap>(header.payload_bytes);
    case protocol::Call::QueryOccupancy: return serve_as<protocol::QueryOccupancy>(header.payload_bytes);
    case protocol::Call::Launch: return serve_as<protocol::Launch>(header.payload_bytes);
  }
  throw Disconnected();
}

template <class Request>
void ProcessGpu::serve_as(std::uint64_t payload_bytes) {
  const auto request = channel_.receive<Request>();
  payload_.resize(payload_bytes);
  channel_.receive(payload_.data(), payload_.size());
  reply_payload_.clear();
  printed_.clear();
  typename Request::Reply reply{};
  protocol::Status status = protocol::Status::Ok;
  try {
    if constexpr (std::is_void_v<decltype(answer(request))>) {
      answer(request);
    } else {
      reply = answer(request);
    }
  } catch (const Refusal& refusal) {
    status = refusal.status();
    if (*refusal.what() != '\0') run_.error(refusal.what());
  } catch (const InputError& error) {
    status = protocol::Status::NotSupported;
    run_.error(error.what());
  }
  const protocol::ReplyHeader header{status, reply_payload_.size(), printed_.size()};
  channel_.send({bytes_in(header), bytes_in(reply), reply_payload_, printed_},
                Request::kCall == protocol::Call::Open ? std::optional(memory_.shared_file()) : std::nullopt);
}

protocol::DeviceInfo ProcessGpu::answer(const protocol::Open& request) {
  ++run_.processes;
  if (request.version != protocol::kVersion)
    throw InputError("the stand-in runtime is of another version than this gpusim; install both again");
  if (const bool is_hip = request.vendor == protocol::Vendor::Amd; is_hip != (arch_.vocabulary == Vocabulary::Amd)) {
    throw Refusal(protocol::Status::NoCode,
                  fmt::format("a {} program does not run on {}; give --arch one of {}'s GPUs", is_hip ? "HIP" : "CUDA",
                              arch_.target.name, is_hip ? "AMD" : "NVIDIA"));
  }
  return device_info(arch_);
}

void ProcessGpu::answer(const protocol::Reset&) {
  memory_.reset();
  for (const ModuleEntry& entry : modules_) {
    if (entry.module) entry.module->reset_variables(memory_.context());
  }
}

void ProcessGpu::answer(const protocol::Complain&) { run_.error(payload_); }

void ProcessGpu::answer(const protocol::ExplainRefusal& request) {
  run_.note(fmt::format("a launch of {} did not run, nor would it on the GPU: {}",
                        short_name(kernel_of(request.kernel).symbol()), payload_));
}

protocol::ModuleHandle ProcessGpu::answer(const protocol::AddModule&) {
  const std::vector<std::string> parts = sized_parts(payload_);
  if (parts.size() < 2) throw Refusal(protocol::Status::InvalidValue);
  modules_.push_back(
      {std::make_shared<const ModuleImage>(ModuleImage{parts[0], parts[1], {parts.begin() + 2, parts.end()}})});
  return static_cast<protocol::ModuleHandle>(modules_.size() - 1);
}

const std::shared_ptr<Module>& ProcessGpu::loaded(protocol::ModuleHandle handle) {
  if (static_cast<std::size_t>(handle) >= modules_.size()) throw Refusal(protocol::Status::InvalidValue);
  ModuleEntry& entry = modules_[static_cast<std::size_t>(handle)];
  if (entry.module) return entry.module;
  if (std::exchange(entry.has_failed, true)) throw Refusal(protocol::Status::NoCode);
  run_.listener.on_progress({"reading", entry.image->file.filename().string(), 0, run_.launches});
  try {
    return entry.module = std::make_shared<Module>(entry.image, run_.options.arch, run_.options.build, variable_space_,
                                                   memory_.context());
  } catch (const InputError& error) {
    throw Refusal(protocol::Status::NoCode, error.what());
  }
}

protocol::KernelInfo ProcessGpu::answer(const protocol::FindKernel& request) {
  const std::shared_ptr<Module>& module = loaded(request.module);
  if (!module->has_kernel(payload_)) throw Refusal(protocol::Status::NotFound);
  const auto [entry, is_new] = modules_[static_cast<std::size_t>(request.module)].kernels.try_emplace(payload_);
  std::optional<protocol::KernelHandle>& handle = entry->second;
  if (is_new) {
    run_.listener.on_progress({"building", payload_, 0, run_.launches});
    const Kernel& kernel = kernels_.emplace_back(module, payload_, arch_, memory_.context());
    handle = static_cast<protocol::KernelHandle>(kernels_.size() - 1);
    if (module->is_debug_build()) {
      run_.note(
          fmt::format("{} was built with -G, so its times and advice are not those of an optimised build; "
                      "-lineinfo gives source lines without that",
                      module->image()->file.filename().string()));
    }
    for (const std::string& note : kernel.first_build().compiled.notes)
      run_.note(fmt::format("{}: {}", short_name(payload_), note));
  }
  if (!handle) throw Refusal(protocol::Status::NotSupported);
  const Kernel& kernel = kernel_of(*handle);
  for (const isa::Parameter& parameter : kernel.parameters())
    reply_payload_ += bytes_in(protocol::Parameter{parameter.offset, parameter.bytes});
  protocol::KernelInfo info = kernel.info();
  info.kernel = *handle;
  return info;
}

protocol::Range ProcessGpu::answer(const protocol::FindVariable& request) {
  const PlacedVariable* placed = loaded(request.module)->find_variable(payload_);
  if (placed == nullptr) throw Refusal(protocol::Status::NotFound);
  if (request.is_shared_with_host) memory_.share_variable(placed->address);
  return {placed->address, placed->variable.bytes};
}

void ProcessGpu::answer(const protocol::RemoveTexture& request) {
  if (!memory_.context().memory().remove_texture(request.handle)) throw Refusal(protocol::Status::InvalidValue);
}

protocol::EncodeTensorMap::Reply ProcessGpu::answer(const protocol::EncodeTensorMap&) const {
  TensorMap map;
  if (payload_.size() != sizeof map) throw Refusal(protocol::Status::InvalidValue);
  std::memcpy(&map, payload_.data(), sizeof map);
  if (const std::optional<std::string> why = check_tensor_map(map)) {
    run_.note("the driver refuses a tensor map: " + *why);
    throw Refusal(protocol::Status::InvalidValue);
  }
  return encode_tensor_map(map);
}

Kernel& ProcessGpu::kernel_of(protocol::KernelHandle handle) {
  if (static_cast<std::size_t>(handle) >= kernels_.size()) throw Refusal(protocol::Status::InvalidValue);
  return kernels_[static_cast<std::size_t>(handle)];
}

protocol::Residency ProcessGpu::answer(const protocol::QueryOccupancy& request) {
  const Build& build = *kernel_of(request.kernel).fitted_to(request.shape).build;
  const int blocks = blocks_with_carve_out(arch_, build, request.carve_out_percent);
  const int cluster = build.usage.cluster_blocks;
  return {blocks, cluster == 0 ? blocks * arch_.sms : cluster_occupancy(arch_, cluster, blocks).resident_clusters};
}

protocol::Duration ProcessGpu::answer(const protocol::Launch& request) {
  return launch_kernel(run_, memory_,
                       {kernel_of(request.kernel), request.shape, payload_, request.has_other_threads, printed_,
                        [&] { channel_.require_open(); }});
}

}  // namespace gpusim::sim
