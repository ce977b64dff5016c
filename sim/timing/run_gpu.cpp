// The event loop. What leaves an SM is a timestamped message, and no answer comes sooner than an L2 hit or the start of
// a new block. So each SM advances alone until an answer could matter; then the messages that no SM can precede any
// more are served in order of time. Idle time is skipped.
#include "sim/timing/run_gpu.hpp"

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "isa/support/rounding.hpp"
#include "sim/exec/faults.hpp"
#include "sim/timing/memory/chip_memory.hpp"
#include "sim/timing/sm.hpp"
#include "sim/timing/thread_team.hpp"

namespace gpusim::sim {
namespace {

// An SM that sends nothing still stops this far ahead of the others, so that progress is reported.
constexpr Cycles kLongestWindow{1 << 12};

class Gpu {
 public:
  Gpu(const Arch& arch, Device& device, const GpuPlan& plan)
      : plan_(plan),
        max_cycles_(device.options().max_cycles),
        block_count_(plan.blocks.empty() ? device.launch().grid.count() : plan.blocks.size()),
        code_(decode_for_timing(device.code(), arch)),
        priorities_(arch.issue),
        setup_{arch, code_, priorities_, places_needed(), plan.l1_bytes, plan.sharing, plan.observer},
        memory_(arch, plan.memory_share, result_.counters.memory),
        dispatch_time_(
            Ticks::of(std::max(arch.dispatch.block_interval, arch.dispatch.wave_interval * device.waves_per_block()) /
                      plan.memory_share)) {
    const unsigned threads = usable_threads(device, plan);
    DeviceOptions options = device.options();
    // Each thread watches only its own blocks, and must not let through what one thread would stop.
    options.max_instructions /= 2 * threads;
    for (unsigned i = 0; i < threads; ++i) {
      if (threads > 1) siblings_.emplace_back(device, options);
      workers_.emplace_back(setup_, threads > 1 ? siblings_.back() : device);
    }
    for (auto& logs : race_logs_) logs.resize(threads);
    frontiers_.resize(threads);
    for (std::uint32_t i = 0; i < std::min<std::uint64_t>(plan.sms, block_count_); ++i) {
      sms_.emplace_back(setup_, workers_[i % threads], i);
    }
  }

  GpuResult run() && {
    for (int place = 0; place < setup_.blocks_per_sm; ++place) {
      for (Sm& sm : sms_) dispatch(sm, place, kStart);
    }
    Crew crew(static_cast<unsigned>(workers_.size()));
    Instant settled = kStart;
    const Crew::Task advance_all = [&](unsigned member) { advance(member, settled + kLongestWindow); };
    while (settled < kNever) {
      crew.run(advance_all);
      std::swap(race_logs_[0], race_logs_[1]);
      settled = std::ranges::min(frontiers_);
      serve_requests(settled);
      replace_retired_blocks(settled);
      enforce_cycle_limit(settled);
      if (plan_.progress) plan_.progress(work_done());
    }
    for (unsigned member = 0; member < workers_.size(); ++member) check_for_races(member);
    if (finished_ < block_count_) throw InternalError("the timing model stopped with blocks unfinished");
    for (const Sm& sm : sms_) result_.counters.active_sm_cycles += sm.active_cycles();
    for (const SmWorker& worker : workers_) result_.counters.add(worker.counters);
    result_.cycles = since_start(end_);
    return std::move(result_);
  }

 private:
  struct Message {
    const Request* request;
    std::uint32_t sm;
  };

  int places_needed() const {
    return static_cast<int>(std::min<std::uint64_t>(plan_.blocks_per_sm, divide_up(block_count_, plan_.sms)));
  }

  std::uint64_t work_done() const {
    if (plan_.block_instructions == 0) return finished_;
    std::uint64_t executed = 0;
    for (const SmWorker& worker : workers_) executed += worker.executor.executed();
    return std::clamp(executed / plan_.block_instructions, finished_, started_);
  }

  // A block that has not retired by `settled` ends no sooner, so this stops exactly the runs that take longer.
  void enforce_cycle_limit(Instant settled) const {
    const bool goes_on = finished_ < block_count_ && settled < kNever;
    if (since_start(goes_on ? std::max(settled, end_) : end_) <= max_cycles_) return;
    const std::string message =
        fmt::format("the kernel has not ended after {} cycles; if it is meant to run so long, raise --max-cycles",
                    max_cycles_.count());
    for (const Sm& sm : sms_) {
      if (const Wave* wave = sm.unfinished_wave()) throw KernelFault(blame_next_instruction(*wave, message));
    }
    const isa::Program& program = workers_.front().device.program();
    throw KernelFault(error_at(program, program.functions[0].location, message).what());
  }

  void advance(unsigned member, Instant until) {
    RaceLog& log = race_logs_[0][member];
    if (workers_.size() > 1) {
      check_for_races(member);
      log.clear();
      workers_[member].executor.log_races_in(log);
    }
    Instant frontier = kNever;
    for (std::size_t i = member; i < sms_.size(); i += workers_.size()) {
      sms_[i].advance(until);
      frontier = std::min(frontier, sms_[i].frontier());
    }
    frontiers_[member] = frontier;
    log.seal();
  }

