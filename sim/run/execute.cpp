#include "sim/run/execute.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gpusim::sim {
namespace {

std::vector<TouchedPage> merged(std::vector<TouchedPage> all) {
  std::ranges::sort(all, {}, &TouchedPage::number);
  std::vector<TouchedPage> pages;
  for (const TouchedPage& page : all) {
    if (pages.empty() || pages.back().number != page.number) pages.push_back(page);
    pages.back().lines |= page.lines;
  }
  return pages;
}

}  // namespace

ExecutedLaunch::ExecutedLaunch(const isa::Program& program, Context& context, const Launch& launch,
                               ExecutionOptions options, HostThreads threads, std::function<void(double)> progress)
    : context_(context) {
  constexpr std::uint64_t kMostCountedBlocks = 1 << 28;
  if (launch.grid.count() <= kMostCountedBlocks) block_instructions_.resize(launch.grid.count());
  options.undo_log = &undo_log_;
  Execution execution(program, context, launch, std::move(options));
  if (execution.uses_heap()) heap_before_ = context.heap();
  UntimedRun run = run_untimed(execution, {.threads = threads,
                                           .progress = std::move(progress),
                                           .keeps_footprint = true,
                                           .block_instructions = block_instructions_,
                                           .restore = [&] { undo_log_.restore(context_); }});
  undo_log_.stop();
  needed_one_thread_ = run.needed_one_thread;
  work_ = {std::reduce(run.executions.begin(), run.executions.end()), run.longest_wave, run.requests, run.bank_passes};
  pages_ = merged(std::move(run.pages));
  for (const TouchedPage& page : pages_) work_.lines += std::popcount(page.lines);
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
