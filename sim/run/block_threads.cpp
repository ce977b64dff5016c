#include "sim/run/block_threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "sim/exec/functional.hpp"
#include "sim/run/block_dependence.hpp"
#include "sim/run/parallel.hpp"
#include "sim/run/sharing_log.hpp"
#include "sim/timing/thread_team.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {
namespace {

// A thread takes about so many wave instructions at a time, or fewer toward the end. Long pieces keep the threads on
// pages of their own; short ones keep what they defer small.
constexpr std::uint64_t kLongPiece = 500'000;
constexpr std::uint64_t kShortPiece = 10'000;
constexpr std::size_t kMostLoggedRanges = 1 << 19;  // 8 MiB of them

// Ends a thread's work when another's has failed.
struct Abandoned : std::exception {};
// Slots that were not logged word by word have turned out to need it.
struct WatchesTooLittle : std::exception {};

// Consecutive blocks. Its turn comes when all earlier pieces have had theirs. What it does before then is checked
// against what they touched, and its updates wait.
struct Piece {
  std::uint64_t number = 0;
  TouchLog touches;
  DeferredAccesses deferred;
  bool has_turn = false;
};

class Worker final : public AccessListener {
 public:
  Worker(Execution& execution, const UntimedOptions& options, const BlockProgress& progress, bool logs_touches)
      : keeps_footprint_(options.keeps_footprint),
        run_(execution, progress, keeps_footprint_ || logs_touches ? this : nullptr, options.block_instructions) {
    if (!blocks_may_wait_for_each_other(execution.code())) run_.expect_no_waits();
  }

  FunctionalRun& run() { return run_; }
  // On several threads, this comes before each run. `empty_log` is called when the log has grown large.
  void log_in(TouchLog& touches, const TouchedSlots& watched, std::function<void()> empty_log) {
    touches_ = &touches;
    watched_ = &watched;
    empty_log_ = std::move(empty_log);
  }

  Interest on_global(const Op& op, const MemoryAccess& access, bool is_first_wave) override {
    if (keeps_footprint_) footprint_.record(access);
    if (is_first_wave && op.operation.opcode == isa::Opcode::Atomic) on_shared(op, access);
    if (touches_ == nullptr) return Interest::Kept;
    const Touch touch = touch_of(op);
    touches_->record(access, touch, *watched_);
    if (touches_->ranges.size() > kMostLoggedRanges) empty_log_();
    // An unwatched slot need be noted only once, since this worker's later pieces have later turns.
    const bool is_watched = (*watched_)[touch][bit_of_slot(access.address_of(first_lane(access.lanes)))];
    return keeps_footprint_ || is_watched ? Interest::Kept : Interest::Lost;
  }
  void on_copy(const Op& op, GlobalRange range) override {
    if (keeps_footprint_) footprint_.add(range.address, range.bytes);
    if (touches_ != nullptr) touches_->add(range.address, range.bytes, touch_of(op), *watched_);
  }
  void on_shared(const Op& op, const MemoryAccess& access) override {
    if (keeps_footprint_) footprint_.record_banks(access, op.operation.opcode == isa::Opcode::Atomic);
  }

  void add_to(UntimedRun& total) const {
    const std::vector<std::uint64_t> executions = run_.executions();
    total.executions.resize(executions.size());
    std::ranges::transform(executions, total.executions, total.executions.begin(), std::plus());
    total.longest_wave = std::max(total.longest_wave, run_.longest_wave());
    total.requests += footprint_.requests();
    total.bank_passes += footprint_.bank_passes();
    footprint_.append_pages(total.pages);
  }

 private:
  bool keeps_footprint_;
  Footprint footprint_;
  FunctionalRun run_;
  TouchLog* touches_ = nullptr;
  const TouchedSlots* watched_ = nullptr;
  std::function<void()> empty_log_;
};

// Throws NeedsOneThread, WatchesTooLittle or KernelFault.
class BlockThreads {
 public:
  BlockThreads(Execution& shared, const UntimedOptions& options, TouchedSlots& watched)
      : execution_(shared),
        options_(options),
        next_watched_(watched),
        cluster_(shared.launch().cluster_size().count()),
        total_(shared.launch().grid.count()) {}