  // In the window before this one.
  void check_for_races(unsigned member) const {
    const std::vector<RaceLog>& logs = race_logs_[1];
    for (const RaceLog& other : logs) {
      if (&other != &logs[member] && logs[member].touches_writes_of(other)) throw RaceBetweenThreads();
    }
  }

  void dispatch(Sm& sm, std::uint32_t place, Instant at) {
    if (started_ == block_count_) return;
    const Instant start = dispatcher_.reserve(at, dispatch_time_);
    if (!plan_.blocks.empty()) result_.block_starts.push_back(start);
    sm.assign_block(place, plan_.blocks.empty() ? started_ : plan_.blocks[started_], start);
    ++started_;
  }

  // A counting sort, since the times span little more than one L2 hit. It keeps each SM's requests in their order.
  void gather_requests(Instant before) {
    arrivals_.clear();
    std::size_t senders = 0;
    Instant first = kNever;
    // Ties go to a different SM each time.
    std::size_t index = rotation_ = (rotation_ + 1) % sms_.size();
    for (std::size_t step = 0; step < sms_.size(); ++step, index = index + 1 == sms_.size() ? 0 : index + 1) {
      const SmMemory& sm = sms_[index].memory();
      RequestNumber number = sm.answered();
      for (; number < sm.sent() && sm.request(number).time < before; ++number) {
        arrivals_.push_back({&sm.request(number), static_cast<std::uint32_t>(index)});
      }
      if (number == sm.answered()) continue;
      ++senders;
      first = std::min(first, sm.request(sm.answered()).time);
    }
    if (senders <= 1) return messages_.swap(arrivals_);
    messages_.resize(arrivals_.size());
    starts_.assign((before - first).count() + 1, 0);
    for (const Message& message : arrivals_) ++starts_[(message.request->time - first).count() + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Message& message : arrivals_) messages_[starts_[(message.request->time - first).count()]++] = message;
  }

  void serve_requests(Instant before) {
    constexpr std::size_t kPrefetchDistance = 8;
    gather_requests(before);
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      const Message& ahead = messages_[std::min(i + kPrefetchDistance, messages_.size() - 1)];
      memory_.prefetch(*ahead.request, ahead.sm);
      const Instant answer = memory_.serve(*messages_[i].request, messages_[i].sm);
      sms_[messages_[i].sm].memory().answer_next(answer);
      end_ = std::max(end_, answer);
    }
  }

  void replace_retired_blocks(Instant before) {
    retired_.clear();
    for (Sm& sm : sms_) {
      std::erase_if(sm.retirements(), [&](const Retirement& retirement) {
        if (retirement.time < before) retired_.push_back(retirement);
        return retirement.time < before;
      });
    }
    std::ranges::sort(retired_, {}, [](const Retirement& one) { return std::tuple(one.time, one.sm, one.place); });
    for (const Retirement& retirement : retired_) {
      ++finished_;
      end_ = std::max(end_, retirement.time);
      dispatch(sms_[retirement.sm], retirement.place, retirement.time + setup_.arch.dispatch.block_latency);
    }
  }

  const GpuPlan& plan_;
  Cycles max_cycles_;
  std::uint64_t block_count_;
  TimedCode code_;
  Priorities priorities_;
  SmSetup setup_;
  std::deque<Device> siblings_;
  std::deque<SmWorker> workers_;
  // For each worker: of this window, and of the one before.
  std::array<std::vector<RaceLog>, 2> race_logs_;
  std::vector<Instant> frontiers_;
  GpuResult result_;
  ChipMemory memory_;
  std::deque<Sm> sms_;

  Port dispatcher_;
  Ticks dispatch_time_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  Instant end_ = kStart;

  // Kept between windows for their capacity.
  std::vector<Message> arrivals_;
  std::vector<Message> messages_;
  std::vector<std::uint32_t> starts_;

  std::vector<Retirement> retired_;
  std::size_t rotation_ = 0;
};

}  // namespace

unsigned usable_threads(const Device& device, const GpuPlan& plan) {
  constexpr std::uint64_t kFewestSmsEach = 8;
  const bool communicates = std::ranges::any_of(
      device.code().origins, [](const CodeOrigin& origin) { return communicates_across_blocks(*origin.instruction); });
  if (communicates || plan.observer != nullptr || !plan.blocks.empty()) return 1;
  const std::uint64_t busy_sms = std::min<std::uint64_t>(plan.sms, device.launch().grid.count());
  return static_cast<unsigned>(std::clamp<std::uint64_t>(busy_sms / kFewestSmsEach, 1, std::max(plan.threads, 1U)));
}

GpuResult run_gpu(const Arch& arch, Device& device, const GpuPlan& plan) { return Gpu(arch, device, plan).run(); }

}  // namespace gpusim::sim
