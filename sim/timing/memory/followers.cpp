#include "sim/timing/memory/followers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpusim::sim {
namespace {

// Spills depend on the budget and so are not traced. Each follower makes the leader's, in a frame of its own.
void repeat_local(Message message, const Stratum& stratum, std::vector<Message>& messages) {
  constexpr LineId kLinesApart = 0x0100'0193;  // more than the sample's local memory has
  message.sender = Message::kUntimed;
  for (std::uint32_t follower = 1; follower < stratum.end - stratum.first; ++follower) {
    message.request.access.line += kLinesApart;
    ++message.sm;
    messages.push_back(message);
  }
}

}  // namespace

Followers::Followers(const AccessTrace& trace, std::span<const Stratum> strata, int dies)
    : trace_(trace),
      strata_(strata),
      dies_(dies),
      progress_bits_(32 - static_cast<int>(std::bit_width(strata.size() * trace.waves_per_block()))),
      whole_((1U << progress_bits_) - 1),
      readers_(strata.size()) {
  leading_.reserve(strata.size() * trace.waves_per_block());
  std::vector<WaveTraceReader> waves;
  for (const Stratum& stratum : strata) {
    waves.clear();
    trace.open(stratum.leader, waves);
    for (const WaveTraceReader& wave : waves) leading_.push_back({.traced_accesses = wave.accesses()});
  }
}

std::size_t Followers::stratum_of(std::uint64_t block) const {
  return std::ranges::lower_bound(strata_, block, {}, &Stratum::leader) - strata_.begin();
}

std::span<WaveTraceReader> Followers::readers_of(std::size_t stratum) {
  std::vector<WaveTraceReader>& readers = readers_[stratum];
  if (!readers.empty()) return readers;
  readers.reserve((strata_[stratum].end - strata_[stratum].first) * trace_.waves_per_block());
  for (std::uint64_t block = strata_[stratum].first; block < strata_[stratum].end; ++block) trace_.open(block, readers);
  return readers;
}

std::uint32_t Followers::pace_of(std::uint64_t block, std::uint32_t wave, bool is_local) {
  const std::size_t index = stratum_of(block) * trace_.waves_per_block() + wave;
  const std::uint64_t made = leading_[index].accesses += is_local ? 0 : 1;
  // Another budget's code may make a few more accesses than the traced one.
  const std::uint64_t all = std::max<std::uint64_t>({leading_[index].traced_accesses, made, 1});
  return static_cast<std::uint32_t>(index << progress_bits_ | made * whole_ / all);
}

void Followers::accompany(Message leader, std::vector<Message>& messages) {
  const Request& request = leader.request;
  const std::size_t index = request.pace >> progress_bits_;
  const std::uint32_t progress = request.pace & whole_;
  const Stratum& stratum = strata_[index / trace_.waves_per_block()];
  leader.sm = place_of(stratum, leader.sm);
  if (request.access.is_local) repeat_local(leader, stratum, messages);
  if (request.access.is_local || progress <= leading_[index].served) return messages.push_back(leader);
  leading_[index].served = progress;
  if (request.direction == Direction::Write) leading_[index].merges = request.access.is_merged;
  advance(index, stratum.first, stratum.leader, progress, request.time, leader.sm, messages);
  messages.push_back(leader);
  advance(index, stratum.leader + 1, stratum.end, progress, request.time, leader.sm, messages);
}

void Followers::finish(std::uint64_t block, Instant at, std::uint32_t sm, std::vector<Message>& messages) {
  const std::size_t number = stratum_of(block);
  const Stratum& stratum = strata_[number];
  sm = place_of(stratum, sm);
  for (std::size_t index = number * trace_.waves_per_block(); index < (number + 1) * trace_.waves_per_block();
       ++index) {
    if (std::exchange(leading_[index].served, whole_) == whole_) continue;
    advance(index, stratum.first, stratum.leader, whole_, at, sm, messages);
    advance(index, stratum.leader + 1, stratum.end, whole_, at, sm, messages);
  }
  readers_[number] = std::vector<WaveTraceReader>();
}

void Followers::advance(std::size_t leading_wave, std::uint64_t first, std::uint64_t end, std::uint32_t progress,
                        Instant at, std::uint32_t sm, std::vector<Message>& messages) {
  const std::uint32_t waves = trace_.waves_per_block(), wave = leading_wave % waves;
  const Stratum& stratum = strata_[leading_wave / waves];
  const std::span<WaveTraceReader> readers = readers_of(leading_wave / waves);
  const auto reader_of = [&](std::uint64_t block) -> WaveTraceReader& {
    return readers[(block - stratum.first) * waves + wave];
  };
  for (std::uint64_t block = first; block < end; ++block) reader_of(block).prefetch();
  for (std::uint64_t block = first; block < end; ++block) {
    WaveTraceReader& reader = reader_of(block);
    const std::uint64_t reached = (std::uint64_t{progress} + 1) * reader.accesses();
    // Neighbours in the grid run on neighbouring SMs.
    const auto own_sm = static_cast<std::uint32_t>(sm + block - stratum.leader);
    while (!reader.is_done() && std::uint64_t{reader.next_access()} * whole_ < reached) {
      const Direction direction = reader.take(lines_);
      const bool is_merged = direction == Direction::Write && leading_[leading_wave].merges;
      for (const LineAccess& access : lines_) {
        // Field by field, since copying a message that has just been put together stalls the host.
        Message& message = messages.emplace_back();
        message.request.time = at;
        message.request.access = access;
        if (is_merged) message.request.access.is_merged = true;
        message.request.direction = direction;
        message.sm = own_sm;
        message.sender = Message::kUntimed;
      }
    }
  }
}

}  // namespace gpusim::sim
