#include "sim/exec/straight_runs.hpp"

#include <algorithm>
#include <numeric>

#include "isa/ir/imported.hpp"
#include "sim/exec/jit/lowering.hpp"

namespace gpusim::sim {
namespace {

// Bounds the host's stack, and the time that one compilation takes.
constexpr std::uint32_t kLongestSegment = 256;

// Compiling costs about as much as is saved by so many executions: some for each instruction, and some for the run.
std::uint32_t executions_until_hot(std::uint32_t length) {
  constexpr std::uint32_t kForInstructions = 400, kForRun = 2000;
  return kForInstructions + kForRun / length;
}

// Without timing, the clock shows the instructions executed, which a run counts ahead.
bool only_computes(const isa::Instruction& instruction) {
  const auto is_pure = [](const isa::Instruction& one) {
    return info(one.opcode).effect == isa::Effect::Pure || one.opcode == isa::Opcode::ReadFirstLane;
  };
  return !reads_clock(instruction) &&
         (instruction.imported ? std::ranges::all_of(instruction.imported->steps, is_pure) : is_pure(instruction));
}

}  // namespace

StraightRuns::StraightRuns(const Code& code, HostSimd simd, const std::function<bool(std::uint32_t)>& ends_run)
    : code_(code), compiles_(runs_host_code(simd)), runs_(code.size() + 1) {
  for (std::uint32_t pc = code.size(); pc-- > 0;) {
    if (only_computes(code.instruction(pc)) && !(ends_run && ends_run(pc)))
      runs_[pc].length = static_cast<std::uint16_t>(std::min(runs_[pc + 1].length + 1, UINT16_MAX));
  }
}

void StraightRuns::compile_at_first_use() {
  for (Run& run : runs_) run.executions = static_cast<std::uint16_t>(executions_until_hot(1));
}

void StraightRuns::execute_cold(Wave& wave, Run& run) {
  if (!compiles_ || run.executions++ < executions_until_hot(run.length)) return step_straight(wave, run.length);
  divide_into_segments(wave, run);
  execute_segments(wave, run);
}

void StraightRuns::execute_segments(Wave& wave, const Run& run) {
  const std::uint32_t end = wave.pc + run.length;
  for (Segment* segment = &segments_[run.first_segment]; wave.pc != end; ++segment) {
    const bool is_whole = wave.exec == (wave.warps == 1 ? kWholeWarp : ~LaneMask{0});
    const HostFunction& function = segment->functions[is_whole ? 1 : 0];
    if (function == nullptr && segment->compiles) [[unlikely]]
      compile(wave, *segment, is_whole);
    if (function == nullptr) {
      step_straight(wave, segment->length);
      continue;
    }
    const auto run_warp = [&](int half) {
      function(wave.row({0, Area::PerLane}, half), wave.row({0, Area::PerWave}, half), half_of(wave.exec, half));
    };
    run_warp(0);
    if (wave.warps > 1) run_warp(1);
    wave.pc += segment->length;
    wave.executed += segment->length;
  }
}

void StraightRuns::divide_into_segments(const Wave& wave, Run& run) {
  run.first_segment = static_cast<std::uint32_t>(segments_.size());
  for (std::uint32_t pc = wave.pc; pc < wave.pc + run.length; ++pc) {
    RowValues trial(code_, true);
    const bool compiles = lower_instruction(trial, code_, pc, wave.warps);
    if (pc == wave.pc || segments_.back().compiles != compiles || segments_.back().length == kLongestSegment)
      segments_.push_back({.compiles = compiles});
    ++segments_.back().length;
  }
}

[[gnu::noinline]] void StraightRuns::compile(const Wave& wave, Segment& segment, bool is_whole) {
  RowValues rows(code_, is_whole);
  for (std::uint32_t pc = wave.pc; segment.compiles && pc < wave.pc + segment.length; ++pc)
    segment.compiles = lower_instruction(rows, code_, pc, wave.warps);
  HostFunction& function = segment.functions[is_whole ? 1 : 0];
  if (segment.compiles) function = host_code_.compile(rows.graph());
  segment.compiles = function != nullptr;
}

std::vector<std::uint64_t> RunCounts::by_pc() const {
  std::vector<std::uint64_t> counts(changes_.size() - 1);
  std::partial_sum(changes_.begin(), changes_.end() - 1, counts.begin());
  return counts;
}

}  // namespace gpusim::sim
