// A function that allocates has a pool in its frame, and a register with the bytes of it that are taken.
#include "isa/front/ptx/stack.hpp"

#include <algorithm>
#include <bit>

#include "isa/ir/address_space.hpp"

namespace gpusim::isa::ptx {
namespace {

// The whole stack that CUDA gives a thread, unless the program raises cudaLimitStackSize.
constexpr std::uint32_t kPoolBytes = 1024;

void lower_alloca(Lowering& in) {
  const Type type = in.take_type();
  in.take("local");
  const std::uint64_t alignment = in.size() > 2 ? in.immediate(2) : 8;
  if (!std::has_single_bit(alignment) || alignment > kPoolBytes)
    in.refuse(in.term(2), "expected a power of two up to 1024");
  FunctionContext& context = in.context();
  const Operand pool = in.u32(
      Opcode::Mov, {context.module().driver_variable("alloca$" + context.function().name, Space::Local, kPoolBytes)});
  const Operand asked = in.compute(Opcode::Min, type, {in.source(1, type), constant(type, kPoolBytes + 1)});
  const Operand free = in.u32(Opcode::Add, {pool, context.stack_used()});
  const Operand start = in.u32(Opcode::And, {in.u32(Opcode::Add, {free, word(alignment - 1)}), word(-alignment)});
  const Operand used = in.u32(Opcode::Sub, {in.u32(Opcode::Add, {start, in.convert(Type::U32, type, asked)}), pool});
  // What does not fit lies past every stack, so that its first use faults.
  const Operand address =
      in.select(Type::U32, in.compare(Mode::Le, Type::U32, used, word(kPoolBytes)), start, word(kMaxStackBytes));
  in.assign(in.term(0), type, in.convert(type, Type::U32, address));
  in.emit({Opcode::Mov, Type::U32}, {context.stack_used()}, {used});
}

void lower_stacksave(Lowering& in) {
  const Type type = in.take_type();
  in.assign(in.term(0), type, in.convert(type, Type::U32, in.context().stack_used()));
}

void lower_stackrestore(Lowering& in) {
  const Type type = in.take_type();
  in.emit({Opcode::Mov, Type::U32}, {in.context().stack_used()}, {in.convert(Type::U32, type, in.source(0, type))});
}

}  // namespace

void clear_stack(Lowering& in) {
  const auto allocates = [](const Statement& statement) { return statement.text.starts_with("alloca."); };
  if (std::ranges::any_of(in.context().routine().statements, allocates))
    in.emit({Opcode::Mov, Type::U32}, {in.context().stack_used()}, {word(0)});
}

Rules stack_rules() {
  return {{"alloca", lower_alloca}, {"stacksave", lower_stacksave}, {"stackrestore", lower_stackrestore}};
}

}  // namespace gpusim::isa::ptx
