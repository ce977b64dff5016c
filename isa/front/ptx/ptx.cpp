#include "isa/front/ptx/ptx.hpp"

#include <fmt/format.h>

#include <map>

#include "isa/front/ptx/arithmetic.hpp"
#include "isa/front/ptx/bits.hpp"
#include "isa/front/ptx/clusters.hpp"
#include "isa/front/ptx/comparisons.hpp"
#include "isa/front/ptx/control.hpp"
#include "isa/front/ptx/matrix.hpp"
#include "isa/front/ptx/mbarriers.hpp"
#include "isa/front/ptx/memory.hpp"
#include "isa/front/ptx/moves.hpp"
#include "isa/front/ptx/parser.hpp"
#include "isa/front/ptx/stack.hpp"
#include "isa/front/ptx/suffixes.hpp"
#include "isa/front/ptx/synchronisation.hpp"
#include "isa/front/ptx/tensor_maps.hpp"
#include "isa/front/ptx/video.hpp"
#include "isa/front/ptx/warp.hpp"
#include "isa/front/ptx/warpgroup.hpp"
#include "isa/front/ptx/wave.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa {
namespace ptx {
namespace {

constexpr std::size_t kMostQuotedInFunction = 3;
constexpr std::size_t kMostQuotedInFile = 100;

using RuleTable = std::map<std::string_view, void (*)(Lowering&)>;

// Instructions that gpusim knows and does not run, and what they would need.
const std::map<std::string_view, std::string_view> kRefused{
    {"multimem", "several GPUs"}, {"suld", "surfaces"},
    {"sust", "surfaces"},         {"sured", "surfaces"},
    {"suq", "surfaces"},          {"tld4", "texture gathers"},
    {"txq", "texture queries"},   {"istypep", "texture queries"},
};

// The same for Blackwell's, by an instruction's name or by one of its suffixes.
const std::map<std::string_view, std::string_view> kBlackwell{
    {"tcgen05", "tensor memory"},         {"clusterlaunchcontrol", "cluster launch control"},
    {"cta_group::1", "groups of blocks"}, {"cta_group::2", "groups of blocks"},
    {"tile::gather4", "tensor gathers"},  {"tile::scatter4", "tensor scatters"},
    {"im2col::w", "wide im2col copies"},  {"im2col::w::128", "wide im2col copies"},
    {"cp_mask", "masked bulk copies"},    {"swizzle_atomicity", "swizzles in units of more than 16 bytes"},
};

const RuleTable& rules() {
  static const RuleTable table = [] {
    RuleTable all;
    for (const auto family : {arithmetic_rules, bit_rules, cluster_rules, comparison_rules, control_rules, matrix_rules,
                              mbarrier_rules, memory_rules, move_rules, stack_rules, synchronisation_rules,
                              tensor_map_rules, video_rules, warp_rules, warpgroup_rules, wave_rules}) {
      for (const Rule& rule : family()) all.emplace(rule.name, rule.lower);
    }
    return all;
  }();
  return table;
}

void lower_instruction(Lowering& in) {
  for (const auto& [name, feature] : kBlackwell) {
    if (in.name() == name || in.has(name)) throw Unsupported(needs_blackwell(feature));
  }
  if (const auto rule = rules().find(in.name()); rule != rules().end()) {
    rule->second(in);
    return in.finish();
  }
  if (const auto refused = kRefused.find(in.name()); refused != kRefused.end()) {
    throw Unsupported(needs_unmodelled(refused->second));
  }
  std::vector<std::string> names;
  for (const auto& rule : rules()) names.emplace_back(rule.first);
  throw Unsupported("is not an instruction that gpusim knows" + near_miss(in.name(), names));
}

class FunctionTranslator {
 public:
  FunctionTranslator(ModuleContext& module, const Routine& routine, Function& function, std::size_t& quoted)
      : context_(module, routine, function), quoted_(quoted) {}

