// The function being parsed: its names, its labels and the block that instructions go to.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/front/text/lexer.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::text {

struct Signature {
  std::vector<Type> arguments;
  std::vector<Type> results;
};

// A constant passed to a function that is not yet declared. Its spelling decides between an integer and an f32.
struct UntypedArgument {
  std::uint32_t callee;
  std::size_t index;
  const Token* token;
  Number number;
};

// The program being parsed.
struct Symbols {
  Program program;
  std::map<std::string, std::uint32_t, std::less<>> variables;
  std::map<std::string, std::uint32_t, std::less<>> functions;
  std::map<std::uint32_t, Signature> signatures;
  std::vector<UntypedArgument> untyped_arguments;
  bool is_generated = false;  // see ParseOptions

  // Declares the function if this is its first mention.
  std::uint32_t function_index(std::string_view name);
  SourceLocation location_of(const Token& token) {
    return {file_index(program, token.source->name), token.position.line, token.position.column};
  }
};

// A name with its indices, as in `sum[3]`.
struct Name {
  std::string text;
  const Token* token = nullptr;
};
Name parse_name(Cursor& cursor, std::string_view what);
// The part before any index.
Name name_of_token(const Token& token);

class FunctionBuilder {
 public:
  FunctionBuilder(Symbols& symbols, Function& function, std::vector<Type> result_types);

  Symbols& symbols() { return symbols_; }
  Function& function() { return function_; }
  bool is_allocated() const { return symbols_.program.allocated.has_value(); }
  const std::vector<Type>& result_types() const { return result_types_; }

  std::optional<Width> width_of_value(const std::string& name) const;
  Operand read(const Name& name, Width width);
  Operand write(const Name& name, Width width);

  // Later instructions come from this token's line, unless a `line` statement has named another file's.
  void locate(const Token& token);
  void override_location(SourceLocation location);
  SourceLocation location() const { return location_; }

  void emit(Instruction instruction);
  Operand emit_value(Operation operation, Width width, SourceList sources);

  BlockId label(const Name& name);
  void place_label(const Name& name);
  // Continues in `block`, falling into it from the current one.
  void start(BlockId block);
  void jump(BlockId target);
  // Continues in a new block where the condition is false.
  void branch(Operand condition, BlockId target);

  // Checks that every name is defined, and puts the blocks in the order written.
  void finish();

 private:
  struct NamedValue {
    Operand operand;
    const Token* first_use;
    bool written = false;
  };
  struct Label {
    BlockId block;
    const Token* first_use;
    bool placed = false;
  };

  NamedValue& find_value(const Name& name, Width width);
  void check_names() const;

  Symbols& symbols_;
  Function& function_;
  std::vector<Type> result_types_;
  std::unordered_map<std::string, NamedValue> values_;
  std::map<std::string, Label> labels_;
  std::vector<BlockId> order_;
  BlockId current_ = kNoBlock;
  SourceLocation location_;
  bool location_overridden_ = false;
};

}  // namespace gpusim::isa::text