  UntimedRun run() {
    run_first_cluster();
    const std::uint64_t pieces = divide_up((total_ - cluster_) / cluster_, clusters_in(kShortPiece));
    while (workers_.size() < std::min<std::uint64_t>(options_.threads.count, pieces))
      workers_.emplace_back(execution_, options_, poll_, true);
    for_each_index(workers_.size(), options_.threads.count, [&](std::size_t thread) { work(workers_[thread]); });
    UntimedRun total;
    for (const Worker& worker : workers_) worker.add_to(total);
    return total;
  }

 private:
  // It goes alone, and shows how long one is and which slots need watching.
  void run_first_cluster() {
    TouchedSlots all;
    for (const Touch touch : {Touch::Read, Touch::Write, Touch::Update}) all[touch].set();
    Worker& worker = workers_.emplace_back(execution_, options_, poll_, true);
    TouchLog touches;
    worker.log_in(touches, all, [&] { add_to_earlier(touches); });
    worker.run().run(0, next_block_ = cluster_);
    add_to_earlier(touches);
    watch_more();
    watched_ = next_watched_;
    first_instructions_ = std::max<std::uint64_t>(worker.run().executed(), 1);
  }

  std::uint64_t clusters_in(std::uint64_t instructions) const { return 1 + instructions / first_instructions_; }

  void work(Worker& worker) {
    try {
      while (run_piece(worker)) continue;
    } catch (const Abandoned&) {
      return;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      has_failed_ = true;
      turn_has_passed_.notify_all();
      throw;
    }
  }

  bool run_piece(Worker& worker) {
    auto piece = std::make_unique<Piece>();
    std::unique_lock lock(mutex_);
    wait(lock, [&] { return finished_.size() < 2 * workers_.size(); });
    if (next_block_ == total_) return false;
    const std::uint64_t left = (total_ - next_block_) / cluster_, first = next_block_;
    const std::uint64_t shortest = clusters_in(kShortPiece);
    const std::uint64_t longest = communicates_ ? shortest : clusters_in(kLongPiece);
    const std::uint64_t end = next_block_ +=
        cluster_ * std::min(left, std::clamp(left / (4 * workers_.size()), shortest, longest));
    piece->number = next_piece_++;
    lock.unlock();

    piece->deferred.take_turn = [this, own = piece.get()] { take_turn(*own); };
    worker.log_in(piece->touches, watched_, piece->deferred.take_turn);
    worker.run().defer_to(&piece->deferred);
    worker.run().run(first, end);

    // A piece that ends before its turn is left to the thread that passes the turn to it.
    lock.lock();
    finished_.emplace(piece->number, std::move(piece));
    while (!finished_.empty() && finished_.begin()->first == turn_) {
      const auto node = finished_.extract(finished_.begin());
      lock.unlock();
      settle(*node.mapped());
      lock.lock();
      ++turn_;
      turn_has_passed_.notify_all();
    }
    return true;
  }

  template <class Condition>
  void wait(std::unique_lock<std::mutex>& lock, const Condition& condition) {
    turn_has_passed_.wait(lock, [&] { return has_failed_ || condition(); });
    if (has_failed_) throw Abandoned();
  }

  void take_turn(Piece& piece) {
    yield_until([&] { return turn_ == piece.number; });
    std::unique_lock lock(mutex_);
    wait(lock, [&] { return turn_ == piece.number; });
    lock.unlock();
    settle(piece);
  }

  // For the piece whose turn it is: checks what it did before, and lets its updates take effect.
  void settle(Piece& piece) {
    // Updates take effect in turn, and reads do not disturb each other.
    const auto out_of_turn = [](Touch own, Touch earlier) {
      return own == Touch::Write || (own == Touch::Read && earlier != Touch::Read);
    };
    const std::span<const TouchLog::Range> ranges = piece.touches.ranges;
    earlier_.slots.add(piece.touches.slots);
    if (!piece.has_turn && watch_more()) throw WatchesTooLittle();
    // Its own updates count as earlier ones, since its plain accesses have not seen them.
    if (earlier_.slots[Touch::Update].any()) earlier_.add(ranges, Touch::Update);
    if (!std::exchange(piece.has_turn, true) && earlier_.clashes(ranges, out_of_turn)) throw NeedsOneThread();
    earlier_.add(ranges);
    piece.touches.ranges.clear();
    piece.deferred.apply();
    piece.deferred.stop_deferring();
  }

