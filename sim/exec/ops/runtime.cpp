#include "sim/exec/ops/runtime.hpp"

#include <fmt/format.h>
#include <fmt/printf.h>

#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"
#include "sim/exec/addressing.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

constexpr std::size_t kLongestString = 1 << 16;
constexpr int kWidestField = 4096;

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

// Arguments lie one after another, each aligned to its size; narrow integers are ints and floats are doubles.
class Formatter {
 public:
  Formatter(const ThreadMemory& memory, std::uint64_t arguments) : memory_(memory), next_(arguments) {}

  std::string format(std::string_view pattern) {
    std::string text;
    for (std::size_t percent = 0; (percent = pattern.find('%')) != std::string_view::npos;) {
      const std::size_t last = pattern.find_first_not_of("-+ #0123456789.*hljztL", percent + 1);
      if (last == std::string_view::npos) break;
      text += pattern.substr(0, percent);
      text += convert(pattern.substr(percent, last - percent), pattern[last]);
      pattern.remove_prefix(last + 1);
    }
    return text += pattern;
  }

  std::uint32_t arguments_taken() const { return taken_; }

 private:
  template <class T>
  T take() {
    const std::uint64_t address = round_up(next_, sizeof(T));
    next_ = address + sizeof(T);
    ++taken_;
    return memory_.read<T>(address);
  }

  std::string convert(std::string_view options, char kind) {
    std::string specifier;
    int number = 0;
    for (const char c : options) {
      number = is_digit(c) ? number * 10 + (c - '0') : 0;
      if (number > kWidestField) return std::string(options) + kind;
      specifier +=
          c == '*' ? std::to_string(std::clamp(take<std::int32_t>(), -kWidestField, kWidestField)) : std::string(1, c);
    }
    const bool wide = options.find_first_of("ljzt") != std::string_view::npos;
    const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    specifier += kind;
    try {
      if (is_one_of("diuoxXc")) {
        return wide ? fmt::sprintf(specifier, take<std::int64_t>()) : fmt::sprintf(specifier, take<std::int32_t>());
      }
      if (is_one_of("fFeEgGaA")) return fmt::sprintf(specifier, take<double>());
      if (kind == 's') return fmt::sprintf(specifier, memory_.string_at(take<std::uint64_t>()));
      if (kind == 'p') return fmt::format("{:#x}", take<std::uint64_t>());
    } catch (const fmt::format_error&) {
      return specifier;
    }
    return kind == '%' ? "%" : specifier;
  }

  const ThreadMemory& memory_;
  std::uint64_t next_;
  std::uint32_t taken_ = 0;
};

Step print(const Op& op, Wave& wave, LaneMask lanes) {
  const auto& sink = wave.block->execution().options().print;
  for_each_lane(lanes, [&](int lane) {
    const ThreadMemory memory(op, wave, lane);
    Formatter formatter(memory, wave.pair(op.sources[1], lane));
    const std::string text = formatter.format(memory.string_at(wave.pair(op.sources[0], lane)));
    if (sink) sink(text);
    wave.word(op.results[0], lane) = formatter.arguments_taken();
  });
  return Step::Plain;
}

Step assert_fail(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const int lane = std::countr_zero(lanes);
  if (wave.pair(op.sources[0], lane) == 0) fault(wave, lane, "failed an assertion", FaultKind::Assertion);
  const ThreadMemory memory(op, wave, lane);
  fault(wave, lane,
        fmt::format("failed the assertion '{}' at {}:{}", memory.string_at(wave.pair(op.sources[0], lane)),
                    memory.string_at(wave.pair(op.sources[1], lane)), wave.word(op.sources[2], lane)),
        FaultKind::Assertion);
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
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
