#include "isa/front/ptx/memory.hpp"

#include "isa/front/ptx/access.hpp"
#include "isa/front/ptx/bulk_copies.hpp"
#include "isa/front/ptx/mbarriers.hpp"
#include "isa/front/ptx/special_registers.hpp"
#include "isa/ir/address_space.hpp"

namespace gpusim::isa::ptx {
namespace {

// What a load or a store moves.
struct AccessData {
  Type type;
  std::vector<Term> terms;

  int bytes() const { return bytes_of(type) * static_cast<int>(terms.size()); }
  // A vector of 8- or 16-bit elements is accessed as packed words, as on the GPU.
  bool is_packed() const { return bits_of(type) < 32 && terms.size() > 1; }
  Type access_type() const {
    if (is_packed()) return bytes() == 2 ? Type::U16 : Type::U32;
    return bits_of(type) == 16 && is_float(type) ? Type::U16 : type;
  }
};

AccessData take_data(Lowering& in, std::size_t index) {
  const std::string_view vector = in.take_any({"v2", "v4", "v8"});
  if (in.take("b128")) return {Type::B64, in.elements(in.term(index), 2)};
  const Type type = in.take_type();
  if (type == Type::Pred) throw Unsupported("moves a predicate, which has no size in memory");
  return {type, in.elements(in.term(index), vector.empty() ? 1 : vector[1] - '0')};
}

// The words that an access to a parameter in registers touches; none if it goes to memory.
struct ParameterWords {
  Operands words;
  int start = 0;  // the byte within the first
};

ParameterWords parameter_words(Lowering& in, const Term& address, Space space, int bytes) {
  const Term& base = inside_brackets(in, address);
  FunctionContext& context = in.context();
  const Declaration* declared = context.find(base.name).declaration;
  if (space != Space::Param || declared == nullptr || declared->space != Space::Param ||
      context.kernel_offset(*declared) || context.parameters_in_frame().contains(declared)) {
    return {};
  }
  const std::uint64_t offset = base.constant.bits * (base.kind == Term::Kind::Element ? bytes_of(declared->type) : 1);
  if (offset >= declared->bytes || offset % std::min(bytes, 4) != 0)
    in.refuse(base, "this is outside the parameter, or misaligned");
  ParameterWords found{.start = static_cast<int>(offset % 4)};
  for (std::uint64_t index = offset / 4; index * 4 < offset + bytes; ++index)
    found.words.push_back(context.parameter_word(*declared, index));
  return found;
}

Flags take_cache_policy(Lowering& in, Ordering ordering) {
  drop_cache_hints(in);
  Flags flags;
  const std::string_view policy = in.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  if (policy == "cg") flags.set(Flag::BypassL1);
  if (ordering.is_strong || policy == "cv") flags.set(Flag::Volatile);
  if (in.take("nc") || in.name() == "ldu") flags.set(Flag::ReadOnly);
  return flags;
}

void lower_load(Lowering& in) {
  const Space space = take_space(in);
  const Ordering ordering = take_ordering(in);
  const Flags flags = take_cache_policy(in, ordering);
  const AccessData data = take_data(in, 0);
  if (const ParameterWords held = parameter_words(in, in.term(1), space, data.bytes()); !held.words.empty()) {
    return assign_from_words(in, data.terms, data.type, held.words, held.start);
  }
  const Address from = address_of(in, in.term(1), space);
  Operands results;
  if (data.is_packed()) {
    for (int byte = 0; byte < data.bytes(); byte += 4) results.push_back(in.temporary(Type::U32));
  } else {
    for (const Term& term : data.terms) results.push_back(in.result(term, data.type));
  }
  in.emit({.opcode = Opcode::Load, .type = data.access_type(), .space = from.space, .flags = flags}, joined(results),
          {from.base}, from.offset);
  if (data.is_packed()) assign_from_words(in, data.terms, data.type, results);
  order_after(in, ordering);
}

// st.async and red.async
void lower_async_store(Lowering& in, Mode reduction) {
  if (in.has("release")) throw Unsupported(needs_blackwell("asynchronous stores to global memory"));
  take_ordering(in);
  in.require_any({"mbarrier::complete_tx::bytes"});
  const Space space = take_space(in);
  const Address to = shared_address_of(in, in.term(0), space);
  const AccessData data = take_data(in, 1);
  Operands sources;
  for (const Term& term : data.terms) sources.push_back(in.source(term, data.type));
  sources = joined(sources);
  sources.insert(sources.begin(), {to.base, whole_address(in, shared_address_of(in, in.term(2), space))});
  in.emit({.opcode = Opcode::StoreAsync, .type = data.type, .mode = reduction}, {}, sources, to.offset);
}

void lower_store(Lowering& in) {
  if (in.has("bulk")) throw Unsupported(needs_blackwell("bulk stores of zeros"));
  if (in.take("async")) return lower_async_store(in, Mode::None);
  const Space space = take_space(in);
  const Ordering ordering = take_ordering(in);
  const Flags flags = take_cache_policy(in, ordering);
  const AccessData data = take_data(in, 1);
  if (const ParameterWords held = parameter_words(in, in.term(0), space, data.bytes()); !held.words.empty()) {
    Operands words = words_of(in, data.terms, data.type);
    if (data.bytes() < 4)
      words[0] = in.u32(Opcode::BitInsert, {words[0], held.words[0], word(8 * held.start), word(8 * data.bytes())});
    for (std::size_t i = 0; i < words.size(); ++i) in.emit({Opcode::Mov, Type::B32}, {held.words[i]}, {words[i]});
    return;
  }
  const Address to = address_of(in, in.term(0), space);
  Operands sources;
  if (data.is_packed()) {
    sources = words_of(in, data.terms, data.type);
  } else {
    for (const Term& term : data.terms) sources.push_back(in.source(term, data.type));
  }
  sources = joined(sources);
  sources.insert(sources.begin(), to.base);
  order_before(in, ordering);
  in.emit({.opcode = Opcode::Store, .type = data.access_type(), .space = to.space, .flags = flags}, {}, sources,
          to.offset);
}

// atom, and red, which gives nothing back. A vector is atomic element by element.
void lower_atomic(Lowering& in) {
  if (in.name() == "red" && in.take("async")) return lower_async_store(in, take_reduction(in));
  if (in.has("b128")) throw Unsupported("updates 128 bits at once; gpusim's atomics have up to 64");
  const std::size_t first = in.name() == "atom" ? 1 : 0;
  const Ordering ordering = take_ordering(in);
  const Mode mode = in.take_mode({{"add", Mode::Add},
                                  {"min", Mode::Min},
                                  {"max", Mode::Max},
                                  {"and", Mode::And},
                                  {"or", Mode::Or},
                                  {"xor", Mode::Xor},
                                  {"inc", Mode::Inc},
                                  {"dec", Mode::Dec},
                                  {"exch", Mode::Exchange},
                                  {"cas", Mode::CompareSwap}});
  in.take("noftz");
  drop_cache_hints(in);
  const Address at = address_of(in, in.term(first), take_space(in));
  const AccessData data = take_data(in, first + 1);
  Operands olds;
  order_before(in, ordering);
  for (std::size_t i = 0; i < data.terms.size(); ++i) {
    Operands sources{at.base, in.source(data.terms[i], data.type)};
    if (mode == Mode::CompareSwap) sources.push_back(in.source(first + 2, data.type));
    if (first == 1) olds.push_back(in.temporary(data.type));
    in.emit({.opcode = Opcode::Atomic, .type = data.type, .mode = mode, .space = at.space},
            first == 1 ? Operands{olds.back()} : Operands{}, sources,
            static_cast<std::int32_t>(at.offset + i * bytes_of(data.type)));
  }
  for (std::size_t i = 0; i < olds.size(); ++i) in.assign(in.elements(in.term(0), olds.size())[i], data.type, olds[i]);
  order_after(in, ordering);
}

void lower_cvta(Lowering& in) {
  const bool leaves_generic = in.take("to");
  const Space space = take_space(in);
  const Type type = in.take_type();
  if (space == Space::Global) return in.assign(in.term(0), type, in.source(1, type));
  const Operand low = in.source(in.term(1), Type::U32);
  if (bits_of(type) == 32) return in.assign(in.term(0), type, low);
  const Operand wide = in.convert(Type::U64, Type::U32, low);
  if (leaves_generic) return in.assign(in.term(0), type, wide);
  in.emit_result({Opcode::Add, Type::U64}, {wide, constant(Type::U64, window_base(space))});
}

void lower_isspacep(Lowering& in) {
  const bool in_any_block = in.has("shared::cluster");
  const Space space = take_space(in);
  const auto [low, window] = in.unpack(in.source(1, Type::U64));
  if (space == Space::Shared && !in_any_block) {
    const Operand place = in.u32(Opcode::FunnelRight, {low, window, word(kClusterRankShift)});
    const Operand unranked = word(window_base(space) >> kClusterRankShift);
    Operand is_own = in.compare(Mode::Eq, Type::U32, place, unranked);
    if (in.context().module().maps_addresses()) {
      const Operand ranked = in.u32(Opcode::Add3, {unranked, special_register(in, "%cluster_ctarank"), word(1)});
      is_own = in.compute(Opcode::Or, Type::Pred, {is_own, in.compare(Mode::Eq, Type::U32, place, ranked)});
    }
    return in.assign(in.term(0), Type::Pred, is_own);
  }
  const Space against = space == Space::Global ? Space::Shared : space;  // the lowest window
  in.emit_result({.opcode = Opcode::Compare, .type = Type::U32, .mode = space == Space::Global ? Mode::Lt : Mode::Eq},
                 {window, word(window_base(against) >> 32)});
}

// A texture has one level, so a level of detail or a gradient changes nothing.
void lower_tex(Lowering& in) {
  const std::string_view level = in.take_any({"base", "level", "grad"});
  const Mode mode = in.take_mode({{"1d", Mode::Dim1}, {"2d", Mode::Dim2}, {"3d", Mode::Dim3}});
  in.require_any({"v4"});
  const Type type = in.take_type();
  const Type coordinate = in.take_type();
  if (bits_of(type) != 32 || type == Type::F16x2) throw Unsupported("fetches halves; fetch .f32 and convert");
  const Term& where = in.term(1);
  if (where.kind != Term::Kind::Address || where.items.size() < 2)
    in.refuse(where, "expected [texture, {coordinates}]");
  const std::size_t plain_operands = level == "level" ? 3 : level == "grad" ? 4 : 2;
  in.term(plain_operands - 1);
  if (in.size() > plain_operands)
    throw Unsupported("has a texel offset or a depth to compare, which gpusim does not model");

  std::vector<Term> coordinates = in.elements(where.items.back());
  const std::size_t dimensions = mode == Mode::Dim1 ? 1 : mode == Mode::Dim2 ? 2 : 3;
  if (coordinates.size() < dimensions) in.refuse(where.items.back(), "expected a coordinate for each dimension");
  Operands sources, results;
  for (std::size_t i = 0; i < dimensions; ++i) sources.push_back(in.source(coordinates[i], coordinate));
  sources = joined(sources);
  sources.insert(sources.begin(), in.source(where.items[0], Type::U64));
  const auto [channels, is_resident] = in.sides(in.term(0));
  for (const Term& channel : in.elements(channels, 4)) results.push_back(in.result(channel, type));
  in.emit({.opcode = Opcode::Texture, .type = type, .source_type = coordinate, .mode = mode}, joined(results), sources);
  if (!is_resident.is_sink()) in.assign(is_resident, Type::Pred, Operand::boolean(true));
}

void lower_copy(Lowering& in) {
  const bool bypasses = in.require_any({"ca", "cg"}) == "cg";
  const bool has_policy = in.has("L2::cache_hint");
  drop_cache_hints(in);
  const Address to = shared_address_of(in, in.term(0), take_space(in));
  const Address from = address_of(in, in.term(1), take_space(in));
  const std::uint64_t bytes = in.immediate(2);
  if (bytes != 4 && bytes != 8 && bytes != 16) in.refuse(in.term(2), "expected 4, 8 or 16");
  Operand read = word(bytes);
  if (in.size() > (has_policy ? 4U : 3U)) {
    const Term& limit = in.term(3);
    const bool is_predicate = limit.kind == Term::Kind::Name && in.named(limit).width == Width::Predicate;
    read =
        is_predicate ? in.select(Type::U32, in.source(limit, Type::Pred), word(0), read) : in.source(limit, Type::U32);
  }
  in.emit({.opcode = Opcode::CopyAsync, .flags = bypasses ? Flag::BypassL1 : Flags{}}, {},
          {to.base, whole_address(in, from), word(bytes), read}, to.offset);
}

void lower_cp(Lowering& in) {
  in.require_any({"async"});
  if (in.take("bulk")) return lower_bulk_copy(in);
  if (in.take("mbarrier")) return lower_copy_arrive(in);
  const std::string_view kind = in.take_any({"commit_group", "wait_group", "wait_all"});
  if (kind.empty()) return lower_copy(in);
  if (kind != "wait_group") in.emit({Opcode::CopyCommit}, {}, {});
  if (kind != "commit_group") in.emit({Opcode::CopyWait}, {}, {word(kind == "wait_group" ? in.immediate(0) : 0)});
}

// Hints change no result, and the cache model takes none.
void lower_hint(Lowering& in) {
  take_space(in);
  in.take_any({"L1", "L2", "tensormap"});
  drop_cache_hints(in);
  in.term(std::max<std::size_t>(in.size(), 1) - 1);
}

void lower_createpolicy(Lowering& in) {
  in.require_any({"fractional", "range", "cvt"});
  in.take("b64");
  lower_hint(in);
  in.assign(in.term(0), Type::B64, constant(Type::B64, 0));
}

}  // namespace

Rules memory_rules() {
  return {
      {"ld", lower_load},
      {"ldu", lower_load},
      {"st", lower_store},
      {"atom", lower_atomic},
      {"red", lower_atomic},
      {"cvta", lower_cvta},
      {"isspacep", lower_isspacep},
      {"tex", lower_tex},
      {"cp", lower_cp},
      {"prefetch", lower_hint},
      {"prefetchu", lower_hint},
      {"applypriority", lower_hint},
      {"discard", lower_hint},
      {"createpolicy", lower_createpolicy},
  };
}

}  // namespace gpusim::isa::ptx
