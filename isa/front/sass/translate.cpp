#include "isa/front/sass/translate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/front/library_files.hpp"
#include "isa/front/sass/ampere_mbarriers.hpp"
#include "isa/front/sass/bits.hpp"
#include "isa/front/sass/bulk_copies.hpp"
#include "isa/front/sass/comparisons.hpp"
#include "isa/front/sass/control.hpp"
#include "isa/front/sass/conversions.hpp"
#include "isa/front/sass/floats.hpp"
#include "isa/front/sass/halves.hpp"
#include "isa/front/sass/integers.hpp"
#include "isa/front/sass/matrices.hpp"
#include "isa/front/sass/mbarriers.hpp"
#include "isa/front/sass/memory.hpp"
#include "isa/front/sass/textures.hpp"
#include "isa/front/sass/warp.hpp"
#include "isa/front/sass/warpgroups.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::string_view kCodePrefix = ".text.";
// Encoded as a stall of 1, with no yield and no counters.
constexpr std::uint64_t kPlainControl = std::uint64_t{0x7F1} << 41;

const Rules& all_rules() {
  static const Rules kRules = [] {
    Rules rules;
    for (const auto family :
         {integer_rules, bit_rules, comparison_rules, float_rules, half_rules, conversion_rules, memory_rules,
          texture_rules, matrix_rules, warp_rules, control_rules, warpgroup_rules, mbarrier_rules, bulk_copy_rules})
      rules.merge(family());
    return rules;
  }();
  return kRules;
}

// Debug builds read some of the driver's fields through a register that the instruction before has set to a number.
void fold_field_address(const Statement& before, Statement& load, const ConstantBanks& banks) {
  if (before.opcode != "MOV" || before.guard || before.terms.size() != 2 || before.terms[1].kind != TermKind::Number)
    return;
  if (load.opcode != "LDC" || load.terms.size() != 2) return;
  Term& place = load.terms[1];
  const std::uint64_t offset = place.bits + before.terms[1].bits;
  if (place.base != before.terms[0].index || !banks.is_driver_field(place.index, offset)) return;
  place.base.reset();
  place.bits = offset;
}

class KernelTranslator {
 public:
  KernelTranslator(const Layout& layout, const std::string& kernel, ConstantBanks& banks)
      : layout_(layout), module_(layout.module()), kernel_(kernel), banks_(banks) {}

  Listing run() && {
    const Section* own = module_.find_section(std::string(kCodePrefix) + kernel_);
    if (own == nullptr || own->code.empty())
      throw InputError(fmt::format("{}: there is no code for {}", module_.files[0], plain_name(kernel_)));
    add_function(*own);
    for (const Section& section : module_.sections) {
      if (!section.name.starts_with(".nv.global") && !section.name.starts_with(".nv.constant")) continue;
      for (const Reference& pointer : section.references) reach(layout_.evaluate(pointer.expression), false);
    }
    while (!pending_.empty()) {
      const Section* callee = pending_.back();
      pending_.pop_back();
      add_function(*callee);
    }
    for (const std::uint64_t address : runtime_) add_runtime_function(address);
    unknown_.refuse_any(kernel_, module_.files);
    resolve_targets();
    return std::move(listing_);
  }

 private:
  // A table of the module may name a function that only another kernel calls, so it need not exist.
  void reach(std::uint64_t address, bool must_exist) {
    if (const std::optional<std::string> name = layout_.undefined_at(address)) {
      if (must_exist || all_rules().contains(*name)) runtime_.insert(address);
    }
    const Section* section = layout_.code_at(address);
    if (section == nullptr) return;
    const auto symbol = module_.symbols.find(std::string_view(section->name).substr(kCodePrefix.size()));
    if ((symbol == module_.symbols.end() || !symbol->second.is_kernel) && reached_.insert(section).second)
      pending_.push_back(section);
  }

  void add_function(const Section& section) {
    const std::string name = section.name.substr(kCodePrefix.size());
    const Attributes attributes = attributes_of(module_, name);
    reached_.insert(&section);
    banks_.enter_function(name);
    std::size_t count = section.code.size();
    while (count > 1 && section.code[count - 1].text == "NOP") --count;
    for (std::uint32_t offset = 0; offset < count * kInstructionBytes; offset += kInstructionBytes) {
      const bool tests_mbarrier = attributes.mbarrier_tests.contains(offset);
      if (!add_line(section.code[offset / kInstructionBytes], layout_.address_of(section), offset, tests_mbarrier))
        continue;
      ListedInstruction& added = listing_.back();
      added.has_label |= offset == 0;
      added.imported.is_spill = attributes.spill_offsets.contains(offset) && added.instruction.space == Space::Local;
    }
    if (unknown_.empty() && listing_.back().instruction.opcode != Opcode::Jump)
      throw InputError(fmt::format("{}: the code of {} is cut short", module_.files[0], plain_name(name)));
  }

