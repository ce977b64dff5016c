#include "isa/front/ptx/function_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

bool is_before(Position a, Position b) { return std::tie(a.line, a.column) < std::tie(b.line, b.column); }

Binding find_in(const Scope& scope, std::string_view name) {
  if (const auto found = scope.names.find(name); found != scope.names.end()) return {&found->second};
  // A prefix may itself end in digits.
  for (std::size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto found = scope.ranges.find(name.substr(0, split));
    std::uint32_t number = 0;
    const bool parsed = std::from_chars(name.data() + split, name.data() + name.size(), number).ec == std::errc();
    if (found != scope.ranges.end() && parsed && number < found->second.range) return {&found->second, number};
  }
  return {};
}

}  // namespace

FunctionContext::FunctionContext(ModuleContext& module, const Routine& routine, Function& function)
    : module_(module), routine_(routine), function_(function), location_(function.location) {
  continue_in(function.new_block());
  if (routine.is_kernel) return;
  for (const Statement& statement : routine.statements) {
    if (statement.operands.size() != 2 || statement.operands[1].kind != Term::Kind::Name) continue;
    const auto found = routine.scopes[0].names.find(statement.operands[1].name);
    if (found != routine.scopes[0].names.end() && found->second.space == Space::Param) in_frame_.insert(&found->second);
  }
}

void FunctionContext::enter(const Statement& statement) {
  scope_ = statement.scope;
  position_ = statement.position;
  location_ = module_.location_of(statement.origin, statement.position);
}

Binding FunctionContext::find(std::string_view name) const {
  for (std::uint32_t scope = scope_;; scope = routine_.scopes[scope].parent) {
    const Binding binding = find_in(routine_.scopes[scope], name);
    if (binding.declaration != nullptr && is_before(binding.declaration->position, position_)) return binding;
    if (scope == 0) return {module_.find_variable(name)};
  }
}

void FunctionContext::refuse_undeclared(const Term& term) const {
  std::vector<std::string> names{"%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x", "%laneid"};
  for (std::uint32_t scope = scope_;; scope = routine_.scopes[scope].parent) {
    for (const auto& entry : routine_.scopes[scope].names) names.emplace_back(entry.first);
    const auto range =
        routine_.scopes[scope].ranges.find(term.name.substr(0, term.name.find_last_not_of("0123456789") + 1));
    if (range != routine_.scopes[scope].ranges.end()) {
      module_.source().refuse(term.position,
                              fmt::format("'{}' is not declared; line {} declares {}<{}>", term.name,
                                          range->second.position.line, range->first, range->second.range.value_or(0)));
    }
    if (scope == 0) break;
  }
  std::ranges::move(module_.names(), std::back_inserter(names));
  const std::string hint = did_you_mean(term.name, names).value_or("a register needs a line such as .reg .b32 name;");
  module_.source().refuse(term.position, fmt::format("'{}' is not declared; {}", term.name, hint));
}

Operand FunctionContext::value(const Declaration& declaration, std::uint64_t number, std::uint32_t component,
                               Width width) {
  const auto [entry, added] = values_.try_emplace({&declaration, number, component});
  if (added) {
    std::string name(declaration.name.substr(declaration.name.starts_with('%') ? 1 : 0));
    entry->second = function_.new_value(width, declaration.range ? name + std::to_string(number) : name);
  }
  return entry->second;
}

Operand FunctionContext::register_of(Binding binding, std::uint32_t component) {
  return value(*binding.declaration, binding.number, component, width_of(binding.declaration->type));
}

Operand FunctionContext::parameter_word(const Declaration& parameter, std::uint64_t index) {
  return value(parameter, index, 0, Width::Word);
}

std::optional<std::uint32_t> FunctionContext::kernel_offset(const Declaration& parameter) const {
  const auto found = std::ranges::find(function_.parameters, parameter.name, &Parameter::name);
  if (found == function_.parameters.end() || &routine_.scopes[0].names.at(parameter.name) != &parameter)
    return std::nullopt;
  return found->offset;
}

Operand FunctionContext::carry() {
  if (carry_.is_none()) carry_ = function_.new_value(Width::Predicate, "carry");
  return carry_;
}

Operand FunctionContext::stack_used() {
  if (stack_used_.is_none()) stack_used_ = function_.new_value(Width::Word, "stack_used");
  return stack_used_;
}

template <class Member>
const typename Member::mapped_type& FunctionContext::find_label(const Term& label, Member Scope::*member) const {
  std::vector<std::string> names;
  for (const bool listing : {false, true}) {
    for (std::uint32_t scope = scope_;; scope = routine_.scopes[scope].parent) {
      const Member& labels = routine_.scopes[scope].*member;
      if (const auto found = labels.find(label.name); found != labels.end()) return found->second;
      for (auto entry = labels.begin(); listing && entry != labels.end(); ++entry) names.emplace_back(entry->first);
      if (scope == 0) break;
    }
  }
  module_.source().refuse(label.position, fmt::format("there is no label '{}'{}", label.name,
                                                      names.empty() ? "" : "; " + suggest(label.name, names)));
}

BlockId FunctionContext::block_at(const Term& label) { return block_at(find_label(label, &Scope::labels)); }

BlockId FunctionContext::block_at(std::size_t statement) {
  const auto [entry, added] = labelled_.try_emplace(statement);
  if (added) entry->second = function_.new_block();
  return entry->second;
}

const std::vector<Term>& FunctionContext::branch_targets(const Term& label) const {
  return find_label(label, &Scope::branch_targets);
}

void FunctionContext::append(Instruction instruction) {
  if (!is_open()) continue_in(function_.new_block());
  instruction.location = location_;
  function_.blocks[current_].instructions.push_back(std::move(instruction));
}

void FunctionContext::finish_block(Instruction terminator, EdgeList successors) {
  append(std::move(terminator));
  function_.blocks[current_].successors = std::move(successors);
  current_ = kNoBlock;
}

void FunctionContext::continue_in(BlockId block) {
  if (is_open()) jump(block);
  current_ = block;
  order_.push_back(block);
  if (routine_.no_unroll) forbid_unrolling();
}

void FunctionContext::branch(Operand condition, BlockId taken, BlockId otherwise) {
  if (taken == otherwise) return jump(taken);
  finish_block(make_instruction({Opcode::Branch}, {}, {condition}), {taken, otherwise});
}

void FunctionContext::jump(BlockId target) { finish_block(make_jump(), {target}); }

void FunctionContext::forbid_unrolling() {
  if (is_open()) function_.blocks[current_].no_unroll = true;
}

}  // namespace gpusim::isa::ptx
