// The event loop. What leaves an SM is a timestamped message, and no answer comes sooner than an L2 hit or the start of
// a new block. So each SM advances alone until an answer could matter; then the messages that no SM can precede any
// more are served in order of time. Idle time is skipped.
#include "sim/core/gpu.hpp"

#include <deque>
#include <numeric>

#include "sim/core/sm.hpp"
#include "sim/memory/chip_memory.hpp"

namespace gpusim::sim {
namespace {

// An SM that sends nothing still stops this far ahead of the others, so that progress is reported.
constexpr Cycle kLongestWindow = 1 << 12;

class Gpu {
 public:
  Gpu(const Arch& arch, Device& device, const GpuPlan& plan)
      : plan_(plan),
        block_count_(plan.blocks.empty() ? device.launch().grid.count() : plan.blocks.size()),
        code_(decode_for_timing(device.code(), arch)),
        priorities_(arch.issue),
        setup_{arch, code_, priorities_, places_needed(), plan.l1_bytes, plan.sharing, plan.observer},
        worker_(setup_, device),
        memory_(arch, plan.memory_share, result_.counters.memory),
        dispatch_time_(
            Ticks::of(std::max(arch.dispatch.block_interval, arch.dispatch.wave_interval * device.waves_per_block()) /
                      plan.memory_share)) {
    for (std::uint32_t i = 0; i < std::min<std::uint64_t>(plan.sms, block_count_); ++i) {
      sms_.emplace_back(setup_, worker_, i);
    }
  }

  GpuResult run() && {
    for (int place = 0; place < setup_.blocks_per_sm; ++place) {
      for (Sm& sm : sms_) dispatch(sm, place, 0);
    }
    for (Cycle settled = 0; settled < kNever;) {
      const Cycle until = settled + kLongestWindow;
      settled = kNever;
      for (Sm& sm : sms_) {
        sm.advance(until);
        settled = std::min(settled, sm.frontier());
      }
      serve_requests(settled);
      replace_retired_blocks(settled);
      if (plan_.progress) plan_.progress(finished_);
    }
    if (finished_ < block_count_) throw InternalError("the timing model stopped with blocks unfinished");
    for (const Sm& sm : sms_) result_.counters.active_sm_cycles += sm.active_cycles();
    result_.counters.add(worker_.counters);
    return std::move(result_);
  }

 private:
  struct Message {
    const Request* request;
    std::uint32_t sm;
  };

  int places_needed() const {
    return static_cast<int>(std::min<std::uint64_t>(plan_.blocks_per_sm, (block_count_ + plan_.sms - 1) / plan_.sms));
  }

  void dispatch(Sm& sm, std::uint32_t place, Cycle at) {
    if (started_ == block_count_) return;
    const Cycle start = dispatcher_.reserve(at, dispatch_time_);
    if (!plan_.blocks.empty()) result_.block_starts.push_back(start);
    sm.start_block(place, plan_.blocks.empty() ? started_ : plan_.blocks[started_], start);
    ++started_;
  }

  // A counting sort, since the times span little more than one L2 hit. It keeps each SM's requests in their order.
  void gather_requests(Cycle before) {
    arrivals_.clear();
    senders_.clear();
    Cycle first = kNever;
    // Ties go to a different SM each time.
    std::size_t index = rotation_ = (rotation_ + 1) % sms_.size();
    for (std::size_t step = 0; step < sms_.size(); ++step, index = index + 1 == sms_.size() ? 0 : index + 1) {
      const SmMemory& sm = sms_[index].memory();
      RequestNumber number = sm.answered();
      for (; number < sm.sent() && sm.request(number).time < before; ++number) {
        arrivals_.push_back({&sm.request(number), static_cast<std::uint32_t>(index)});
      }
      if (number == sm.answered()) continue;
      senders_.push_back(&sms_[index]);
      first = std::min(first, sm.request(sm.answered()).time);
    }
    if (senders_.size() <= 1) return messages_.swap(arrivals_);
    messages_.resize(arrivals_.size());
    starts_.assign(before - first + 1, 0);
    for (const Message& message : arrivals_) ++starts_[message.request->time - first + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Message& message : arrivals_) messages_[starts_[message.request->time - first]++] = message;
  }

  void serve_requests(Cycle before) {
    constexpr std::size_t kPrefetchDistance = 8;
    gather_requests(before);
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      const Message& ahead = messages_[std::min(i + kPrefetchDistance, messages_.size() - 1)];
      memory_.prefetch(*ahead.request, ahead.sm);
      const Cycle answer = memory_.serve(*messages_[i].request, messages_[i].sm);
      sms_[messages_[i].sm].memory().answer_next(answer);
      result_.cycles = std::max(result_.cycles, answer);
    }
    for (Sm* sm : senders_) sm->collect_answers();
  }

  void replace_retired_blocks(Cycle before) {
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
      result_.cycles = std::max(result_.cycles, retirement.time);
      dispatch(sms_[retirement.sm], retirement.place, retirement.time + setup_.arch.dispatch.block_latency);
    }
  }

  const GpuPlan& plan_;
  std::uint64_t block_count_;
  TimedCode code_;
  Priorities priorities_;
  SmSetup setup_;
  SmWorker worker_;
  GpuResult result_;
  ChipMemory memory_;
  std::deque<Sm> sms_;

  Port dispatcher_;
  Ticks dispatch_time_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;

  // Kept between windows for their capacity.
  std::vector<Message> arrivals_;
  std::vector<Message> messages_;
  std::vector<std::uint32_t> starts_;
  std::vector<Sm*> senders_;
  std::vector<Retirement> retired_;
  std::size_t rotation_ = 0;
};

}  // namespace

GpuResult run_gpu(const Arch& arch, Device& device, const GpuPlan& plan) { return Gpu(arch, device, plan).run(); }

}  // namespace gpusim::sim