  void run() {
    const Routine& routine = context_.routine();
    for (const Token& directive : routine.refused_directives) {
      note_unsupported({.text = directive.text, .position = directive.position},
                       "is not supported; remove it, and give the grid in blocks");
    }
    const Statement boundary{.text = "ret", .position = {~0U, 0}};
    Lowering outside(context_, boundary);
    enter_function(outside);
    clear_stack(outside);
    for (const std::string_view result : routine.results) clear_parameter(routine.scopes[0].names.at(result));
    for (std::size_t index = 0; index < routine.statements.size(); ++index) translate(routine.statements[index], index);
    if (context_.is_open()) leave_function(outside);
    // A refused instruction may have left blocks half built, and the function can never run.
    Function& function = context_.function();
    if (function.unsupported.empty()) return context_.put_blocks_in_order();
    keep_only_calls(function);
  }

 private:
  // The calls stay, so that unsupported instructions in the callees are reported too.
  static void keep_only_calls(Function& function) {
    Block only;
    for (Block& block : function.blocks) {
      for (Instruction& instruction : block.instructions) {
        if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Arguments)
          only.instructions.push_back(std::move(instruction));
      }
    }
    only.instructions.push_back(make_instruction({Opcode::End}, {}, {}, function.location));
    function.blocks = {std::move(only)};
  }

  void translate(const Statement& statement, std::size_t index) {
    if (statement.kind == Statement::Kind::NoUnroll) return context_.forbid_unrolling();
    context_.enter(statement);
    if (statement.kind == Statement::Kind::Label) return context_.continue_in(context_.block_at(index));
    if (statement.kind == Statement::Kind::Declaration)
      return clear_parameter(*context_.find(statement.text).declaration);
    check_letter_case(statement);
    try {
      Lowering in(context_, statement);
      lower_instruction(in);
    } catch (const Unsupported& why) {
      note_unsupported(statement, why.what());
    }
  }

  // Families that gpusim does not run may have suffixes whose case it does not know.
  void check_letter_case(const Statement& statement) const {
    const std::string wanted = in_ptx_case(statement.text);
    if (wanted != statement.text && rules().contains(std::string_view(wanted).substr(0, wanted.find('.'))))
      context_.module().source().refuse_case(statement.position, wanted);
  }

  // Defines every word of a parameter, or one that is only partly written would be live around a loop.
  void clear_parameter(const Declaration& parameter) {
    for (std::uint64_t index = 0; parameter.space == Space::Param && index * 4 < parameter.bytes; ++index) {
      context_.append(
          make_instruction({Opcode::Mov, Type::B32}, {context_.parameter_word(parameter, index)}, {word(0)}));
    }
  }

  void note_unsupported(const Statement& statement, std::string_view why) {
    const ModuleContext& module = context_.module();
    const SourceLocation location = module.location_of(statement.origin, statement.position);
    const std::string message =
        fmt::format("'{}' {}{}", statement.text, why,
                    location.file == 0 ? "" : fmt::format(" (from {})", describe(module.program(), location)));
    // Finding a line takes a pass over the file, so only the first few are shown.
    std::vector<std::string>& notes = context_.function().unsupported;
    const bool quotes = notes.size() < kMostQuotedInFunction && quoted_++ < kMostQuotedInFile;
    notes.emplace_back(
        InputError(module.source().file, quotes ? module.source().text : "", statement.position, message).what());
  }

  FunctionContext context_;
  std::size_t& quoted_;
};

}  // namespace
}  // namespace ptx

Program parse_ptx(std::string_view text, const std::string& file) {
  ptx::SourceText source{text, file};
  const ptx::Module module = ptx::parse_module(source);
  Program program;
  ptx::ModuleContext context(source, module, program);
  std::size_t quoted = 0;
  for (const ptx::Routine& routine : module.routines) {
    const auto index = context.find_function(routine.name);
    if (routine.has_body && index && program.functions[*index].blocks.empty()) {
      ptx::FunctionTranslator(context, routine, program.functions[*index], quoted).run();
    }
  }
  for (Function& function : program.functions) {
    // The driver provides what the table of an abstract class points to.
    if (function.name != "__cxa_pure_virtual" || !function.blocks.empty()) continue;
    function.is_local = true;
    function.blocks = {{{make_instruction({Opcode::Trap}, {}, {}, function.location),
                         make_instruction({Opcode::Return}, {}, {}, function.location)}}};
  }
  return program;
}

}  // namespace gpusim::isa
