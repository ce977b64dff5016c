#include "isa/front/amdgcn/translate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/front/amdgcn/arithmetic.hpp"
#include "isa/front/amdgcn/bits.hpp"
#include "isa/front/amdgcn/control.hpp"
#include "isa/front/amdgcn/conversions.hpp"
#include "isa/front/amdgcn/functions.hpp"
#include "isa/front/amdgcn/grid_barrier.hpp"
#include "isa/front/amdgcn/images.hpp"
#include "isa/front/amdgcn/lds.hpp"
#include "isa/front/amdgcn/matrices.hpp"
#include "isa/front/amdgcn/memory.hpp"
#include "isa/front/amdgcn/moves.hpp"
#include "isa/front/amdgcn/scalar.hpp"
#include "isa/front/library_files.hpp"
#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// Code that has its arguments preloaded starts this far in. What lies before is for GPUs that do not preload.
constexpr std::uint64_t kPreloadedEntry = 256;
constexpr std::string_view kAssertFunction = "__assert_fail";

const Rules& all_rules() {
  static const Rules kRules = [] {
    Rules rules;
    for (const auto family : {scalar_rules, arithmetic_rules, bit_rules, function_rules, conversion_rules, move_rules,
                              memory_rules, lds_rules, matrix_rules, control_rules, grid_barrier_rules, image_rules})
      rules.merge(family());
    return rules;
  }();
  return kRules;
}

void apply_rule(Translation& in, Statement statement) {
  const std::string mnemonic =
      statement.mnemonic.starts_with("v_dual_") ? "v" + statement.mnemonic.substr(6) : statement.mnemonic;
  std::string_view name = mnemonic;
  while (!all_rules().contains(name)) {
    if (name.find('_') == std::string_view::npos) throw Unknown(statement.mnemonic);
    name = name.substr(0, name.rfind('_'));
  }
  if (in.mode.indexed != 0 && name.starts_with("v_") && name != "v_mov")
    throw Unknown(mnemonic + " with an index in M0");
  in.cost = name.starts_with("s_") ? CostClass::Scalar : CostClass::Logic;
  in.begin(std::move(statement),
           name == mnemonic ? std::vector<std::string>() : split(mnemonic.substr(name.size() + 1), '_'));
  all_rules().at(name)(in);
  in.end();
}

class KernelTranslator {
 public:
  KernelTranslator(const Assembly& assembly, const KernelMetadata& kernel)
      : assembly_(assembly), kernel_(kernel), mode_(initial_mode(assembly, kernel)) {}

  TranslatedKernel run() && {
    const std::size_t entry = find_entry();
    pending_ = {entry};
    if (kernel_.has_dynamic_stack) reach_any_callee();
    follow_pending();
    const std::set<std::size_t> without_failure = reached_;
    pending_ = std::exchange(after_failure_, {});
    has_failed_ = true;
    follow_pending();
    const CodeLine start{"; the registers that a wave starts with", 0, 0, assembly_.code[entry].location};
    add(start, [&](Translation& in) { set_entry_state(in, kernel_); });
    const std::optional<std::uint32_t> own_scratch = find_scratch_descriptor(entry);
    std::vector<std::size_t> order(reached_.lower_bound(entry), reached_.end());
    order.insert(order.end(), reached_.begin(), reached_.lower_bound(entry));
    for (const std::size_t index : order) {
      const CodeLine line = line_at(index);
      // By the calling convention, a function has it in s[0:3].
      if (own_scratch) mode_.scratch_descriptor = line.function == assembly_.code[entry].function ? *own_scratch : 0;
      reports_failure_ = !without_failure.contains(index);
      add_line(line);
      if (line.text.starts_with(kGwsBarrier)) {
        result_.needs.has_gws_barrier = true;
        for (const CodeLine& more : wait_for_grid(line)) add_line(more);
      }
      // Nothing may run past the end of a function.
      const bool is_followed = index + 1 < assembly_.code.size() &&
                               assembly_.code[index + 1].function == line.function && reached_.contains(index + 1);
      if (unknown_.empty() && !is_followed &&
          !is_one_of(result_.listing.back().instruction.opcode, {Opcode::End, Opcode::Jump}))
        add_line({"s_trap 2", 0, 0, line.location});
    }
    unknown_.refuse_any(kernel_.name, assembly_.files);
    resolve_targets();
    return std::move(result_);
  }

