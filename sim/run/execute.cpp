#include "sim/run/execute.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "sim/exec/functional.hpp"
#include "sim/run/block_dependence.hpp"
#include "sim/run/parallel.hpp"

namespace gpusim::sim {
namespace {

// A thread takes about so many wave instructions at a time. With less than that left, none is started.
constexpr std::uint64_t kPieceInstructions = 10'000;
// Footprints are compared after batches that grow so, which finds most races early and costs little.
constexpr std::uint64_t kBatchGrowth = 16;

// Ends a thread's work when another's has failed.
struct Abandoned : std::exception {};

std::vector<TouchedPage> merged(std::vector<TouchedPage> all) {
  std::ranges::sort(all, {}, &TouchedPage::number);
  std::vector<TouchedPage> pages;
  for (const TouchedPage& page : all) {
    if (pages.empty() || pages.back().number != page.number) pages.push_back(page);
    pages.back().lines |= page.lines;
  }
  return pages;
}

struct BlockWorker {
  BlockWorker(const Execution& launch, const ExecutionOptions& options, const BlockProgress& poll,
              std::span<float> block_instructions)
      : execution(launch, options), run(execution, poll, &footprint, block_instructions) {
    run.expect_no_waits();
  }

  Execution execution;
  Footprint footprint{true};
  FunctionalRun run;
};

// Throws NeedsOneThread or KernelFault.
class SharedBlocks {
 public:
  SharedBlocks(const Execution& execution, HostThreads threads, const std::function<void(double)>& progress,
               std::span<float> block_instructions)
      : execution_(execution),
        options_(execution.options()),
        threads_(threads.count),
        progress_(progress),
        block_instructions_(block_instructions),
        total_(execution.launch().grid.count()) {
    options_.is_shared = true;
    options_.host_sees_writes = threads.program_runs_on;
  }

  // The first cluster goes alone, and shows how long one is and which buffers are written.
  const std::deque<BlockWorker>& run() {
    const std::uint64_t cluster = execution_.launch().cluster_size().count();
    BlockWorker& first = add_worker();
    first.run.run(0, next_ = cluster);
    piece_ = cluster * (1 + kPieceInstructions / std::max<std::uint64_t>(first.run.executed(), 1));
    while (workers_.size() < std::min<std::uint64_t>(threads_, divide_up(total_ - cluster, piece_)))
      add_worker().footprint.learn_written_buffers(first.footprint);
    for (std::uint64_t batch = kBatchGrowth * piece_ * workers_.size(); next_ < total_; batch *= kBatchGrowth)
      run_batch(std::min(total_, next_ + batch));
    return workers_;
  }

 private:
  BlockWorker& add_worker() { return workers_.emplace_back(execution_, options_, poll_, block_instructions_); }

  void run_batch(std::uint64_t end) {
    for_each_index(workers_.size(), threads_, [&](std::size_t thread) { work(workers_[thread].run, end); });
    next_ = end;
    for_each_index(workers_.size(), end < total_ ? threads_ : 1, [&](std::size_t thread) {
      for (const BlockWorker& other : workers_) {
        if (&other != &workers_[thread] && workers_[thread].footprint.touches_writes_of(other.footprint))
          throw NeedsOneThread();
      }
    });
  }

  void work(FunctionalRun& run, std::uint64_t end) {
    try {
      for (std::uint64_t first = 0; !has_failed_ && (first = next_.fetch_add(piece_)) < end;)
        run.run(first, std::min(first + piece_, end));
    } catch (const Abandoned&) {
      return;
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  }

  const Execution& execution_;
  ExecutionOptions options_;
  unsigned threads_;
  const std::function<void(double)>& progress_;
  std::span<float> block_instructions_;
  std::uint64_t total_;
  std::uint64_t piece_ = 1;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex reporting_;
  BlockProgress poll_ = [this](std::uint64_t block) {
    if (has_failed_) throw Abandoned();
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (lock && progress_) progress_(static_cast<double>(block) / static_cast<double>(total_));
  };
  std::deque<BlockWorker> workers_;
};

}  // namespace

ExecutedLaunch::ExecutedLaunch(const isa::Program& program, Context& context, const Launch& launch,
                               ExecutionOptions options, HostThreads threads, std::function<void(double)> progress)
    : context_(context), progress_(std::move(progress)) {
  constexpr std::uint64_t kMostCountedBlocks = 1 << 28;
  if (launch.grid.count() <= kMostCountedBlocks) block_instructions_.resize(launch.grid.count());
  options.undo_log = &undo_log_;
  Execution execution(program, context, launch, std::move(options));
  if (execution.uses_heap()) heap_before_ = context.heap();
  const bool may_share = threads.count > 1 && launch.grid.count() > 2 * launch.cluster_size().count() &&
                         !blocks_may_wait_for_each_other(execution.code());
  if (!may_share || !run_on_threads(execution, threads)) run_on_one_thread(execution);
  undo_log_.stop();
  pages_ = merged(std::move(pages_));
  for (const TouchedPage& page : pages_) work_.lines += std::popcount(page.lines);
}

// A fault may come of a race, and which is found first is a matter of chance, so one thread has the last word.
bool ExecutedLaunch::run_on_threads(Execution& execution, HostThreads threads) {
  try {
    SharedBlocks blocks(execution, threads, progress_, block_instructions_);
    for (const BlockWorker& worker : blocks.run()) take(worker.run, worker.footprint);
    return true;
  } catch (const NeedsOneThread&) {
    needed_one_thread_ = true;
  } catch (const KernelFault&) {
    needed_one_thread_ = true;
  }
  undo_log_.restore(context_);
  return false;
}

void ExecutedLaunch::run_on_one_thread(Execution& execution) {
  const std::uint64_t total = execution.launch().grid.count();
  Footprint footprint(false);
  const auto report = [&](std::uint64_t block) {
    if (progress_) progress_(static_cast<double>(block) / static_cast<double>(total));
  };
  FunctionalRun run(execution, report, &footprint, block_instructions_);
  if (!blocks_may_wait_for_each_other(execution.code())) run.expect_no_waits();
  run.run(0, total);
  take(run, footprint);
}

void ExecutedLaunch::take(const FunctionalRun& run, const Footprint& footprint) {
  work_.instructions += run.executed();
  work_.longest_wave = std::max(work_.longest_wave, run.longest_wave());
  work_.requests += footprint.requests();
  work_.bank_passes += footprint.bank_passes();
  footprint.append_pages(pages_);
}

bool ExecutedLaunch::touches(const Buffer& buffer) const {
  const auto page = std::ranges::lower_bound(pages_, buffer.address() >> TouchedPage::kShift, {}, &TouchedPage::number);
  return page != pages_.end() && page->number << TouchedPage::kShift < buffer.address() + buffer.bytes();
}

Context ExecutedLaunch::memory_before() const {
  Context before = context_.snapshot();
  undo_log_.restore(before);
  if (heap_before_) before.restore_heap(heap_before_->address(), heap_before_->taken());
  return before;
}

}  // namespace gpusim::sim
