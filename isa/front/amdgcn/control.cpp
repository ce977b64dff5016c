#include "isa/front/amdgcn/control.hpp"

#include <algorithm>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

std::uint64_t label_of(Translation& in) {
  const Term& label = in.next();
  if (label.kind != TermKind::Expression) in.refuse();
  return in.assembly.evaluate(label.text, 0);
}

void jump(Translation& in) {
  in.target = label_of(in);
  in.emit({Opcode::Jump}, {}, {});
  in.cost = CostClass::Branch;
}

void branch(Translation& in) {
  const std::string test = in.next_suffix();
  Operand holds = Operand::exec();
  if (test == "scc0" || test == "scc1") {
    holds = in.scc();
  } else if (test == "vccz" || test == "vccnz") {
    holds = in.compare(Mode::Ne, in.mask_type(), in.read(in.special_mask(kVcc), in.mask_type()),
                       constant_of(in.mask_type(), 0));
  } else if (test != "execz" && test != "execnz") {
    in.refuse();
  }
  in.target = label_of(in);
  in.emit({Opcode::Branch}, {}, {test.ends_with("nz") || test == "scc1" ? holds : inverted(holds)});
  in.cost = CostClass::Branch;
}

void keep_next_address(Translation& in) {
  in.write(in.next(), constant_of(Type::U64, in.line.address + encoded_bytes(in.line.text)));
}

template <bool Returns>
void jump_to_address(Translation& in) {
  if (Returns) keep_next_address(in);
  in.emit({Opcode::JumpTo}, {}, {in.read_next(Type::U64)});
  in.cost = CostClass::Branch;
}

// These act for the wave, whatever EXEC is.
void for_all_lanes(Translation& in, std::initializer_list<Opcode> opcodes) {
  in.set_exec(constant_of(in.mask_type(), ~0ULL));
  for (const Opcode opcode : opcodes) in.emit({opcode}, {}, {});
}

void end_wave(Translation& in) {
  for_all_lanes(in, {Opcode::End});
  in.cost = CostClass::Exit;
}

void trap(Translation& in) {
  in.number();
  in.emit({Opcode::Trap}, {}, {});
  for_all_lanes(in, {Opcode::Trap, Opcode::End});
  in.cost = CostClass::Exit;
}

// The trap at the end of the function that assert calls, which has sent its text to the host.
void fail_assertion(Translation& in) {
  const Operand no_text = Operand::immediate(0, Width::Pair);
  in.emit({Opcode::AssertFail}, {}, {no_text, no_text, word(0)});
  end_wave(in);
}

void barrier(Translation& in) {
  const Operand active = in.exec();
  for_all_lanes(in, {Opcode::Barrier});
  in.set_exec(active);
  in.cost = CostClass::Barrier;
}

void emit_wait(Translation& in, std::optional<std::int64_t> memory, std::optional<std::int64_t> shared) {
  constexpr std::int64_t kNoLimit = 63;
  if (memory && *memory >= 0 && *memory < kNoLimit) in.counters.memory_keeps = *memory;
  if (shared && *shared >= 0 && *shared < (in.mode.is_rdna ? kNoLimit : 15)) in.counters.shared_keeps = *shared;
  in.emit({in.counters.memory_keeps ? Opcode::WaitMemory : Opcode::WaitShared}, {},
          {word(memory.value_or(shared.value_or(0)))});
  in.cost = CostClass::Wait;
}

void wait_for_counters(Translation& in) {
  in.take("expcnt");
  if (in.left() == 0) return emit_wait(in, in.take_number("vmcnt"), in.take_number("lgkmcnt"));
  const auto bits = static_cast<std::uint16_t>(in.number());
  in.mode.is_rdna ? emit_wait(in, bits >> 10, bits >> 4 & 63)
                  : emit_wait(in, (bits & 15) | bits >> 14 << 4, bits >> 8 & 15);
}

template <bool OfMemory>
void wait_for_one_counter(Translation& in) {
  if (in.next().kind != TermKind::Null) in.refuse();
  const auto keeps = static_cast<std::uint8_t>(in.number());
  OfMemory ? emit_wait(in, keeps, std::nullopt) : emit_wait(in, std::nullopt, keeps);
}

// It changes no value, and at most takes its wave's turn.
template <CostClass Cost>
void hint(Translation& in) {
  in.take_all_modifiers();
  while (in.left() > 0) in.next();
  in.cost = Cost;
}

void idle(Translation& in) {
  in.counters.idle_turns = in.number() % 16;
  in.cost = CostClass::Wait;
}

void sleep(Translation& in) {
  constexpr std::uint64_t kCyclesPerUnit = 64;
  in.counters.idle_cycles = in.number() % 128 * kCyclesPerUnit;
  in.cost = CostClass::Wait;
}

void send_message(Translation& in) {
  const std::string message = in.take_text("sendmsg").value_or("");
  if (message == "MSG_INTERRUPT")
    in.emit({Opcode::CallHost}, {}, {});
  else if (message != "MSG_DEALLOC_VGPRS")
    in.refuse();
  in.cost = CostClass::Wait;
}