 private:
  std::optional<std::size_t> index_at(std::uint64_t address) const {
    const auto found = std::ranges::lower_bound(assembly_.code, address, {}, &CodeLine::address);
    if (found == assembly_.code.end() || found->address != address) return std::nullopt;
    return found - assembly_.code.begin();
  }

  std::size_t find_entry() const {
    const auto symbol = assembly_.symbols.find(kernel_.name);
    const bool is_preloaded = assembly_.kernels.at(kernel_.name).count("user_sgpr_kernarg_preload_length") != 0;
    const auto entry = symbol == assembly_.symbols.end()
                           ? std::nullopt
                           : index_at(symbol->second + (is_preloaded ? kPreloadedEntry : 0));
    if (!entry)
      throw InputError(fmt::format("{}: there is no code for {}", assembly_.files[0], plain_name(kernel_.name)));
    return *entry;
  }

  bool is_in_assert(const CodeLine& line) const {
    const auto symbol = assembly_.symbols.find(kAssertFunction);
    return symbol != assembly_.symbols.end() && symbol->second == line.function;
  }

  CodeLine line_at(std::size_t index) const {
    CodeLine line = assembly_.code[index];
    if (line.text.starts_with("s_trap") && is_in_assert(line)) line.text = kAssertFunction;
    return line;
  }

  // A call through a pointer gives a kernel a dynamic stack. Another kernel may have made the pointer.
  void reach_any_callee() {
    for (const auto& [name, address] : assembly_.symbols) {
      const std::optional<std::size_t> index = index_at(address);
      if (index && assembly_.code[*index].function == address && !name.starts_with(".L") && !is_kernel_at(address))
        pending_.push_back(*index);
    }
  }

  bool is_kernel_at(std::uint64_t address) const {
    return std::ranges::any_of(assembly_.kernels, [&](const auto& kernel) {
      const auto symbol = assembly_.symbols.find(kernel.first);
      return symbol != assembly_.symbols.end() && symbol->second == address;
    });
  }

  // What only a failed assertion reaches is followed last, which tells it from the rest.
  void follow_pending() {
    while (!pending_.empty()) {
      const std::size_t first = pending_.back();
      pending_.pop_back();
      if (!has_failed_ && is_in_assert(assembly_.code[first]))
        after_failure_.push_back(first);
      else
        follow_from(first);
    }
  }

  void follow_from(std::size_t index) {
    for (const std::uint64_t function = assembly_.code[index].function;
         index < assembly_.code.size() && assembly_.code[index].function == function && reached_.insert(index).second;
         ++index) {
      const CodeLine line = line_at(index);
      try {
        const Statement statement = parse_statements(line.text).front();
        for (const Term& term : statement.terms) {
          if (term.kind == TermKind::Expression && term.text.find('@') != std::string::npos)
            reach(assembly_.subject_of(term.text));
          else if (term.kind == TermKind::Expression)
            reach_if_defined(term.text);
        }
        // In a code object, the distance from s_getpc_b64 is a number.
        if (index > 0 && assembly_.code[index - 1].text.starts_with("s_getpc") && statement.terms.size() == 3 &&
            statement.terms[2].kind == TermKind::Integer)
          reach(line.address + static_cast<std::int32_t>(statement.terms[2].bits));
        if (!continues(statement.mnemonic)) return;
      } catch (const Unknown& unknown) {
        unknown_.add(unknown, line.text, line.location);
      }
    }
  }

  // The rule says what is wrong with any other word.
  void reach_if_defined(const std::string& expression) {
    try {
      reach(assembly_.subject_of(expression));
    } catch (const Unknown&) {
      return;
    }
  }

