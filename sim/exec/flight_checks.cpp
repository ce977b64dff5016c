#include "sim/exec/flight_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "isa/ir/imported.hpp"
#include "isa/ir/wgmma.hpp"
#include "isa/target/traits.hpp"
#include "sim/exec/mbarriers.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

RegisterSet vectors_in(std::span<const isa::Operand> operands) {
  RegisterSet set;
  for (const isa::Operand& operand : operands) {
    if (!operand.is_register() || operand.bank != isa::Bank::Vector) continue;
    for (std::size_t index = operand.index; index < std::min<std::size_t>(operand.index + operand.words(), set.size());
         ++index)
      set[index] = true;
  }
  return set;
}

FlightCheck check_of(const isa::Instruction& instruction) {
  if (is_wgmma(instruction.opcode)) {
    const std::span<const isa::Operand> sources = instruction.sources;
    const std::size_t after_predicate = isa::wgmma_accumulates_source(instruction.opcode) + 1,
                      c = wgmma_c_source(instruction);
    RegisterSet factors = vectors_in(sources.subspan(after_predicate, c - after_predicate));
    if (instruction.opcode == Opcode::WgmmaRs) factors |= vectors_in(sources.first(isa::kWgmmaRegistersOfA));
    // Products run in order, so one may accumulate onto another.
    return {.touches = {factors}, .holds = {factors | vectors_in(sources.subspan(c)), vectors_in(instruction.results)}};
  }
  if (instruction.imported)
    return {.touches = {vectors_in(instruction.imported->reads), vectors_in(instruction.imported->writes)}};
  // The operands of these only say what is live.
  if (has_fixed_sources(instruction)) return {};
  return {.touches = {vectors_in(instruction.sources), vectors_in(instruction.results)}};
}

bool may_access_shared(const isa::Instruction& instruction) {
  if (!has_address(instruction.opcode) || has_fact(instruction.opcode, isa::Fact::Asynchronous)) return false;
  return !has_spaced_address(instruction.opcode) || instruction.space == isa::Space::Shared ||
         instruction.space == isa::Space::Generic;
}

std::string advice_for(const Product& product) {
  return product.age > 0 ? "wait for its group first" : "commit it and wait for it first";
}

[[noreturn]] void refuse_registers(const Wave& wave, int lane, const RegisterUse& touches) {
  const Execution& execution = wave.block->execution();
  const auto clashes = [&](const Product& product) {
    return touches.clashes_with(execution.code().flight_checks[product.pc].holds);
  };
  const std::span<const Product> products = wave.block->warpgroups.in_flight(wave);
  const Product& product = *std::ranges::find_if(products, [&](const Product& one) { return clashes(one).any(); });
  const RegisterSet clashing = clashes(product);
  std::size_t index = 0;
  while (!clashing[index]) ++index;
  // A `touch` stands for a read or a write of the source.
  const bool is_touch = execution.code().origins[wave.pc - 1].instruction->opcode == Opcode::Touch;
  fault(wave, lane,
        fmt::format("{} register {}, {} of the wgmma at {}, which is still in flight; {}",
                    is_touch                ? "touches"
                    : touches.writes[index] ? "writes"
                                            : "reads",
                    index,
                    execution.code().flight_checks[product.pc].holds.writes[index] ? "an accumulator" : "an operand",
                    describe_instruction(execution, product.pc), advice_for(product)));
}

// Most accesses lie clear of everything in flight, which takes no search to show.
void check_access(const Op& op, const Wave& wave) {
  const ThreadBlock& block = *wave.block;
  const MemoryAccess& access = block.access;
  const bool writes = writes_memory(op);
  if (access.space != isa::Space::Shared) return;
  const bool may_be_remote = block.cluster().blocks().size() > 1;
  if (!writes && !may_be_remote && block.copies.empty() && !block.thread_copies.fills_any(access)) return;
  std::uint32_t first = ~0U, last = 0;
  bool may_clash = false;
  for_each_lane(access.lanes, [&](int lane) {
    const std::uint32_t offset = access.address_of(lane) & isa::kSharedOffsetMask;
    first = std::min(first, offset);
    last = std::max(last, offset);
    may_clash |= (may_be_remote && !block.owns(access.address_of(lane))) || block.copies.may_clash(offset, writes) ||
                 block.thread_copies.fills(offset, access.bytes);
  });
  if (!may_clash && !(writes && block.warpgroups.find_reader(wave, first, last + access.bytes) != nullptr)) return;
  for_each_lane(access.lanes, [&](int lane) {
    const auto address = static_cast<std::uint32_t>(access.address_of(lane)), offset = address & isa::kSharedOffsetMask;
    require_settled(
        wave, lane,
        {block.owns(address) ? block : *block_at(op, *wave.block, address), offset, offset + access.bytes, writes});
  });
}

