#include "sim/driver/kernel.hpp"

#include <algorithm>
#include <utility>

#include "isa/support/rounding.hpp"
#include "sim/config/cluster_occupancy.hpp"
#include "sim/driver/refusal.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"

namespace gpusim::sim {

Kernel::Kernel(std::shared_ptr<Module> module, std::string symbol, const Arch& arch, Context& context)
    : module_(std::move(module)), symbol_(std::move(symbol)), arch_(arch), context_(context), first_(load({})) {}

LoadedBuild Kernel::load(std::optional<isa::Dim3> block) {
  LoadedBuild loaded{std::make_shared<Build>(module_->build(symbol_, block))};
  const isa::Program& program = loaded.build->compiled.program;
  loaded.own_usage = loaded.build->usage;
  loaded.bank = context_.load(program);
  for (const isa::Variable& variable : program.variables) {
    const PlacedVariable* own =
        variable.space == isa::Space::Constant ? module_->find_variable(variable.name) : nullptr;
    if (own != nullptr) {
      loaded.constants.push_back(
          {Context::address_of(loaded.bank, variable), own->address, std::min(variable.bytes, own->variable.bytes)});
    }
  }
  return loaded;
}

protocol::KernelInfo Kernel::info() const {
  const Build& build = first_build();
  const isa::Directives& directives = build.kernel().directives;
  const auto number = [](auto count) { return static_cast<std::int32_t>(count); };
  // The built-in allocator builds again for a block that does not fit.
  int threads = arch_.target.slots.threads_per_block;
  if (build.is_real())
    threads = isa::most_allowed(arch_.target, first_.own_usage, &isa::Usage::block_threads).value_or(0);
  if (directives.max_threads) threads = std::min(threads, number(*directives.max_threads));
  if (directives.required_block) threads = std::min(threads, number(directives.required_block->count()));
  std::uint64_t constant_bytes = 0;
  for (const LoadedBuild::ConstantCopy& constant : first_.constants) constant_bytes += constant.bytes;
  constexpr isa::Dim3 kNone{0, 0, 0};
  return {.registers = vectors_used(arch_.target.vector, first_.own_usage),
          .static_shared_bytes = first_.own_usage.shared_bytes,
          .local_bytes = number(build.compiled.summary.scratch_bytes),
          .constant_bytes = number(constant_bytes),
          .most_threads = threads,
          .binary_target = sm_number(arch_.machine_code).value_or(module_->target()),
          .ptx_target = module_->target(),
          .required_block = directives.required_block.value_or(kNone),
          .required_cluster = directives.required_cluster.value_or(kNone),
          .most_cluster_blocks = number(directives.max_cluster_blocks.value_or(0)),
          .needs_cluster = directives.needs_cluster,
          .has_thread_bound = directives.max_threads.has_value()};
}

std::optional<isa::Dim3> Kernel::cluster_of(const protocol::Shape& shape) const {
  return shape.cluster.count() != 0 ? shape.cluster : first_build().kernel().directives.required_cluster;
}

void Kernel::fit(LoadedBuild& loaded, const protocol::Shape& shape) const {
  constexpr std::uint64_t kBeyondAnyGpu = 1 << 28;
  const auto number = [&](std::uint64_t count) { return static_cast<int>(std::min(count, kBeyondAnyGpu)); };
  Build& build = *loaded.build;
  build.block_is_assumed = false;
  build.usage = loaded.own_usage;
  build.usage.block_threads = number(shape.block.count());
  build.usage.shared_bytes += number(shape.shared_bytes);
  if (const std::optional<isa::Dim3> cluster = cluster_of(shape))
    build.usage = in_clusters(arch_, build.usage, number(cluster->count()));
  build.occupancy = isa::occupancy(arch_.target, build.usage);
}

const LoadedBuild& Kernel::fitted_to(const protocol::Shape& shape) {
  const std::uint64_t threads = shape.block.count();
  if (threads == 0) throw Refusal(protocol::Status::InvalidValue);
  fit(first_, shape);
  const Build& first = first_build();
  const bool lacks_registers =
      first.occupancy.blocks_per_sm == 0 && first.occupancy.limiters == std::vector{isa::Resource::Vgprs};
  if (first.is_real() || !lacks_registers || std::cmp_greater(threads, info().most_threads)) return first_;
  auto found = for_large_blocks_.find(threads);
  if (found == for_large_blocks_.end()) found = for_large_blocks_.emplace(threads, load(shape.block)).first;
  fit(found->second, shape);
  return found->second;
}

Launch Kernel::prepare(const LoadedBuild& loaded, const protocol::Shape& shape, std::string_view arguments) const {
  for (const auto& [to, from, bytes] : loaded.constants) context_.copy_on_device(to, from, bytes);
  return {shape.grid,  shape.block,      shape.shared_bytes, lay_out_arguments(parameters(), arguments),
          loaded.bank, cluster_of(shape)};
}

std::vector<std::uint8_t> lay_out_arguments(std::span<const isa::Parameter> parameters, std::string_view arguments) {
  std::vector<std::uint8_t> bytes;
  for (const isa::Parameter& parameter : parameters) {
    if (arguments.size() < parameter.bytes) throw Refusal(protocol::Status::InvalidValue);
    bytes.resize(std::max<std::size_t>(bytes.size(), round_up<std::size_t>(parameter.offset + parameter.bytes, 4)));
    std::copy_n(arguments.begin(), parameter.bytes, bytes.begin() + parameter.offset);
    arguments.remove_prefix(parameter.bytes);
  }
  return bytes;
}

}  // namespace gpusim::sim
