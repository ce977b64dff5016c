#include "sim/driver/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analyse/rates.hpp"
#include "sim/driver/capture.hpp"
#include "sim/driver/refusal.hpp"
#include "sim/run/execute.hpp"

namespace gpusim::sim {
namespace {

protocol::Status status_of(FaultKind kind) {
  using enum protocol::Status;
  constexpr std::array kStatuses{OtherFault, IllegalAddress, MisalignedAddress, Assertion, Endless};
  return kStatuses.at(static_cast<std::size_t>(kind));
}

class Launcher {
 public:
  Launcher(ProgramRun& run, ProgramMemory& memory, const LaunchCall& call)
      : run_(run),
        options_(run.options),
        arch_(*options_.arch),
        memory_(memory),
        call_(call),
        kernel_(call.kernel),
        loaded_(kernel_.fitted_to(call.shape)),
        build_(*loaded_.build),
        launch_(kernel_.prepare(loaded_, call.shape, call.arguments)) {}

  protocol::Duration run() {
    if (launch_.grid.count() == 0) throw Refusal(protocol::Status::InvalidValue);
    if (!can_launch(arch_, build_.usage)) {
      throw Refusal(protocol::Status::OutOfResources,
                    fmt::format("{} cannot launch on {}: {}", short_name(kernel_.symbol()), arch_.target.name,
                                why_no_launch(arch_, build_.usage)));
    }
    ++run_.launches;
    std::optional<Context> to_capture = memory_to_capture();
    try {
      execute();
    } catch (const KernelFault& fault) {
      run_.error(describe(fault));
      if (to_capture) capture(std::move(*to_capture));
      throw Refusal(status_of(fault.kind()));
    }
    const double microseconds = account();
    memory_.recent_lines().add(executed_.value().pages());
    if (to_capture) capture(std::move(*to_capture));
    const double places = static_cast<double>(arch_.sms) * build_.occupancy.blocks_per_sm;
    return {microseconds, std::min(1.0, static_cast<double>(launch_.grid.count()) / places)};
  }

 private:
  Progress progress_of(std::string_view verb) const {
    return [this, verb](double done) {
      call_.check_wanted();
      run_.listener.on_progress({verb, kernel_.symbol(), done, run_.launches});
    };
  }

  void execute() {
    ExecutionOptions execution = silent_options(arch_, options_.simulation.execution);
    execution.print = [&](std::string_view text) { call_.printed += text; };
    execution.on_stray_read = [&](const KernelFault& fault) {
      if (!std::exchange(kernel_.has_strayed, true))
        run_.note(fmt::format("{} reads just outside its memory, which a GPU lets pass; here it gets zeros: {}",
                              short_name(kernel_.symbol()), fault.what()));
    };
    executed_.emplace(build_.compiled.program, memory_.context(), launch_, std::move(execution),
                      HostThreads{kernel_.needs_one_thread ? 1 : options_.simulation.threads, call_.has_other_threads},
                      progress_of("running"));
    kernel_.needs_one_thread |= executed_->needed_one_thread();
  }

  std::string describe(const KernelFault& fault) const {
    const bool has_lines = build_.compiled.program.files.size() > 1 || fault.kind() == FaultKind::Assertion;
    const std::string_view flag = arch_.vocabulary == Vocabulary::Amd ? "-g" : "-lineinfo";
    return fmt::format("kernel fault in {}, the program's launch {}: {}{}", short_name(kernel_.symbol()), run_.launches,
                       fault.what(), has_lines ? "" : fmt::format("\n  Build with {} to see the source line.", flag));
  }

  double overhead() const { return static_cast<double>(arch_.dispatch.launch_overhead.count()) / arch_.clock_mhz; }

  ClassProfile& class_of(KernelProfile& profile, const LaunchWork& work) const {
    const auto distance = [&](const ClassProfile& one) { return distance_between(one.estimate.first(), work); };
    const auto nearest = std::ranges::min_element(profile.classes, {}, distance);
    if (nearest != profile.classes.end() && distance(*nearest) < 1) return *nearest;
    return profile.classes.emplace_back(
        ClassProfile{LaunchClass(work, overhead()), 0, launch_, loaded_.build, build_.usage, build_.occupancy});
  }

  double account() {
    const ExecutedLaunch& executed = executed_.value();
    const LaunchWork work{launch_.grid.count(),
                          static_cast<std::uint64_t>(arch_.sms),
                          build_.usage.block_threads,
                          build_.occupancy.waves_per_block,
                          build_.occupancy.blocks_per_sm,
                          launch_.cluster_size().count(),
                          executed.work(),
                          memory_.recent_lines().share_held(executed.pages())};
    KernelProfile& profile = run_.profile.of(kernel_.module()->digest(), kernel_.symbol());
    ClassProfile& alike = class_of(profile, work);
    const RunMode mode = options_.simulation.mode;
    double microseconds = overhead();
    if (mode == RunMode::Full || (mode != RunMode::Functional && alike.estimate.wants_timing())) {
      microseconds = time(alike);
      alike.estimate.add_timed(work, microseconds);
      ++profile.timed_launches;
      profile.thin_kept(alike);
    } else if (mode != RunMode::Functional) {
      microseconds = alike.estimate.add_estimated(work);
    }
    ++profile.launches;
    profile.microseconds += microseconds;
    alike.microseconds += microseconds;
    return microseconds;
  }

