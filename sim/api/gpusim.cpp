// Translates between the public types and the internal ones, which are free to change.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gpusim/gpusim.hpp>

#include "isa/front/text/text.hpp"
#include "isa/support/error.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/sweep.hpp"
#include "sim/config/load.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim {

struct Gpu::State {
  sim::Arch arch;
};

struct Kernel::State {
  sim::Input input;
  sim::Launch launch;
};

namespace {

template <class Public, class Internal>
constexpr bool same(Public a, Internal b) {
  return static_cast<Internal>(a) == b;
}
static_assert(same(Mode::Auto, sim::Mode::Auto) && same(Mode::Full, sim::Mode::Full) &&
              same(Mode::Sampled, sim::Mode::Sampled) && same(Mode::Functional, sim::Mode::Functional));
static_assert(same(Strategy::Vendor, isa::Strategy::Vendor) && same(Strategy::Best, isa::Strategy::Best) &&
              same(Strategy::LinearScan, isa::Strategy::LinearScan));

template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw Error(Error::Kind::Input, error.what());
  } catch (const KernelFault& fault) {
    throw Error(Error::Kind::Fault, fault.what());
  }
}

class Relay final : public sim::Observer {
 public:
  explicit Relay(gpusim::Observer& listener) : listener_(listener) {}

  void on_wave(const sim::WaveSpan& span) override {
    listener_.on_wave({span.place.sm, span.place.simd, span.place.block, span.place.wave, span.pc,
                       sim::kActivityNames[static_cast<std::size_t>(span.activity)], sim::cycle_number(span.from),
                       sim::cycle_number(span.until)});
  }
  void on_block(const sim::BlockSpan& span) override {
    listener_.on_block({span.sm, span.block, sim::cycle_number(span.from), sim::cycle_number(span.until)});
  }

 private:
  gpusim::Observer& listener_;
};

std::optional<isa::Dim3> dimensions(const std::vector<std::uint32_t>& sizes, std::string_view name) {
  if (sizes.empty()) return std::nullopt;
  return sim::parse_dimensions(fmt::to_string(fmt::join(sizes, ",")), name);
}

sim::InputOptions input_options(const KernelOptions& options) {
  return {.defines = options.defines,
          .include_folders = options.include_folders,
          .kernel = options.name,
          .grid = dimensions(options.grid, "grid"),
          .block = dimensions(options.block, "block"),
          .shared_bytes = options.shared_bytes,
          .arguments = options.arguments};
}

sim::BuildOptions build_options(const RunOptions& options) {
  if (options.max_regs == 0U) throw InputError("max_regs is at least 1; leave it empty for no budget");
  return {{.max_regs = options.max_regs, .strategy = static_cast<isa::Strategy>(options.strategy)}};
}

void describe_build(const sim::Build& build, Result& result) {
  const isa::AllocationSummary& summary = build.compiled.summary;
  result.max_regs = build.max_regs();
  result.vgprs = summary.vgprs;
  result.agprs = summary.agprs;
  result.sgprs = summary.sgprs;
  result.scratch_bytes = summary.scratch_bytes;
  result.spill_store_bytes = summary.spill_store_bytes;
  result.spill_load_bytes = summary.spill_load_bytes;
  result.blocks_per_sm = build.occupancy.blocks_per_sm;
  result.waves_per_sm = build.occupancy.waves_per_sm;
  for (const isa::Resource resource : build.occupancy.limiters) result.limiters.emplace_back(isa::name_of(resource));
  result.notes = build.compiled.notes;
  const isa::Program& program = build.compiled.program;
  for (const sim::CodeOrigin& origin : sim::code_origins(program)) {
    result.code.push_back({isa::print_instruction(program, program.functions[origin.function], *origin.instruction),
                           isa::describe(program, origin.instruction->location)});
  }
}

void describe_timing(const sim::Arch& arch, const sim::Timing& timing, Result& result) {
  result.mode = static_cast<Mode>(timing.mode);
  result.wave_instructions = timing.wave_instructions;
  if (!timing.mode_note.empty()) result.notes.push_back(timing.mode_note);
  if (result.mode == Mode::Functional) return;
  const sim::Rates rates = sim::rates_of(arch, timing);
  result.cycles = timing.cycles.count();
  result.time_us = rates.time_us;
  for (std::size_t i = 0; i < sim::kActivityNames.size(); ++i)
    result.stalls.emplace(sim::kActivityNames[i], rates.activity_shares[i]);
}

}  // namespace

Gpu::Gpu(std::string_view name, const std::vector<std::string>& overrides)
    : state_(
          with_public_errors([&] { return std::make_shared<const State>(State{sim::load_arch(name, overrides)}); })) {}

std::string Gpu::name() const { return state_->arch.target.name; }

Kernel::Kernel(const std::vector<std::filesystem::path>& files, const KernelOptions& options)
    : state_(with_public_errors([&] {
        if (files.empty()) throw InputError("a kernel needs a file: .isa, .ptx, .cu, .hip or a launch file");
        sim::Input input = sim::load_input(files, input_options(options));
        sim::Launch launch = sim::resolve_launch(input.program, input.launch);
        return std::make_shared<const State>(State{std::move(input), std::move(launch)});
      })) {}

std::string Kernel::name() const { return plain_name(state_->input.launch.kernel); }

std::vector<std::uint32_t> Kernel::budgets(const Gpu& gpu) const {
  return with_public_errors([&] { return sim::default_budgets(gpu.state_->arch, state_->input, {}); });
}

Result Kernel::run(const Gpu& gpu, const RunOptions& options) const {
  return with_public_errors([&] {
    const sim::Arch& arch = gpu.state_->arch;
    const sim::Build build = sim::build_kernel(arch, state_->input, build_options(options));
    Result result;
    describe_build(build, result);

    sim::SimulateOptions simulation{.mode = static_cast<sim::Mode>(options.mode),
                                    .threads = std::max(1U, options.threads)};
    for (const auto& [buffer, file] : options.dumps) simulation.dumps.push_back({buffer, file});
    simulation.device.print = [&](std::string_view text) { result.printed += text; };
    std::optional<Relay> relay;
    if (options.observer != nullptr) simulation.observer = &relay.emplace(*options.observer);
    describe_timing(arch, sim::simulate(arch, build, state_->launch, simulation), result);
    return result;
  });
}

}  // namespace gpusim
