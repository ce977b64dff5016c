// One function while it is translated: its names, its blocks and the place where instructions go.
#pragma once

#include <map>
#include <set>
#include <span>
#include <tuple>

#include "isa/front/ptx/module_context.hpp"

namespace gpusim::isa::ptx {

// What a name stands for.
struct Binding {
  const Declaration* declaration = nullptr;
  std::uint32_t number = 0;  // within a range of registers
};

class FunctionContext {
 public:
  FunctionContext(ModuleContext& module, const Routine& routine, Function& function);

  ModuleContext& module() const { return module_; }
  const Routine& routine() const { return routine_; }
  Function& function() const { return function_; }

  // Names are looked up from this statement, and what is appended takes its source line.
  void enter(const Statement& statement);
  Binding find(std::string_view name) const;
  [[noreturn]] void refuse_undeclared(const Term& term) const;

  Operand register_of(Binding binding, std::uint32_t component = 0);
  // The parameters of calls and of device functions live in registers, a word each.
  Operand parameter_word(const Declaration& parameter, std::uint64_t index);
  // Where a kernel's own parameter lies.
  std::optional<std::uint32_t> kernel_offset(const Declaration& parameter) const;
  // The parameters whose address a device function takes. They are copied into its frame.
  const std::set<const Declaration*>& parameters_in_frame() const { return in_frame_; }
  // The flag that add.cc and its relatives pass on.
  Operand carry();
  // The bytes that alloca has taken.
  Operand stack_used();

  BlockId block_at(const Term& label);
  BlockId block_at(std::size_t statement);
  const std::vector<Term>& branch_targets(const Term& label) const;

  void append(Instruction instruction);
  // Ends the current block. What follows is unreachable until `continue_in` says otherwise.
  void finish_block(Instruction terminator, EdgeList successors = {});
  void continue_in(BlockId block);
  void branch(Operand condition, BlockId taken, BlockId otherwise);
  void jump(BlockId target);
  bool is_open() const { return current_ != kNoBlock; }
  void forbid_unrolling();
  // Numbers the blocks as the text has them, not as they were first named.
  void put_blocks_in_order() { reorder_blocks(function_, order_); }

 private:
  Operand value(const Declaration& declaration, std::uint64_t number, std::uint32_t component, Width width);
  template <class Member>
  const typename Member::mapped_type& find_label(const Term& label, Member Scope::*member) const;

  ModuleContext& module_;
  const Routine& routine_;
  Function& function_;
  std::map<std::tuple<const Declaration*, std::uint64_t, std::uint32_t>, Operand> values_;
  std::map<std::size_t, BlockId> labelled_;
  std::vector<BlockId> order_;
  std::set<const Declaration*> in_frame_;
  Operand carry_;
  Operand stack_used_;
  std::uint32_t scope_ = 0;
  Position position_{~0U, 0};
  SourceLocation location_;
  BlockId current_ = kNoBlock;
};

}  // namespace gpusim::isa::ptx