  // The driver would link these in. Each is one step and a return, and ends as compiled functions do.
  void add_runtime_function(std::uint64_t address) {
    const SourceLocation location = listing_.empty() ? SourceLocation() : listing_.front().instruction.location;
    const std::string name = layout_.undefined_at(address).value_or("");
    if (name.starts_with("__cuda_syscall_cnp")) return unknown_.add(Unknown("dynamic parallelism"), name, location);
    std::uint32_t offset = 0;
    for (const std::string& text : {name, std::string("RET.ABS.NODEC R20 0x0"), fmt::format("BRA {:#x}", address)}) {
      add_line({text, 0, kPlainControl, location, offset == 0}, address, offset);
      offset += kInstructionBytes;
    }
  }

  bool add_line(const CodeLine& line, std::uint64_t start, std::uint32_t offset, bool tests_mbarrier = false) {
    if (!is_library_file(module_.files[line.location.file])) users_line_ = line.location;
    try {
      Statement statement = parse_statement(line, layout_);
      if (!line.has_label) fold_field_address(latest_move_, statement, banks_);
      latest_move_ = statement.opcode == "MOV" ? statement : Statement();
      std::vector<std::uint64_t> named = statement.addresses;
      const bool is_uniform = !all_rules().contains(statement.opcode) && statement.opcode.starts_with('U');
      const auto rule = all_rules().find(std::string_view(statement.opcode).substr(is_uniform ? 1 : 0));
      if (rule == all_rules().end()) throw Unknown(statement.opcode);
      const bool lists_targets = statement.opcode.starts_with("BRX");
      const auto translate = tests_mbarrier && statement.opcode == "LDS" ? poll_on_ampere : rule->second.translate;
      Translation translation(std::move(statement), start + offset, is_uniform, banks_);
      translation.cost = rule->second.cost;
      translate(translation);
      if (is_uniform) translation.cost = CostClass::Scalar;
      const Flow flow = translation.flow;
      ListedInstruction one{.imported = {.offset = offset}, .continues = flow.continues, .has_label = line.has_label};
      one.instruction = std::move(translation).finish(one.imported);
      one.instruction.location = line.location;
      for (Instruction& step : one.imported.steps) step.location = line.location;
      for (const std::uint64_t address : named) reach(address, flow.target == address);
      targets_.push_back(flow.target     ? std::vector{*flow.target}
                         : lists_targets ? named
                                         : std::vector<std::uint64_t>());
      listing_.push_back(std::move(one));
      return true;
    } catch (const Unknown& unknown) {
      unknown_.add(unknown, line.text, users_line_);
      return false;
    }
  }

  void resolve_targets() {
    std::map<std::uint64_t, std::size_t> index_at;
    for (std::size_t index = 0; index < listing_.size(); ++index) index_at[listing_[index].imported.address] = index;
    for (std::size_t index = 0; index < listing_.size(); ++index) {
      for (const std::uint64_t address : targets_[index]) {
        if (!index_at.contains(address)) {
          throw InputError(fmt::format("{}: '{}' goes where there is no instruction", module_.files[0],
                                       listing_[index].imported.text));
        }
        listing_[index].targets.push_back(index_at[address]);
      }
    }
  }

  const Layout& layout_;
  const Disassembly& module_;
  const std::string& kernel_;
  ConstantBanks& banks_;
  Listing listing_;
  std::vector<std::vector<std::uint64_t>> targets_;  // beside `listing_`
  std::set<const Section*> reached_;
  std::vector<const Section*> pending_;
  std::set<std::uint64_t> runtime_;
  UnknownForms unknown_;
  Statement latest_move_;      // empty unless it is the instruction before
  SourceLocation users_line_;  // the latest outside a library
};

}  // namespace

Listing translate_kernel(const Layout& layout, const std::string& kernel, ConstantBanks& banks) {
  return KernelTranslator(layout, kernel, banks).run();
}

}  // namespace gpusim::isa::sass
