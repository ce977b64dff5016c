// Translates between the public types and the internal ones, which are free to change.

#include <gpusim/gpusim.hpp>
#include <mutex>

#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "sim/analyse/recommendation.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/analyse/split_points.hpp"
#include "sim/analyse/sweep.hpp"
#include "sim/api/policies.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/dimensions.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim {

struct Gpu::State {
  sim::Arch arch;
};

struct Kernel::State {
  std::vector<std::filesystem::path> files;
  sim::InputOptions options;
  std::shared_ptr<const sim::Workload> for_any_gpu;
  bool depends_on_gpu = false;
  mutable std::mutex loading;
  mutable std::map<sim::GpuForCode, std::shared_ptr<const sim::Workload>> by_gpu;

  std::shared_ptr<const sim::Workload> workload_for(const sim::Arch& arch) const {
    if (!depends_on_gpu) return for_any_gpu;
    const std::scoped_lock lock(loading);
    std::shared_ptr<const sim::Workload>& workload = by_gpu[sim::GpuForCode(arch)];
    sim::InputOptions own = options;
    own.gpu.emplace(arch);
    if (!workload) workload = sim::make_workload(sim::load_input(files, own));
    return workload;
  }
};

namespace {

template <class Public, class Internal>
constexpr bool same(Public a, Internal b) {
  return static_cast<Internal>(a) == b;
}
static_assert(same(Mode::Auto, sim::RunMode::Auto) && same(Mode::Full, sim::RunMode::Full) &&
              same(Mode::Sampled, sim::RunMode::Sampled) && same(Mode::Functional, sim::RunMode::Functional));
static_assert(same(Compiler::Auto, sim::Compiler::Auto) && same(Compiler::Real, sim::Compiler::Real) &&
              same(Compiler::BuiltIn, sim::Compiler::BuiltIn));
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
  } catch (const sim::SchedulerError& error) {
    throw Error(Error::Kind::Input, error.what());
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
  return sim::make_dimensions(sizes, name);
}

sim::InputOptions input_options(const KernelOptions& options) {
  return {.defines = options.defines,
          .include_folders = options.include_folders,
          .kernel = options.name,
          .grid = dimensions(options.grid, "grid"),
          .block = dimensions(options.block, "block"),
          .cluster = dimensions(options.cluster, "cluster"),
          .shared_bytes = options.shared_bytes,
          .arguments = sim::parse_arguments(options.arguments),
          .flags = options.flags};
}

// `Gpu` and `Kernel` are the states behind the public classes, which the request keeps alive.
template <class Gpu, class Kernel>
sim::RunRequest request_for(const std::shared_ptr<Gpu>& gpu, const std::shared_ptr<Kernel>& kernel,
                            const RunOptions& options) {
  if (options.max_regs == 0U) throw InputError("max_regs is at least 1; leave it empty for no budget");
  sim::RunRequest request{{gpu, &gpu->arch},
                          kernel->workload_for(gpu->arch),
                          {{.max_regs = options.max_regs, .strategy = static_cast<isa::Strategy>(options.strategy)}},
                          {.mode = static_cast<sim::RunMode>(options.mode), .threads = std::max(1U, options.threads)}};
  request.build.compile.role_regs = options.role_regs;
  if (options.compiler) request.build.compiler = static_cast<sim::Compiler>(*options.compiler);
  if (options.strategy != Strategy::Vendor) request.build.obstacle = "a strategy is for the built-in allocator";
  if (options.spill_policy != nullptr) {
    request.build.obstacle = "a spill policy is for the built-in allocator";
    request.build.compile.spill_policy = api::adapt_spill_policy(*options.spill_policy);
    request.build.compile.check = true;
  }
  if (options.scheduler) request.simulation.scheduler = api::adapt_scheduler(options.scheduler);
  for (const auto& [buffer, file] : options.dumps) request.simulation.dumps.push_back({buffer, file});
  return request;
}

std::vector<Instruction> listing_of(const isa::Program& program) {
  std::vector<Instruction> code;
  for (const sim::CodeOrigin& origin : sim::code_origins(program)) {
    code.push_back({isa::print_instruction(program, program.functions[origin.function], *origin.instruction),
                    isa::describe(program, origin.instruction->location)});
  }
  return code;
}

RegisterFile public_counts(const sim::RegisterCounters& counters) {
  const auto accesses = [](const sim::RegisterAccesses& own) {
    return RegisterAccesses{own.reads, own.writes, own.reuse_hits};
  };
  RegisterFile file{.vgprs = accesses(counters.total(isa::Bank::Vector)),
                    .agprs = accesses(counters.total(isa::Bank::Accumulator)),
                    .sgprs = accesses(counters.total(isa::Bank::Scalar)),
                    .predicates = accesses(counters.total(isa::Bank::Predicate)),
                    .convergence = accesses(counters.total(isa::Bank::Convergence))};
  for (const sim::RegisterAccesses& bank : counters.banks) file.banks.push_back(accesses(bank));
  return file;
}