  SimulateOptions options_for_timing() const {
    // Every block has run, so a census need not find faults, and may be shorter.
    constexpr std::uint64_t kCensusLimit = 200'000'000;
    const ExecutedLaunch& executed = executed_.value();
    SimulateOptions simulation = options_.simulation;
    simulation.warm_lines = std::make_shared<const std::vector<LineId>>(memory_.recent_lines().lines());
    simulation.execution.on_stray_read = [](const KernelFault&) {};
    simulation.census_limit = kCensusLimit;
    if (!executed.block_instructions().empty())
      simulation.block_instructions = std::make_shared<const std::vector<float>>(executed.block_instructions());
    // Where even the first rounds may make too many requests for a census, timing every block would take hours.
    const std::uint64_t first_blocks = (kFewestCensusRounds + 1) * arch_.sms * build_.occupancy.blocks_per_sm;
    const double share = std::min(1.0, share_of(first_blocks, launch_.grid.count()));
    if (simulation.mode == RunMode::Auto && share * static_cast<double>(executed.work().requests) > kMostTracedLines)
      simulation.mode = RunMode::Sampled;
    return simulation;
  }

  // Timing runs on a snapshot, so that the program's values do not depend on which launches are timed.
  double time(ClassProfile& alike) {
    Context before = executed_.value().memory_before();
    SimulateOptions simulation = options_for_timing();
    if (options_.keeps_launches) keep(before.snapshot(), simulation, alike);
    simulation.progress = progress_of("timing");
    try {
      const Timing& timing = alike.timing.emplace(simulate(arch_, build_, before, launch_, simulation));
      return static_cast<double>(timing.cycles.count()) / timing.clock_mhz;
    } catch (const KernelFault& fault) {
      run_.error(
          fmt::format("{} ran, but faults in the order in which a GPU would run its waves, so its time counts "
                      "only the issue of its instructions: {}",
                      short_name(kernel_.symbol()), fault.what()));
      alike.kept.reset();
      return overhead() + static_cast<double>(executed_.value().work().instructions) /
                              (arch_.sms * arch_.target.simds) / arch_.clock_mhz;
    }
  }

  // Large allocations that the launch does not touch would only hold the program's old memory. Small ones stay, since
  // the footprint lacks tensor maps and printf's strings.
  void keep(Context before, const SimulateOptions& simulation, ClassProfile& alike) const {
    constexpr std::uint64_t kSmallBytes = 1 << 20;
    DeviceMemory& kept = before.memory();
    std::set<const Buffer*> of_textures;
    for (const auto& entry : kept.textures()) of_textures.insert(kept.find(entry.second.texels));
    for (const Buffer* buffer : kept.named_buffers()) {
      if (buffer->bytes() > kSmallBytes && !executed_.value().touches(*buffer) && !of_textures.contains(buffer))
        kept.free(buffer->address());
    }
    detach_from_host(memory_.context(), before);
    std::vector<std::uint32_t> sizes(kernel_.parameters().size());
    std::ranges::transform(kernel_.parameters(), sizes.begin(), &isa::Parameter::bytes);
    alike.kept = {kernel_.module(), launch_,           std::string(call_.arguments),
                  std::move(sizes), std::move(before), simulation};
  }

  std::optional<Context> memory_to_capture() {
    const std::optional<CaptureRequest>& wanted = options_.capture;
    if (!wanted || !is_kernel_named(kernel_.symbol(), wanted->kernel) || ++run_.launches_of_wanted != wanted->launch)
      return std::nullopt;
    Context before = memory_.context().snapshot();
    detach_from_host(memory_.context(), before);
    return before;
  }

  void capture(Context before) {
    const CaptureRequest& wanted = options_.capture.value();
    try {
      for (const std::string& note : write_capture(record_of(std::move(before)), wanted.folder)) run_.note(note);
      run_.captured = kernel_.symbol();
    } catch (const InputError& error) {
      run_.error(error.what());
    }
    if (wanted.stops) throw Refusal(protocol::Status::Stop);
  }

  LaunchRecord record_of(Context before) const {
    Module& module = *kernel_.module();
    LaunchRecord record{
        module.image(), module.input_for(kernel_.symbol(), launch_), {}, std::move(before), module.variables()};
    std::string_view rest = call_.arguments;
    for (const isa::Parameter& parameter : kernel_.parameters()) {
      record.arguments.emplace_back(rest.begin(), rest.begin() + parameter.bytes);
      rest.remove_prefix(parameter.bytes);
    }
    for (const Buffer* buffer : record.memory.memory().named_buffers()) {
      if (!executed_ || executed_->touches(*buffer)) record.touched.push_back(buffer->address());
    }
    return record;
  }

  ProgramRun& run_;
  const ProgramOptions& options_;
  const Arch& arch_;
  ProgramMemory& memory_;
  const LaunchCall& call_;
  Kernel& kernel_;
  const LoadedBuild& loaded_;
  const Build& build_;
  Launch launch_;
  std::optional<ExecutedLaunch> executed_;
};

}  // namespace

protocol::Duration launch_kernel(ProgramRun& run, ProgramMemory& memory, const LaunchCall& call) {
  return Launcher(run, memory, call).run();
}

}  // namespace gpusim::sim
