// The GPU of one of the program's processes, which answers its requests.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/driver/channel.hpp"
#include "sim/driver/kernel.hpp"
#include "sim/driver/program_memory.hpp"
#include "sim/driver/program_run.hpp"

namespace gpusim::sim {

class ProcessGpu {
 public:
  ProcessGpu(ProgramRun& run, int socket);

  int socket() const { return channel_.socket(); }
  // Reads one request, and answers it. Throws Disconnected.
  void serve();

 private:
  template <class Request>
  void serve_as(std::uint64_t payload_bytes);

  protocol::DeviceInfo answer(const protocol::Open& request);
  void answer(const protocol::Reset& request);
  void answer(const protocol::Complain& request);
  void answer(const protocol::ExplainRefusal& request);
  protocol::ModuleHandle answer(const protocol::AddModule& request);
  protocol::KernelInfo answer(const protocol::FindKernel& request);
  protocol::Range answer(const protocol::FindVariable& request);
  std::uint64_t answer(const protocol::Allocate& request) { return memory_.allocate(request); }
  void answer(const protocol::Free& request) { memory_.free(request.address); }
  protocol::MemoryInfo answer(const protocol::QueryMemory& request) { return memory_.query(request.address); }
  void answer(const protocol::Write& request) { memory_.write(request, payload_); }
  void answer(const protocol::Read& request) { reply_payload_ = memory_.read(request); }
  void answer(const protocol::Copy& request) { memory_.copy(request); }
  void answer(const protocol::Fill& request) { memory_.fill(request); }
  void answer(const protocol::SetHeap& request) { memory_.set_heap(request.bytes); }
  std::uint64_t answer(const protocol::AddTexture& request) { return memory_.add_texture(request); }
  void answer(const protocol::RemoveTexture& request);
  protocol::EncodeTensorMap::Reply answer(const protocol::EncodeTensorMap& request) const;
  protocol::Residency answer(const protocol::QueryOccupancy& request);
  protocol::Duration answer(const protocol::Launch& request);

  const std::shared_ptr<Module>& loaded(protocol::ModuleHandle handle);
  Kernel& kernel_of(protocol::KernelHandle handle);

  // It is loaded when it is first used. What failed once is not tried again.
  struct ModuleEntry {
    std::shared_ptr<const ModuleImage> image;
    std::shared_ptr<Module> module;
    bool has_failed = false;
    std::map<std::string, std::optional<protocol::KernelHandle>> kernels;
  };

  ProgramRun& run_;
  const Arch& arch_;
  Channel channel_;
  ProgramMemory memory_;
  std::shared_ptr<VariableSpace> variable_space_ = std::make_shared<VariableSpace>();
  std::vector<ModuleEntry> modules_;
  std::deque<Kernel> kernels_;
  // Of the request in hand.
  std::string payload_, reply_payload_, printed_;
};

}  // namespace gpusim::sim