Result public_result(const sim::Arch& arch, const sim::Result& run) {
  constexpr std::string_view kStalls = "timing.stalls.";
  const sim::Record record = flattened(sim::result_record(arch, run));
  Result result{.mode = static_cast<Mode>(run.timing.mode), .code = listing_of(run.build.compiled.program)};
  for (const auto& [key, value] : record.fields()) {
    const std::optional<double> number = as_number(&value);
    if (!number) continue;
    result.numbers.emplace(key, *number);
    if (key.starts_with(kStalls)) result.stalls.emplace(key.substr(kStalls.size()), *number);
  }
  // A functional run's record lacks the times.
  const auto take = [&]<class Field>(std::string_view key, Field& field) {
    using Stored = std::conditional_t<std::is_integral_v<Field>, std::int64_t, Field>;
    if (const sim::Record::Value* value = record.find(key)) field = static_cast<Field>(std::get<Stored>(*value));
  };
  take("max_regs", result.max_regs);
  take("notes", result.notes);
  take("compiler.name", result.compiler);
  take("compiler.version", result.compiler_version);
  take("compiler.flags", result.compiler_flags);
  take("allocation.vgprs", result.vgprs);
  take("allocation.agprs", result.agprs);
  take("allocation.sgprs", result.sgprs);
  take("allocation.scratch_bytes", result.scratch_bytes);
  take("allocation.spill_store_bytes", result.spill_store_bytes);
  take("allocation.spill_load_bytes", result.spill_load_bytes);
  take("occupancy.blocks_per_sm", result.blocks_per_sm);
  take("occupancy.waves_per_sm", result.waves_per_sm);
  take("occupancy.limiters", result.limiters);
  take("timing.wave_instructions", result.wave_instructions);
  take("timing.cycles", result.cycles);
  take("timing.time_us", result.time_us);
  result.register_file = public_counts(run.timing.counters.registers);
  if (!run.timing.mode_note.empty()) result.notes.push_back(run.timing.mode_note);
  return result;
}

Sweep public_sweep(const sim::Arch& arch, const sim::Sweep& swept) {
  const sim::Recommendation recommended = sim::recommend(arch, swept);
  Sweep sweep{.needs_change = recommended.action != sim::Action::Keep, .cap = recommended.cap};
  for (std::size_t point = 0; point < swept.points.size(); ++point) {
    if (!swept.points[point].result) continue;
    if (point == swept.best) sweep.fastest = sweep.results.size();
    if (point == recommended.point) sweep.recommended = sweep.results.size();
    sweep.results.push_back(public_result(arch, swept.result(point)));
    sweep.results.back().role_regs = swept.points[point].options().role_regs;
  }
  return sweep;
}

}  // namespace

Gpu::Gpu(std::string_view name, const std::vector<std::string>& overrides)
    : state_(
          with_public_errors([&] { return std::make_shared<const State>(State{sim::load_arch(name, overrides)}); })) {}

std::string Gpu::name() const { return state_->arch.target.name; }

Kernel::Kernel(const std::vector<std::filesystem::path>& files, const KernelOptions& options)
    : state_(with_public_errors([&] {
        if (files.empty()) throw InputError("a kernel needs a file: .isa, .ptx, .cu, .hip or a launch file");
        auto state = std::make_shared<State>();
        state->files = files;
        state->options = input_options(options);
        sim::Sources sources = sim::read_sources(files, state->options);
        state->depends_on_gpu = !sources.source_files.empty() || !sources.vendor.built_file.empty();
        state->for_any_gpu = sim::make_workload(sim::link_sources(std::move(sources), state->options));
        return state;
      })) {}

std::string Kernel::name() const { return plain_name(state_->for_any_gpu->input.launch.kernel); }

std::vector<std::uint32_t> Kernel::budgets(const Gpu& gpu) const {
  return with_public_errors(
      [&] { return sim::default_budgets(gpu.state_->arch, state_->workload_for(gpu.state_->arch)->input, {}); });
}

Result Kernel::run(const Gpu& gpu, const RunOptions& options) const {
  return with_public_errors([&] {
    sim::RunRequest request = request_for(gpu.state_, state_, options);
    std::string printed;
    request.simulation.execution.print = [&](std::string_view text) { printed += text; };
    std::optional<Relay> relay;
    if (options.observer != nullptr) request.simulation.observer = &relay.emplace(*options.observer);
    Result result = public_result(*request.arch, sim::run(request));
    result.printed = std::move(printed);
    result.role_regs = options.role_regs;
    return result;
  });
}

Sweep Kernel::sweep(const Gpu& gpu, const RunOptions& options) const {
  return with_public_errors([&] {
    if (options.mode == Mode::Functional) throw InputError("a sweep compares times; Mode::Functional has none");
    if (options.max_regs || !options.dumps.empty() || options.observer != nullptr)
      throw InputError("a sweep takes no max_regs, dumps or observer; give them to run");
    const sim::RunRequest uncapped = request_for(gpu.state_, state_, options);
    std::vector<sim::SweepPoint> points{{uncapped}};
    for (const std::uint32_t budget : sim::default_budgets(*uncapped.arch, uncapped.workload->input, uncapped.build))
      points.emplace_back(sim::SweepPoint{uncapped}).request.build.compile.max_regs = budget;
    return public_sweep(*uncapped.arch,
                        sim::sweep(sim::with_role_splits(std::move(points)), uncapped.simulation.threads));
  });
}

}  // namespace gpusim