void read_clock(Translation& in) {
  if (in.take_text("sendmsg").value_or("MSG_RTN_GET_REALTIME") != "MSG_RTN_GET_REALTIME") in.refuse();
  const Term& to = in.next();
  const Operand clock = in.special(Special::Clock);
  in.write(to, to.count == 1 ? low(clock) : clock);
}

struct HardwareField {
  std::string name;
  std::uint32_t position = 0, bits = 32;
};

HardwareField take_hardware_field(Translation& in) {
  const std::vector<std::string> parts = split(in.take_text("hwreg").value_or(""), ',');
  if (parts.size() == 1) return {parts[0]};
  const WideInt position = parse_integer(parts[1]).value_or(-1), bits = parse_integer(parts.back()).value_or(-1);
  if (parts.size() != 3 || position < 0 || bits < 1 || position + bits > 32) in.refuse();
  return {parts[0], static_cast<std::uint32_t>(position), static_cast<std::uint32_t>(bits)};
}

// The number of the CU is spread over the fields for a CU, an engine and a die, so that no two are alike.
void read_hardware_register(Translation& in) {
  const HardwareField field = take_hardware_field(in);
  const auto part_of_sm = [&](std::uint32_t from, std::uint32_t bits, std::uint32_t to) {
    return in.u32(Opcode::ShiftLeft,
                  {in.u32(Opcode::BitExtract, {in.special(Special::Sm), word(from), word(bits)}), word(to)});
  };
  const std::uint32_t engine_bits = in.assembly.processor == "gfx942" ? 2 : 3;
  const Operand value =
      field.name == "HW_REG_MODE"            ? word(in.mode.float_bits)
      : field.name == "HW_REG_SHADER_CYCLES" ? in.u32(Opcode::And, {low(in.special(Special::Clock)), word(0xF'FFFF)})
      : field.name == "HW_REG_HW_ID"         ? in.u32(Opcode::Or, {part_of_sm(0, 4, 8), part_of_sm(4, engine_bits, 13)})
      : field.name == "HW_REG_HW_ID1" ? in.u32(Opcode::Or, {part_of_sm(0, 4, 10), part_of_sm(4, engine_bits, 18)})
      : field.name == "HW_REG_XCC_ID" ? part_of_sm(4 + engine_bits, 4, 0)
                                      : throw Unknown("a read of " + field.name);
  in.write(in.next(), in.u32(Opcode::BitExtract, {value, word(field.position), word(field.bits)}));
}

void set_mode_field(Translation& in, std::uint32_t position, std::uint32_t bits) {
  const std::uint64_t mask = ((std::uint64_t{1} << bits) - 1) << position;
  if ((mask & ~std::uint64_t{UINT8_MAX | 1U << kClampOverflowBit}) != 0) in.refuse();
  in.mode.float_bits = (in.mode.float_bits & ~mask) | (in.number() << position & mask);
}

void write_hardware_register(Translation& in) {
  const HardwareField field = take_hardware_field(in);
  if (field.name != "HW_REG_MODE") throw Unknown("a write to " + field.name);
  set_mode_field(in, field.position, field.bits);
}

}  // namespace

Rules control_rules() {
  return {{"s_branch", jump},
          {"s_cbranch", branch},
          {"s_getpc", keep_next_address},
          {"s_setpc", jump_to_address<false>},
          {"s_swappc", jump_to_address<true>},
          {"s_call", jump_to_address<true>},
          {"s_endpgm", end_wave},
          {"s_trap", trap},
          {"__assert_fail", fail_assertion},
          {"s_barrier", barrier},
          {"s_waitcnt", wait_for_counters},
          {"s_waitcnt_vmcnt", wait_for_one_counter<true>},
          {"s_waitcnt_lgkmcnt", wait_for_one_counter<false>},
          {"s_waitcnt_vscnt", hint<CostClass::Wait>},
          {"s_waitcnt_expcnt", hint<CostClass::Wait>},
          {"s_waitcnt_depctr", hint<CostClass::Wait>},
          {"s_setprio", hint<CostClass::Wait>},
          {"s_wakeup", hint<CostClass::Wait>},
          {"v_nop", hint<CostClass::Move>},
          {"s_delay_alu", hint<CostClass::Special>},
          {"s_clause", hint<CostClass::Special>},
          {"s_set_inst_prefetch_distance", hint<CostClass::Special>},
          {"s_nop", idle},
          {"s_sleep", sleep},
          {"s_sendmsg", send_message},
          {"s_sendmsg_rtn", read_clock},
          {"s_memtime", read_clock},
          {"s_memrealtime", read_clock},
          {"s_getreg", read_hardware_register},
          {"s_setreg_imm32", write_hardware_register},
          {"s_round_mode", [](Translation& in) { set_mode_field(in, 0, 4); }},
          {"s_denorm_mode", [](Translation& in) { set_mode_field(in, 4, 4); }}};
}

bool continues(std::string_view mnemonic) {
  constexpr auto kEnds =
      std::to_array<std::string_view>({"s_branch", "s_setpc_b64", "s_endpgm", "s_trap", "__assert_fail"});
  return std::ranges::count(kEnds, mnemonic) == 0;
}

}  // namespace gpusim::isa::amdgcn
