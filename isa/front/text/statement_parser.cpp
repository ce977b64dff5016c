#include "isa/front/text/statement_parser.hpp"

#include <fmt/format.h>

#include "isa/front/text/declaration_parser.hpp"
#include "isa/front/text/expression.hpp"
#include "isa/front/text/instruction_parser.hpp"
#include "isa/front/text/operand_parser.hpp"

namespace gpusim::isa::text {
namespace {

constexpr int kDeepestNesting = 200;

class StatementParser {
 public:
  StatementParser(Cursor& cursor, FunctionBuilder& builder) : cursor_(cursor), builder_(builder) {}

  void parse_block() {
    const Token& open = cursor_.peek();
    cursor_.expect("{");
    nest(open);
    for (cursor_.skip_blank_lines(); !cursor_.accept("}");) {
      if (cursor_.at_end()) fail(open, "this '{' is never closed");
      builder_.locate(cursor_.peek());
      if (parse_label()) {
        cursor_.skip_blank_lines();
        continue;
      }
      parse_statement();
      cursor_.end_line();
    }
    --depth_;
  }

 private:
  struct LoopExits {
    BlockId on_break;
    BlockId on_continue;
  };

  void nest(const Token& at) {
    if (++depth_ > kDeepestNesting) fail(at, fmt::format("blocks nest at most {} deep", kDeepestNesting));
  }

  // `name:` or `name[index]:`, but not `name:type`, which starts a result.
  bool at_label() const {
    std::size_t ahead = 1;
    for (int depth = 0; depth > 0 || cursor_.peek(ahead).is("["); ++ahead) {
      const Token& token = cursor_.peek(ahead);
      if (token.kind == TokenKind::EndOfFile) return false;
      depth += token.is("[") ? 1 : token.is("]") ? -1 : 0;
    }
    const Token& colon = cursor_.peek(ahead);
    if (cursor_.peek().kind != TokenKind::Word || !colon.is(":")) return false;
    // After a label and a space, `Ptr` or `F32` is the name of a value.
    const Token& after = cursor_.peek(ahead + 1);
    const bool touches = after.position.column == colon.position.column + 1;
    const std::string word = touches ? lower_case(after.text) : std::string(after.text);
    return !find_type(word) && word != "ptr";
  }

  bool parse_label() {
    if (!at_label()) return false;
    const Name name = parse_name(cursor_, "a label");
    cursor_.next();
    builder_.place_label(name);
    if (cursor_.accept_keyword("nounroll")) builder_.function().blocks[builder_.label(name)].no_unroll = true;
    return true;
  }

  void parse_statement() {
    const Token& first = cursor_.peek();
    if (cursor_.accept_keyword("jump")) {
      builder_.jump(builder_.label(parse_name(cursor_, "a label")));
    } else if (cursor_.accept_keyword("branch")) {
      const Operand condition = parse_operand(cursor_, builder_, Type::Pred);
      cursor_.expect(",");
      builder_.branch(condition, builder_.label(parse_name(cursor_, "a label")));
    } else if (cursor_.accept_keyword("line")) {
      parse_line();
    } else if (!first.is("global") && !first.is("constant") && starts_variable(cursor_)) {
      parse_variable(cursor_, builder_.symbols(), true);
    } else if (builder_.is_allocated() || !parse_structured()) {
      parse_instruction(cursor_, builder_);
    }
  }

  bool parse_structured() {
    const Token& first = cursor_.peek();
    if (cursor_.accept_keyword("if")) {
      parse_if();
    } else if (cursor_.accept_keyword("loop")) {
      parse_loop(new_block(), [] { return Operand::boolean(true); });
    } else if (cursor_.accept_keyword("while")) {
      parse_while();
    } else if (cursor_.accept_keyword("for")) {
      parse_for();
    } else if (cursor_.accept_keyword("break") || cursor_.accept_keyword("continue")) {
      if (loops_.empty()) fail(first, fmt::format("'{}' is outside any loop", first.text));
      parse_loop_exit(first.is("break") ? loops_.back().on_break : loops_.back().on_continue);
    } else if (first.is("end") && cursor_.peek(1).is("if")) {
      cursor_.next();
      parse_end_if();
    } else {
      return false;
    }
    return true;
  }