  void reach(std::uint64_t address) {
    for (std::vector<std::uint64_t> waiting{address}; !waiting.empty();) {
      address = waiting.back();
      waiting.pop_back();
      if (const std::optional<std::size_t> index = index_at(address)) pending_.push_back(*index);
      const auto after = std::ranges::upper_bound(assembly_.variables, address, {}, &Variable::address);
      if (after == assembly_.variables.begin()) continue;
      const Variable& variable = *std::prev(after);
      if (address - variable.address >= variable.bytes || !followed_.insert(variable.address).second) continue;
      const auto [first, end] = assembly_.references.equal_range(variable.address);
      for (auto entry = first; entry != end; ++entry) {
        const Reference& reference = entry->second;
        const std::uint64_t value = assembly_.evaluate(reference.expression, variable.address + reference.offset);
        waiting.insert(waiting.end(), {assembly_.subject_of(reference.expression), value});
      }
    }
  }

  // A kernel begins by adding its wave's offset to the descriptor, which then stays in those registers.
  std::optional<std::uint32_t> find_scratch_descriptor(std::size_t index) const {
    if (assembly_.kernels.at(kernel_.name).count("system_sgpr_private_segment_wavefront_offset") == 0)
      return std::nullopt;
    for (; unknown_.empty() && reached_.contains(index); ++index) {
      const Statement statement = parse_statements(assembly_.code[index].text).front();
      const std::vector<Term>& terms = statement.terms;
      if (statement.mnemonic == "s_add_u32" && terms.size() == 3 && terms[0].index % 4 == 0 &&
          terms[0].index == terms[1].index && terms[2].kind == TermKind::Register)
        return terms[0].index;
    }
    return 0;
  }

  void add_line(const CodeLine& line) {
    add(line, [&](Translation& in) {
      for (Statement& statement : parse_statements(line.text)) apply_rule(in, std::move(statement));
    });
  }

  template <class Translate>
  void add(const CodeLine& line, const Translate& translate) {
    if (!is_library_file(assembly_.files[line.location.file])) users_line_ = line.location;
    try {
      Translation in(assembly_, line, mode_);
      translate(in);
      const std::optional<std::uint64_t> target = in.target;
      ListedInstruction one = std::move(in).finish();
      one.instruction = one.imported.steps[one.imported.principal];
      one.imported.reports_failure = reports_failure_;
      result_.needs.calls_host |= one.instruction.opcode == Opcode::CallHost;
      one.continues = continues(line.text.substr(0, line.text.find(' ')));
      if (target.has_value() != is_one_of(one.instruction.opcode, {Opcode::Jump, Opcode::Branch}))
        throw Unknown(std::string(kThisForm));
      result_.listing.push_back(std::move(one));
      result_.is_marked_spill.push_back(line.is_spill);
      targets_.push_back(target);
    } catch (const Unknown& unknown) {
      unknown_.add(unknown, line.text, users_line_);
    }
  }

  void resolve_targets() {
    Listing& listing = result_.listing;
    std::map<std::uint64_t, std::size_t> place_of;
    for (std::size_t index = 0; index < listing.size(); ++index) place_of[listing[index].imported.address] = index;
    for (std::size_t index = 0; index < listing.size(); ++index) {
      const std::optional<std::uint64_t> target = targets_[index];
      if (target && !place_of.contains(*target))
        throw InputError(fmt::format("{}: '{}' goes where there is no instruction", assembly_.files[0],
                                     listing[index].imported.text));
      if (target) listing[index].targets = {place_of[*target]};
    }
  }

  const Assembly& assembly_;
  const KernelMetadata& kernel_;
  WaveMode mode_;
  TranslatedKernel result_;
  std::vector<std::optional<std::uint64_t>> targets_;  // beside the listing
  std::set<std::size_t> reached_;
  std::vector<std::size_t> pending_, after_failure_;
  bool has_failed_ = false;           // the code after a failed assertion is being followed
  bool reports_failure_ = false;      // of the line that is being added
  std::set<std::uint64_t> followed_;  // the variables whose references are reached
  UnknownForms unknown_;
  SourceLocation users_line_;  // the latest outside a library
};

}  // namespace

TranslatedKernel translate_kernel(const Assembly& assembly, const KernelMetadata& kernel) {
  return KernelTranslator(assembly, kernel).run();
}

}  // namespace gpusim::isa::amdgcn
