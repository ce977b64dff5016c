#include "sim/exec/ops/runtime.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "isa/support/rounding.hpp"
#include "sim/exec/addressing.hpp"
#include "sim/exec/printf_format.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

constexpr std::size_t kLongestString = 1 << 16;

// Reads through generic addresses, as one thread.
class ThreadMemory {
 public:
  ThreadMemory(const Op& op, Wave& wave, int lane) : op_(op), wave_(wave), lane_(lane) {}

  template <class T>
  T read(std::uint64_t address) const {
    T value{};
    lane_bytes(op_, wave_, lane_, locate(isa::Space::Generic, address), sizeof value).read(&value, 0, sizeof value);
    return value;
  }

  std::string string_at(std::uint64_t address) const {
    if (address == 0) return "(null)";
    std::string text;
    for (char c = 0; text.size() < kLongestString && (c = read<char>(address++)) != 0;) text += c;
    return text;
  }

 private:
  const Op& op_;
  Wave& wave_;
  int lane_;
};

// The arguments lie one after another, each aligned to its size.
Step print(const Op& op, Wave& wave, LaneMask lanes) {
  const auto& sink = wave.block->execution().options().print;
  if (sink && lanes != 0) wave.block->execution().require_one_thread();
  for_each_lane(lanes, [&](int lane) {
    const ThreadMemory memory(op, wave, lane);
    std::uint64_t next = wave.pair(op.sources[1], lane);
    std::uint32_t taken = 0;
    const auto take = [&](std::uint32_t bytes) -> std::uint64_t {
      const std::uint64_t address = round_up<std::uint64_t>(next, bytes);
      next = address + bytes;
      ++taken;
      return bytes == kWordBytes ? memory.read<std::uint32_t>(address) : memory.read<std::uint64_t>(address);
    };
    const std::string text = format_printf(memory.string_at(wave.pair(op.sources[0], lane)),
                                           {take, [&] { return memory.string_at(take(sizeof(std::uint64_t))); }});
    if (sink) sink(text);
    wave.word(op.results[0], lane) = taken;
  });
  return Step::Plain;
}

// AMD's code has sent the text to the host by now. Where several have failed, any may be this thread's.
Step assert_fail(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const int lane = std::countr_zero(lanes);
  std::set<std::string> failed = wave.block->execution().hostcalls().failed_assertions();
  if (const ThreadMemory memory(op, wave, lane); wave.pair(op.sources[0], lane) != 0) {
    failed = {fmt::format("'{}' at {}:{}", memory.string_at(wave.pair(op.sources[0], lane)),
                          memory.string_at(wave.pair(op.sources[1], lane)), wave.word(op.sources[2], lane))};
  }
  fault(wave, lane,
        failed.empty() ? "failed an assertion" : fmt::format("failed the assertion {}", fmt::join(failed, " or ")),
        FaultKind::Assertion);
}

Step call_host(const Op&, Wave& wave, LaneMask) {
  wave.block->execution().hostcalls().serve(wave);
  return Step::Plain;
}

Step allocate(const Op& op, Wave& wave, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    broadcast(op, wave, LaneMask{1} << lane, wave.block->execution().heap().allocate(wave.pair(op.sources[0], lane)));
  });
  return Step::Plain;
}

Step release(const Op& op, Wave& wave, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = wave.pair(op.sources[0], lane);
    if (address != 0 && !wave.block->execution().heap().release(address)) {
      fault(wave, lane, fmt::format("frees {:#x}, which malloc did not give or is free already", address));
    }
  });
  return Step::Plain;
}

}  // namespace

Handler runtime_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::Print: return print;
    case Opcode::AssertFail: return assert_fail;
    case Opcode::Allocate: return allocate;
    case Opcode::Free: return release;
    case Opcode::CallHost: return call_host;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
