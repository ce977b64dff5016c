#include "isa/front/sass/warpgroups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/ir/wgmma.hpp"

namespace gpusim::isa::sass {
namespace {

// Written as 64x128x16.
MatrixShape take_wgmma_shape(Translation& in) {
  constexpr int kColumnStep = 8, kShallowest = 8, kDeepest = 256;
  for (int columns = kColumnStep; columns <= kMostWgmmaColumns; columns += kColumnStep) {
    for (int depth = kShallowest; depth <= kDeepest; depth *= 2) {
      if (in.take(fmt::format("{}x{}x{}", kWgmmaRows, columns, depth))) return {kWgmmaRows, columns, depth};
    }
  }
  in.refuse();
}

// The counter of a warpgroup's products. It closes the group of a product that names it.
bool take_group_counter(Translation& in) {
  const Term* name = in.next_if(TermKind::Name);
  if (name != nullptr && name->text != "gsb0") in.refuse();
  return name != nullptr;
}

// gdesc[UR4] has a's descriptor in UR4 and UR5, and b's in UR6 and UR7. Registers for a come before it.
std::vector<Operand> read_factors(Translation& in, Operation& product) {
  Term* registers = in.next_if(TermKind::Register);
  Term* descriptors = in.next_if(TermKind::Descriptor);
  if (descriptors == nullptr) in.refuse();
  const auto has = [&](std::string_view suffix) { return Translation::take_suffix(*descriptors, suffix); };
  const bool negates_a = registers != nullptr ? std::exchange(registers->negate, false) : has("negA");
  if (negates_a != has("negB")) product.flags.set(Flag::Negate);
  if (registers == nullptr && has("tnspA")) product.flags.set(Flag::Transpose);
  if (has("tnspB")) product.flags.set(Flag::TransposeB);
  product.opcode = registers != nullptr ? Opcode::WgmmaRs : Opcode::Wgmma;
  std::vector<Operand> factors = registers != nullptr ? in.read_words(*registers, kWgmmaRegistersOfA)
                                                      : std::vector{in.read_uniform(*descriptors, 0, Width::Pair)};
  factors.push_back(in.read_uniform(*descriptors, 2, Width::Pair));
  return factors;
}

// HGMMA d, [a,] gdesc, c [, accumulates] [, metadata [, selector]] [, gsb0]
void multiply(Translation& in, Operation product) {
  const MatrixShape shape = take_wgmma_shape(in);
  if (in.take("SP")) product.flags.set(Flag::Sparse);
  const int words = shape.rows * shape.columns * bits_of(product.type) / (32 * kWarpgroupWarps * kWarpLanes);
  Term& result = in.next();
  std::vector<Operand> sources = read_factors(in, product);
  const std::vector<Operand> sums = in.read_words(in.next(), words);
  Term* accumulates = in.next_if_predicate();
  sources.push_back(accumulates != nullptr ? in.predicate(*accumulates) : Operand::boolean(true));
  if (product.flags.has(Flag::Sparse)) {
    sources.push_back(in.source());
    sources.push_back(in.left() > 0 && in.peek().kind == TermKind::Number ? in.source() : word(0));
  }
  sources.insert(sources.end(), sums.begin(), sums.end());
  if (take_group_counter(in)) product.flags.set(Flag::Commit);
  // Where no product can close the group, ptxas adds one that has no result.
  if (result.is_zero()) {
    if (!product.flags.has(Flag::Commit)) in.refuse();
    in.cost = CostClass::Wait;
    in.emit({Opcode::WgmmaCommit}, {}, {});
    return;
  }
  const std::vector<Operand> results = in.temporary_words(words);
  if (check_wgmma(in.emit(product, results, sources)) || wgmma_shape(product, words).depth != shape.depth) in.refuse();
  in.write_words(result, results);
}

void half_wgmma(Translation& in) {
  const Type sum = in.take_type().value_or(Type::None);
  multiply(in, {.type = sum, .source_type = in.take_type().value_or(Type::F16)});
}

// The types of both factors follow.
Operation take_byte_factors(Translation& in, Type sum) {
  const Type first = in.take_type().value_or(Type::None), second = in.take_type().value_or(Type::None);
  if (bits_of(first) != 8 || bits_of(second) != 8 || is_float(first) != is_float(second)) in.refuse();
  return {.type = sum, .source_type = first, .flags = first != second ? Flag::Mixed : Flags()};
}

void byte_float_wgmma(Translation& in) { multiply(in, take_byte_factors(in, in.take_type().value_or(Type::None))); }

void integer_wgmma(Translation& in) {
  Operation product = take_byte_factors(in, Type::I32);
  if (in.take("SAT")) product.flags.set(Flag::Finite);
  multiply(in, product);
}

void bit_wgmma(Translation& in) {
  if (!in.take("AND") || !in.take("POPC")) in.refuse();
  multiply(in, {.type = Type::I32, .source_type = Type::B32});
}

void fence_or_wait(Translation& in) {
  if (in.take("ARRIVE")) return static_cast<void>(in.emit({Opcode::WgmmaFence}, {}, {}));
  if (!in.take("DEPBAR") || !in.take("LE") || !take_group_counter(in)) in.refuse();
  in.emit({Opcode::WgmmaWait}, {}, {word(in.number())});
}

// A request for more registers gives whether it was granted, and the code repeats it until it is. Here it waits.
void set_budget(Translation& in) {
  in.ignore({"CTAPOOL"});
  if (in.require_one<bool>({{"TRY_ALLOC", true}, {"DEALLOC", false}})) in.write(in.next(), Operand::boolean(true));
  in.emit({Opcode::Role}, {}, {word(in.number())});
}

// Whether the straight code before `at` leaves zero in that register.
bool is_zeroed(const Listing& listing, std::size_t at, const Operand& word_register) {
  while (at > 0 && !listing[at].has_label) {
    const ListedInstruction& one = listing[--at];
    if (std::ranges::count(one.imported.writes, word_register) == 0) continue;
    return one.instruction.opcode == Opcode::Mov && one.instruction.guard.is_none() &&
           one.instruction.sources[0] == word(0);
  }
  return false;
}

}  // namespace

Rules warpgroup_rules() {
  using enum CostClass;
  return {{"HGMMA", {half_wgmma, Matrix}}, {"QGMMA", {byte_float_wgmma, Matrix}}, {"IGMMA", {integer_wgmma, Matrix}},
          {"BGMMA", {bit_wgmma, Matrix}},  {"WARPGROUP", {fence_or_wait, Wait}},  {"USETMAXREG", {set_budget, Wait}}};
}

void find_empty_products(Listing& listing) {
  for (std::size_t at = 0; at < listing.size(); ++at) {
    Instruction& product = listing[at].instruction;
    if (product.opcode != Opcode::Wgmma || !product.flags.has(Flag::Commit)) continue;
    const auto is_null = [&](const Operand& descriptor) {
      return is_zeroed(listing, at, low(descriptor)) && is_zeroed(listing, at, high(descriptor));
    };
    if (!is_null(product.sources[0]) || !is_null(product.sources[1])) continue;
    Instruction commit = make_instruction({Opcode::WgmmaCommit}, {}, {});
    commit.location = product.location;
    Imported& imported = listing[at].imported;
    imported.steps = {commit};
    imported.principal = 0;
    imported.cost = CostClass::Wait;
    commit.guard = product.guard;
    product = commit;
  }
}

std::vector<std::string> name_roles(Listing& listing) {
  std::vector<std::string> names;
  for (ListedInstruction& one : listing) {
    if (one.instruction.opcode != Opcode::Role) continue;
    Imported& imported = one.imported;
    one.instruction.offset = imported.steps[imported.principal].offset = static_cast<std::int32_t>(names.size());
    const bool grows = !imported.writes.empty();
    names.push_back(fmt::format("{} to {}", grows ? "up" : "down", one.instruction.sources[0].bits));
  }
  return names;
}

}  // namespace gpusim::isa::sass
