#include "sim/analyse/instruction_stalls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "isa/front/text/printer.hpp"
#include "isa/ir/imported.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::sim {
namespace {

// In machine code, whatever outlasts the stall count waits on a counter.
Stall stall_of(const WaveSpan& span, bool is_imported) {
  switch (span.activity) {
    case Activity::Issue: return Stall::Selected;
    case Activity::NotSelected: return Stall::NotSelected;
    case Activity::Dependency: return is_imported ? Stall::ShortScoreboard : Stall::Wait;
    case Activity::PipeBusy: return Stall::Math;
    case Activity::RegisterBank: return Stall::Dispatch;
    case Activity::Branch: return Stall::Branch;
    case Activity::Fetch: return Stall::NoInstruction;
    case Activity::Barrier: return Stall::Barrier;
    case Activity::Memory:
    case Activity::MemoryQueue:
    case Activity::Spill: return span.waits_for_pipe ? Stall::LocalGlobalQueue : Stall::LongScoreboard;
    case Activity::Shared:
    case Activity::Constant: return span.waits_for_pipe ? Stall::MioQueue : Stall::ShortScoreboard;
    case Activity::Texture: return span.waits_for_pipe ? Stall::TextureQueue : Stall::LongScoreboard;
    case Activity::Wgmma: return Stall::Wgmma;
    case Activity::Mbarrier: return Stall::LongScoreboard;
    default: return Stall::Drain;
  }
}

}  // namespace

InstructionStalls::InstructionStalls(const isa::Program& program)
    : program_(program), origins_(code_origins(program)), cycles_(origins_.size()) {}

void InstructionStalls::on_wave(const WaveSpan& span) {
  fixed_until_.resize(std::max<std::size_t>(fixed_until_.size(), span.place.sm + 1));
  std::vector<Instant>& slots = fixed_until_[span.place.sm];
  slots.resize(std::max<std::size_t>(slots.size(), span.place.slot + 1));
  Instant& fixed_until = slots[span.place.slot];
  const auto& imported = origins_[span.pc].instruction->imported;
  const Instant free = std::clamp(fixed_until, span.from, span.until);
  cycles_[span.pc][static_cast<std::size_t>(Stall::Wait)] += free - span.from;
  cycles_[span.pc][static_cast<std::size_t>(stall_of(span, imported != nullptr))] += span.until - free;
  if (span.activity == Activity::Issue && imported) fixed_until = span.from + Cycles(imported->control.stall);
}

std::vector<Record> InstructionStalls::rows(const Counters& counters) const {
  Cycles heard;
  for (const auto& own : cycles_) heard += std::reduce(own.begin(), own.end());
  const double scale = counters.all_wave_cycles().real() / heard.real();
  std::vector<Record> rows;
  for (std::size_t pc = 0; pc < origins_.size(); ++pc) {
    if (counters.instructions[pc].executions == 0) continue;
    const isa::Function& function = program_.functions[origins_[pc].function];
    const isa::Instruction& instruction = *origins_[pc].instruction;
    Record& row = rows.emplace_back();
    row.add("function", plain_name(function.name))
        .add("offset", instruction.imported ? fmt::format("0x{:04x}", instruction.imported->offset) : "")
        .add("instruction", instruction.imported ? instruction.imported->text
                                                 : isa::print_instruction(program_, function, instruction))
        .add("waves", counters.instructions[pc].executions);
    for (std::size_t stall = 0; stall < kStallNames.size(); ++stall)
      row.add(fmt::format("stall_{}", kStallNames[stall]), std::llround(scale * cycles_[pc][stall].real()));
  }
  return rows;
}

}  // namespace gpusim::sim