  BlockId new_block() { return builder_.function().new_block(); }

  void parse_line() {
    SourceLocation location{builder_.location().file, parse_count(cursor_, "a line number")};
    if (cursor_.peek().kind == TokenKind::String)
      location.file = file_index(builder_.symbols().program, unquote(cursor_.next()));
    builder_.override_location(location);
  }

  void parse_loop_exit(BlockId target) {
    if (cursor_.accept("if")) return builder_.branch(parse_condition(cursor_, builder_), target);
    builder_.jump(target);
  }

  void parse_end_if() {
    cursor_.next();
    const BlockId after = new_block();
    builder_.branch(inverted(parse_condition(cursor_, builder_)), after);
    builder_.emit(make_instruction({Opcode::End}, {}, {}));
    builder_.start(after);
  }

  void parse_if() {
    const BlockId after = new_block();
    for (bool more = true; more;) {
      const BlockId otherwise = new_block();
      builder_.branch(inverted(parse_condition(cursor_, builder_)), otherwise);
      parse_block();
      builder_.jump(after);
      builder_.start(otherwise);
      if (!cursor_.accept("else")) break;
      more = cursor_.accept("if");
      if (!more) parse_block();
    }
    builder_.start(after);
  }

  // The loop is rotated, with its test at the bottom, so that an iteration costs one branch.
  template <class Repeats>
  void parse_loop(BlockId after, const Repeats& repeats) {
    const Token& head = cursor_.peek();
    const BlockId body = new_block();
    builder_.function().blocks[body].no_unroll = cursor_.accept("nounroll");
    loops_.push_back({after, new_block()});
    builder_.start(body);
    parse_block();
    builder_.locate(head);
    builder_.start(loops_.back().on_continue);
    loops_.pop_back();
    builder_.branch(repeats(), body);
    builder_.start(after);
  }

  void parse_while() {
    const std::size_t condition = cursor_.mark();
    const BlockId after = new_block();
    builder_.branch(inverted(parse_condition(cursor_, builder_)), after);
    parse_loop(after, [&] {
      Cursor again = cursor_;
      again.rewind(condition);
      return parse_condition(again, builder_);
    });
  }

  Operand parse_bound() {
    return builder_.emit_value({Opcode::Mov, Type::I32}, Width::Word, {parse_operand(cursor_, builder_, Type::I32)});
  }

  void parse_for() {
    const Operand counter = builder_.write(parse_name(cursor_, "the counter's name"), Width::Word);
    cursor_.expect("in");
    const Operand first = parse_bound();
    cursor_.expect("..");
    const Operand limit = parse_bound();
    const bool has_step = cursor_.accept("step");
    const Token& written = cursor_.peek();
    Operand step = has_step ? parse_operand(cursor_, builder_, Type::I32) : Operand::immediate(1);
    if (step == Operand::immediate(0)) fail(written, "a step of 0 would never end");
    const Mode continues = step.is_immediate() && static_cast<std::int32_t>(step.bits) < 0 ? Mode::Gt : Mode::Lt;
    step = builder_.emit_value({Opcode::Mov, Type::I32}, Width::Word, {step});
    const auto in_range = [&] {
      return builder_.emit_value({Opcode::Compare, Type::I32, Type::None, continues}, Width::Predicate,
                                 {counter, limit});
    };
    builder_.emit(make_instruction({Opcode::Mov, Type::I32}, {counter}, {first}));
    const BlockId after = new_block();
    builder_.branch(inverted(in_range()), after);
    parse_loop(after, [&] {
      builder_.emit(make_instruction({Opcode::Add, Type::I32}, {counter}, {counter, step}));
      return in_range();
    });
  }

  Cursor& cursor_;
  FunctionBuilder& builder_;
  std::vector<LoopExits> loops_;
  int depth_ = 0;
};

}  // namespace

void parse_body(Cursor& cursor, FunctionBuilder& builder) {
  StatementParser(cursor, builder).parse_block();
  builder.finish();
}

}  // namespace gpusim::isa::text