  void add_to_earlier(TouchLog& touches) {
    earlier_.slots.add(touches.slots);
    earlier_.add(touches.ranges);
    touches.ranges.clear();
  }

  // Writes are always logged, and the others in the slots where they could clash. Gives whether there are new ones.
  bool watch_more() {
    using enum Touch;
    const TouchedSlots& touched = earlier_.slots;
    TouchedSlots needed;
    needed[Write].set();
    needed[Read] = touched[Read] & (touched[Write] | touched[Update]);
    needed[Update] = touched[Update] & (touched[Read] | touched[Write]);
    return next_watched_.add(needed);
  }

  Execution& execution_;
  const UntimedOptions& options_;
  TouchedSlots& next_watched_;
  TouchedSlots watched_;
  std::uint64_t cluster_;
  std::uint64_t total_;
  bool communicates_ = communicates_across_blocks(execution_.code());
  std::uint64_t first_instructions_ = 1;
  SharingLog earlier_;  // only for the piece whose turn it is

  std::mutex mutex_;
  std::condition_variable turn_has_passed_;
  std::uint64_t next_block_ = 0;
  std::uint64_t next_piece_ = 0;
  std::atomic<std::uint64_t> turn_ = 0;
  std::map<std::uint64_t, std::unique_ptr<Piece>> finished_;  // that wait for their turn
  std::atomic<bool> has_failed_ = false;

  std::mutex reporting_;
  BlockProgress poll_ = [this](std::uint64_t block) {
    if (has_failed_) throw Abandoned();
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (lock && options_.progress) options_.progress(static_cast<double>(block) / static_cast<double>(total_));
  };
  std::deque<Worker> workers_;
};

// A fault may come of a race, and which is found first is a matter of chance, so one thread has the last word.
std::optional<UntimedRun> run_on_threads(const Execution& execution, const UntimedOptions& options) {
  ExecutionOptions of_threads = execution.options();
  of_threads.is_shared = true;
  of_threads.host_sees_writes = options.threads.program_runs_on;
  TouchedSlots watched;
  for (bool goes_on = true; goes_on;) {
    if (options.save) options.save();
    try {
      Execution shared(execution, of_threads);
      return BlockThreads(shared, options, watched).run();
    } catch (const WatchesTooLittle&) {
      goes_on = true;
    } catch (const NeedsOneThread&) {
      goes_on = false;
    } catch (const KernelFault&) {
      goes_on = false;
    }
    options.restore();
  }
  return std::nullopt;
}

UntimedRun run_on_one_thread(Execution& execution, const UntimedOptions& options) {
  if (options.before_last_run) options.before_last_run();
  const std::uint64_t total = execution.launch().grid.count();
  const BlockProgress report = [&](std::uint64_t block) {
    if (options.progress) options.progress(static_cast<double>(block) / static_cast<double>(total));
  };
  Worker worker(execution, options, report, false);
  worker.run().run(0, total);
  UntimedRun result;
  worker.add_to(result);
  return result;
}

}  // namespace

UntimedRun run_untimed(Execution& execution, const UntimedOptions& options) {
  const Launch& launch = execution.launch();
  if (options.threads.count == 1 || launch.grid.count() <= 2 * launch.cluster_size().count() ||
      blocks_may_wait_for_each_other(execution.code()) || copies_atomically(execution.code()))
    return run_on_one_thread(execution, options);
  if (std::optional<UntimedRun> result = run_on_threads(execution, options)) return std::move(*result);
  // Restoring may have replaced what the first execution refers to.
  Execution again(execution, execution.options());
  UntimedRun result = run_on_one_thread(again, options);
  result.needed_one_thread = true;
  return result;
}

}  // namespace gpusim::sim
