#include "sim/timing/memory/dram.hpp"

#include <bit>
#include <utility>

#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {

Dram::Dram(const Arch& arch, double share)
    : config_(arch.dram),
      sector_bytes_(arch.sector_bytes),
      channel_shift_(arch.line_shift_for(arch.l2.interleave_bytes)),
      row_shift_(std::countr_zero(static_cast<unsigned>(config_.lines_per_row))),
      page_shift_(std::countr_zero(static_cast<unsigned>(config_.tlb_page_bytes / arch.line_bytes))),
      translated_pages_(config_.tlb_reach / config_.tlb_page_bytes) {
  const UnitShare units(config_.channels, share);
  sector_time_ = Ticks::of(sector_bytes_ * config_.channels / arch.dram_bytes_per_cycle() * units.slowdown);
  request_time_ = Ticks::of(config_.request_overhead * units.slowdown);
  turnaround_ = Ticks::of(config_.turnaround.real() * units.slowdown);
  activate_time_ = Ticks::of(config_.activate_interval * units.slowdown);
  channels_.resize(units.count);
  open_rows_.resize(std::size_t{units.count} * config_.open_rows);
  if (config_.refresh_cycles == Cycles(0)) return;
  // Refreshes are staggered evenly: channel i starts in the middle of the i-th part of the period.
  for (std::uint32_t i = 0; i < units.count; ++i) {
    channels_[i].next_refresh = kStart + config_.refresh_period * (2 * i + 1) / (2 * units.count);
  }
}

Dram::Channel& Dram::channel_at(Instant at, LineId line) {
  Channel& channel = channels_[random_hash(line >> channel_shift_, static_cast<std::uint32_t>(channels_.size()))];
  while (std::max(at, channel.bus.free_at()) >= channel.next_refresh) {
    channel.bus.reserve(channel.next_refresh, Ticks::whole(config_.refresh_cycles));
    channel.next_refresh = channel.next_refresh + config_.refresh_period;
  }
  return channel;
}

Instant Dram::open_row(Channel& channel, Instant at, LineId line) {
  const LineId row = line >> row_shift_;
  if (std::exchange(open_rows_[even_hash(row, open_rows_.size())], row) == row) return at;
  return channel.activations.reserve(at, activate_time_);
}

Cycles Dram::translate(LineId line) {
  if (translated_pages_.empty()) return Cycles(0);
  const LineId page = line >> page_shift_;
  return std::exchange(translated_pages_[page % translated_pages_.size()], page) == page ? Cycles(0)
                                                                                         : config_.tlb_miss_latency;
}

Cycles Dram::read(Instant at, LineId line, int sectors) {
  Channel& channel = channel_at(at, line);
  channel.has_read = true;
  const Instant start = channel.bus.reserve(at, request_time_ + sector_time_ * sectors);
  const Cycles further_fetches = config_.fetch_latency * ((sectors * sector_bytes_ - 1) / config_.fetch_bytes);
  return std::max(start, open_row(channel, at, line)) - at + further_fetches + translate(line);
}

Cycles Dram::write(Instant at, LineId line, int sectors) {
  Channel& channel = channel_at(at, line);
  const Cycles backlog = std::max(open_row(channel, at, line), channel.bus.free_at()) - at;
  channel.batched_bytes += sectors * sector_bytes_;
  channel.batched_work = channel.batched_work + request_time_ + sector_time_ * sectors;
  if (channel.batched_bytes >= config_.write_batch_bytes) {
    channel.bus.reserve(
        at, std::exchange(channel.batched_work, {}) + (std::exchange(channel.has_read, false) ? turnaround_ : Ticks()));
    channel.batched_bytes = 0;
  }
  return backlog;
}

}  // namespace gpusim::sim
