#include "isa/front/text/function_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/front/text/expression.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::text {
namespace {

std::string_view describe(Width width) {
  return width == Width::Predicate ? "a predicate" : width == Width::Pair ? "64 bits wide" : "32 bits wide";
}

}  // namespace

std::uint32_t Symbols::function_index(std::string_view name) {
  const auto [entry, is_new] = functions.emplace(name, program.functions.size());
  if (is_new) program.functions.push_back({.name = std::string(name)});
  return entry->second;
}

Name name_of_token(const Token& token) {
  Name name{std::string(token.text), &token};
  if (token.expansion != 0) name.text += fmt::format("${}", token.expansion);
  return name;
}

Name parse_name(Cursor& cursor, std::string_view what) {
  Name name = name_of_token(cursor.expect(TokenKind::Word, what));
  while (cursor.accept("[")) {
    name.text += fmt::format("[{}]", parse_whole(cursor, "an index", INT32_MIN, INT32_MAX));
    cursor.expect("]");
  }
  return name;
}

FunctionBuilder::FunctionBuilder(Symbols& symbols, Function& function, std::vector<Type> result_types)
    : symbols_(symbols), function_(function), result_types_(std::move(result_types)), location_(function.location) {
  start(function_.new_block());
}

std::optional<Width> FunctionBuilder::width_of_value(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.operand.width);
}

FunctionBuilder::NamedValue& FunctionBuilder::find_value(const Name& name, Width width) {
  auto found = values_.find(name.text);
  if (found == values_.end()) {
    found = values_.emplace(name.text, NamedValue{function_.new_value(width, name.text), name.token}).first;
  }
  if (const NamedValue& value = found->second; value.operand.width != width) {
    fail(*name.token, fmt::format("'{}' is {} (line {}), but this operand is {}", name.text,
                                  describe(value.operand.width), value.first_use->position.line, describe(width)));
  }
  return found->second;
}

Operand FunctionBuilder::read(const Name& name, Width width) { return find_value(name, width).operand; }

Operand FunctionBuilder::write(const Name& name, Width width) {
  if (symbols_.variables.contains(name.text)) {
    fail(*name.token, fmt::format("'{}' is a variable in memory; write to it with store", name.text));
  }
  NamedValue& value = find_value(name, width);
  value.written = true;
  return value.operand;
}

void FunctionBuilder::locate(const Token& token) {
  if (!location_overridden_) location_ = symbols_.location_of(token);
}

void FunctionBuilder::override_location(SourceLocation location) {
  location_ = location;
  location_overridden_ = true;
}

void FunctionBuilder::emit(Instruction instruction) {
  if (current_ == kNoBlock) start(function_.new_block());
  instruction.location = location_;
  const bool ends = is_terminator(instruction);
  function_.blocks[current_].instructions.push_back(std::move(instruction));
  if (ends) current_ = kNoBlock;
}

Operand FunctionBuilder::emit_value(Operation operation, Width width, SourceList sources) {
  const Operand result = function_.new_value(width);
  emit(make_instruction(operation, {result}, std::move(sources)));
  return result;
}

BlockId FunctionBuilder::label(const Name& name) {
  auto found = labels_.find(name.text);
  if (found == labels_.end()) found = labels_.emplace(name.text, Label{function_.new_block(), name.token}).first;
  return found->second.block;
}

void FunctionBuilder::place_label(const Name& name) {
  const BlockId block = label(name);
  if (std::exchange(labels_.at(name.text).placed, true))
    fail(*name.token, fmt::format("label '{}' is already placed", name.text));
  start(block);
}

void FunctionBuilder::start(BlockId block) {
  if (current_ != kNoBlock) jump(block);
  current_ = block;
  order_.push_back(block);
}

void FunctionBuilder::jump(BlockId target) {
  emit(make_jump());
  function_.blocks[order_.back()].successors = {target};
}

void FunctionBuilder::branch(Operand condition, BlockId target) {
  emit(make_instruction({Opcode::Branch}, {}, {condition}));
  const BlockId next = function_.new_block();
  function_.blocks[order_.back()].successors = {target, next};
  start(next);
}

void FunctionBuilder::check_names() const {
  std::vector<std::string> known;
  for (const auto& [name, label] : labels_) {
    if (label.placed) known.push_back(name);
  }
  for (const auto& [name, label] : labels_) {
    if (!label.placed) fail(*label.first_use, fmt::format("there is no label '{}'; {}", name, suggest(name, known)));
  }
  known.clear();
  const Value* unwritten = nullptr;
  for (const Value& value : function_.values) {
    const auto found = values_.find(value.name);
    if (found == values_.end()) continue;
    if (found->second.written) known.push_back(value.name);
    if (!found->second.written && unwritten == nullptr) unwritten = &value;
  }
  if (unwritten == nullptr) return;
  for (const auto& variable : symbols_.variables) known.push_back(variable.first);
  fail(*values_.at(unwritten->name).first_use,
       fmt::format("'{}' is read but never written; {}", unwritten->name, suggest(unwritten->name, known)));
}

void FunctionBuilder::finish() {
  if (current_ != kNoBlock) emit(make_instruction({function_.is_kernel ? Opcode::End : Opcode::Return}, {}, {}));
  check_names();
  reorder_blocks(function_, order_);
}

}  // namespace gpusim::isa::text
