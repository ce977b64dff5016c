#include "sim/run/census.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>

#include "sim/run/block_dependence.hpp"
#include "sim/run/parallel.hpp"

namespace gpusim::sim {
namespace {

// A chunk is one thread's piece of work. After a batch of them, the threads meet and their records are joined.
constexpr double kChunkInstructions = 50'000;
constexpr std::size_t kChunksPerBatch = 64;
// Of code with atomics, which are kept until then, chunks and batches are this many times shorter.
constexpr std::size_t kShorterWithAtomics = 4;

struct Chunk {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  BlockRecords records;
  std::exception_ptr fault;
};

class CensusPass {
 public:
  CensusPass(const CensusSubject& subject, std::uint64_t blocks, unsigned threads, const BlockProgress& progress)
      : context_(subject.context.snapshot()),
        execution_(subject.program, context_, subject.launch, subject.options),
        code_(decode_for_timing(execution_.code(), subject.arch)),
        blocks_(blocks),
        keeps_memory_(subject.keeps_memory && blocks == subject.launch.grid.count()),
        progress_(progress) {
    if (blocks == subject.launch.grid.count()) context_.memory().use_huge_pages();
    census_.trace = AccessTrace(execution_.waves_per_block());
    // A block of a census never waits for a value from another.
    const auto sees_other_blocks = [](const TimedOp& op) { return op.sees_other_blocks; };
    if (threads > 1 && std::ranges::none_of(code_.ops, sees_other_blocks) && !copies_atomically(execution_.code())) {
      ExecutionOptions options = subject.options;
      options.is_shared = true;
      shared_.emplace(execution_, std::move(options));
    }
    while (recorders_.size() < (shared_ ? threads : 1))
      recorders_.emplace_back(subject.arch, shared_ ? *shared_ : execution_, code_, poll_);
  }

  // Gives nothing if it must start again, with the slots that it has added to `watched`.
  std::optional<Census> run(TouchedSlots& watched) && {
    while (census_.work.size() < blocks_ && census_.obstacle.empty()) {
      std::vector<Chunk> batch = next_batch();
      execute(batch, watched);
      bool is_private = true;
      for (const Chunk& chunk : batch) is_private &= add_touches(chunk.records.touches);
      const TouchedSlots& touched = sharing_.slots;
      // A block's plain accesses may have needed its own deferred ones.
      if (shared_ && (touched[Touch::Update] & (touched[Touch::Read] | touched[Touch::Write])).any())
        throw NeedsOneThread();
      TouchedSlots needed;
      needed[Touch::Read] = needed[Touch::Write] = needed[Touch::Update] =
          touched[Touch::Read] & (touched[Touch::Write] | touched[Touch::Update]);
      if (is_private && watched.add(needed)) return std::nullopt;
      if (!is_private) census_.obstacle = "blocks read what other blocks write";
      for (Chunk& chunk : batch) {
        if (census_.obstacle.empty()) join(chunk);
      }
    }
    if (keeps_memory_) census_.memory = std::make_shared<const Context>(context_.snapshot());
    return census_.obstacle.empty() ? std::move(census_) : Census{.obstacle = census_.obstacle};
  }

 private:
  // False if one of its blocks reads a word that an earlier one changed, or changes one that it read.
  bool add_touches(const TouchLog& log) {
    const auto only_one_reads = [](Touch own, Touch earlier) {
      return (own == Touch::Read) != (earlier == Touch::Read);
    };
    sharing_.slots.add(log.slots);
    bool clashes = false;
    for (std::size_t first = 0; const std::size_t end : log.block_ends) {
      const std::span<const TouchLog::Range> own(log.ranges.data() + first, end - first);
      first = end;
      clashes |= !own.empty() && sharing_.clashes(own, only_one_reads);
      sharing_.add(own);
    }
    return !clashes;
  }

  // The first block goes alone, and shows how long one is and which buffers it both reads and writes.
  std::vector<Chunk> next_batch() const {
    const std::uint64_t done = census_.work.size();
    if (done == 0) return {{0, 1}};
    const std::size_t shorter = communicates_across_blocks(execution_.code()) ? kShorterWithAtomics : 1;
    const auto size =
        1 + static_cast<std::uint64_t>(kChunkInstructions * static_cast<double>(done) / instructions_) / shorter;
    std::vector<Chunk> batch;
    for (std::uint64_t first = done; first < blocks_ && batch.size() < kChunksPerBatch / shorter; first += size)
      batch.push_back({first, std::min(first + size, blocks_)});
    return batch;
  }

  void execute(std::vector<Chunk>& batch, const TouchedSlots& watched) {
    std::atomic<std::size_t> next = 0;
    for_each_index(recorders_.size(), static_cast<unsigned>(recorders_.size()), [&](std::size_t thread) {
      for (std::size_t index = next++; index < batch.size(); index = next++) {
        if (!execute(recorders_[thread], batch[index], watched)) next = batch.size();
      }
    });
  }

  bool execute(BlockRecorder& recorder, Chunk& chunk, const TouchedSlots& watched) {
    for (std::uint64_t block = chunk.first; block < chunk.end && !chunk.fault; ++block) {
      try {
        recorder.record(block, watched, chunk.records);
      } catch (const KernelFault&) {
        chunk.fault = std::current_exception();
      } catch (const EndlessWave&) {
        chunk.fault = std::current_exception();
      }
      chunk.records.touches.end_block();
      ++executed_blocks_;
    }
    return !chunk.fault;
  }

  void join(Chunk& chunk) {
    if (chunk.fault && shared_) throw NeedsOneThread();
    if (chunk.fault) return take_fault(chunk.fault);
    BlockRecords& records = chunk.records;
    records.deferred.apply();
    census_.stores |= records.touches.slots[Touch::Write].any() || records.touches.slots[Touch::Update].any();
    for (const BlockWork& work : records.work) instructions_ += census_.work.emplace_back(work).instructions;
    census_.trace.append(records.trace);
    if (census_.trace.lines() > kMostTracedLines)
      census_.obstacle = "the launch makes too many requests to memory to keep";
  }

  void take_fault(const std::exception_ptr& fault) {
    try {
      std::rethrow_exception(fault);
    } catch (const EndlessWave&) {
      census_.obstacle = "a block runs for very long";
    } catch (const Deadlock& deadlock) {
      if (!deadlock.polling() || !loops_may_see_other_blocks(execution_.code())) throw;
      census_.obstacle = kBlocksMayWait;
    }
  }

  Context context_;
  Execution execution_;
  std::optional<Execution> shared_;
  TimedCode code_;
  std::uint64_t blocks_;
  bool keeps_memory_;
  const BlockProgress& progress_;
  std::mutex reporting_;
  std::atomic<std::uint64_t> executed_blocks_ = 0;
  std::function<void()> poll_ = [this] {
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (lock && progress_) progress_(executed_blocks_);
  };
  std::deque<BlockRecorder> recorders_;  // by thread
  SharingLog sharing_;
  Census census_;
  double instructions_ = 0;
};

}  // namespace

Census take_census(const CensusSubject& subject, std::uint64_t blocks, unsigned threads,
                   const BlockProgress& progress) {
  for (TouchedSlots watched;;) {
    try {
      if (std::optional<Census> census = CensusPass(subject, blocks, threads, progress).run(watched))
        return std::move(*census);
    } catch (const NeedsOneThread&) {
      threads = 1;
    }
  }
}

}  // namespace gpusim::sim