void check_thread_copy(const Op& op, const Wave& wave) {
  ThreadBlock& block = *wave.block;
  std::array<std::uint32_t, kMaxLanes> all;
  std::size_t count = 0;
  for_each_lane(block.access.shared_lanes,
                [&](int lane) { all[count++] = block.access.shared_addresses[lane] & isa::kSharedOffsetMask; });
  const std::span<const std::uint32_t> offsets(all.data(), count);
  block.thread_copies.add(wave.index, offsets, op.bytes, wave.pc - 1);
  std::uint32_t first = ~0U, end = 0;
  for (const std::uint32_t offset : offsets) {
    first = std::min(first, offset);
    end = std::max(end, offset + op.bytes);
  }
  if (block.copies.find_clash(first, end, true) == nullptr && block.warpgroups.find_reader(wave, first, end) == nullptr)
    return;
  const std::uint32_t* offset = all.data();
  for_each_lane(block.access.shared_lanes, [&](int lane) {
    require_settled(
        wave, lane,
        {.block = block, .first = *offset, .end = *offset + op.bytes, .writes = true, .is_thread_copy = true});
    ++offset;
  });
}

// AMD's code waits for such a copy as for any load.
bool starts_a_flight(const CodeOrigin& origin) {
  const isa::Instruction& instruction = *origin.instruction;
  if (instruction.opcode == Opcode::CopyAsync)
    return !instruction.imported || instruction.imported->counters.raised == isa::WaitCounter::None;
  return is_wgmma(instruction.opcode) || has_fact(instruction.opcode, isa::Fact::CopyEngine);
}

Step run_checked(const Op& op, Wave& wave, LaneMask lanes) {
  const FlightCheck& check = wave.block->execution().code().flight_checks[wave.pc - 1];
  const Warpgroups& warpgroups = wave.block->warpgroups;
  if (lanes != 0 && !warpgroups.in_flight(wave).empty() &&
      check.touches.clashes_with(warpgroups.held_registers(wave)).any())
    refuse_registers(wave, first_lane(lanes), check.touches);
  const Step step = check.run(op, wave, lanes);
  if (step == Step::Memory && check.may_access_shared)
    (op.operation.opcode == Opcode::CopyAsync ? check_thread_copy : check_access)(op, wave);
  return step;
}

}  // namespace

void add_flight_checks(Code& code) {
  if (std::ranges::none_of(code.origins, starts_a_flight)) return;
  RegisterUse ever_held;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    FlightCheck& check = code.flight_checks.emplace_back(check_of(code.instruction(pc)));
    check.may_access_shared = may_access_shared(code.instruction(pc));
    ever_held.reads |= check.holds.reads;
    ever_held.writes |= check.holds.writes;
  }
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    FlightCheck& check = code.flight_checks[pc];
    if (check.may_access_shared || check.touches.clashes_with(ever_held).any())
      check.run = std::exchange(code.ops[pc].run, run_checked);
  }
}

void require_settled(const Wave& wave, int lane, const SharedTouch& touch) {
  const Execution& execution = wave.block->execution();
  const auto refuse = [&](std::uint32_t offset, std::string_view unit, std::uint32_t pc, std::string_view rest) {
    fault(wave, lane,
          fmt::format("{} shared address {:#x}{}, which the {} at {} is still {}", touch.writes ? "writes" : "reads",
                      offset, &touch.block == wave.block ? "" : " of " + describe_block(touch.block), unit,
                      describe_instruction(execution, pc), rest));
  };
  if (const auto* copy = touch.block.copies.find_clash(touch.first, touch.end, touch.writes, touch.mbarrier)) {
    refuse(std::max(touch.first, copy->first), "copy", copy->pc,
           copy->fills ? "filling; it lands on " + describe_mbarrier(touch.block, copy->owner) +
                             (copy->age > 0 ? ", and no warp has waited there since" : "")
           : copy->age > 0 ? "reading; wait for its group first"
                           : "reading; commit its group and wait for it first");
  }
  if (const auto pc = touch.is_thread_copy ? std::nullopt : touch.block.thread_copies.find(touch.first, touch.end))
    refuse(touch.first, "copy", *pc, "filling; wait for its group or its mbarrier first");
  if (!touch.writes) return;
  if (const Product* product = touch.block.warpgroups.find_reader(wave, touch.first, touch.end))
    refuse(touch.first, "wgmma", product->pc, "reading; " + advice_for(*product));
}

}  // namespace gpusim::sim
