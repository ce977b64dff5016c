#include "isa/front/ptx/bulk_copies.hpp"

#include "isa/front/ptx/access.hpp"
#include "isa/ir/address_space.hpp"

namespace gpusim::isa::ptx {
namespace {

enum class Route : std::uint8_t { Load, Store, Send, Prefetch };

// A load into the block's own memory may say .shared::cluster too, and needs no cluster for it.
Space take_end(Lowering& in) {
  const std::string_view name = in.take_any({"global", "shared", "shared::cta", "shared::cluster"});
  return name.empty() ? Space::None : name == "global" ? Space::Global : Space::Shared;
}

// Takes the spaces, and the way of completing that goes with them.
Route take_route(Lowering& in) {
  if (in.take("prefetch")) {
    in.require_any({"L2"});
    in.require_any({"global"});
    return Route::Prefetch;
  }
  const Space to = take_end(in);
  const Space from = take_end(in);
  if (to == Space::Global && from == Space::Shared) {
    in.require_any({"bulk_group"});
    return Route::Store;
  }
  if (to != Space::Shared || (from != Space::Global && from != Space::Shared))
    throw Unsupported("needs its destination's space and then its source's, as in .shared::cluster.global");
  in.require_any({"mbarrier::complete_tx::bytes"});
  return from == Space::Global ? Route::Load : Route::Send;
}

Address shared_at(Lowering& in, std::size_t index) { return shared_address_of(in, in.term(index), Space::Shared); }
Operand whole_shared_at(Lowering& in, std::size_t index) { return whole_address(in, shared_at(in, index)); }
Operand global_at(Lowering& in, std::size_t index) {
  return whole_address(in, address_of(in, in.term(index), Space::Global));
}

Operand unsigned_half(Lowering& in, const Term& term) {
  return in.convert(Type::U32, Type::U16, in.source(term, Type::U16));
}

Operand take_multicast_mask(Lowering& in, std::size_t index) {
  if (!in.take("multicast::cluster")) return word(0);
  in.needs(Fact::Clusters);
  return unsigned_half(in, in.term(index));
}

void lower_linear(Lowering& in, Route route, Mode reduction) {
  if (route == Route::Prefetch) return in.emit({Opcode::BulkPrefetch}, {}, {global_at(in, 0), in.source(1, Type::U32)});
  const Operand bytes = in.source(2, Type::U32);
  if (route == Route::Load) {
    const Address to = shared_at(in, 0);
    return in.emit({Opcode::BulkLoad}, {},
                   {to.base, global_at(in, 1), bytes, whole_shared_at(in, 3), take_multicast_mask(in, 4)}, to.offset);
  }
  Operation copy{.opcode = route == Route::Store ? Opcode::BulkStore : Opcode::BulkSend, .mode = reduction};
  if (reduction != Mode::None) {
    copy.type = in.take_type();
    in.take("noftz");
  }
  const Address from = shared_at(in, 1);
  in.emit(copy, {},
          route == Route::Store ? Operands{from.base, global_at(in, 0), bytes}
                                : Operands{from.base, whole_shared_at(in, 0), bytes, whole_shared_at(in, 3)},
          from.offset);
}

// [map, {coordinates}]
struct Box {
  Operand map;  // its generic address
  Operands coordinates;
};

Box box_at(Lowering& in, std::size_t index, std::size_t rank) {
  Term where = in.term(index);
  if (where.kind != Term::Kind::Address || where.items.size() != 2)
    in.refuse(where, "expected [tensor map, {coordinates}]");
  Box box;
  for (const Term& coordinate : in.elements(where.items[1], rank))
    box.coordinates.push_back(in.source(coordinate, Type::I32));
  where.items.pop_back();
  const Address map = address_of(in, where, Space::Generic);
  box.map = whole_address(in, map);
  if (address_type(map.space) == Type::U32)
    box.map = in.compute({Opcode::Pack}, {box.map, word(window_base(map.space) >> 32)});
  return box;
}

void lower_tensor(Lowering& in, Route route, Mode reduction) {
  if (route == Route::Send) throw Unsupported("copies a tensor, which lies in global memory");
  const std::size_t rank = in.require_any({"1d", "2d", "3d", "4d", "5d"})[0] - '0';
  const bool is_im2col = in.take_any({"tile", route == Route::Store ? "im2col_no_offs" : "im2col"}).starts_with('i');
  if (is_im2col && rank < 3) throw Unsupported("needs .3d, .4d or .5d for im2col");
  const Flags flags = is_im2col ? Flag::Im2col : Flags();
  Box box = box_at(in, route == Route::Load ? 1 : 0, rank);
  std::size_t next = route == Route::Load ? 3 : 1;
  if (is_im2col && route != Route::Store) {
    for (const Term& offset : in.elements(in.term(next++), rank - 2))
      box.coordinates.push_back(unsigned_half(in, offset));
  }
  const auto with_coordinates = [&](Operands sources) {
    sources.insert(sources.end(), box.coordinates.begin(), box.coordinates.end());
    return sources;
  };
  if (route == Route::Prefetch)
    return in.emit({.opcode = Opcode::TensorPrefetch, .flags = flags}, {}, with_coordinates({box.map}));
  const Address tile = shared_at(in, route == Route::Load ? 0 : 1);
  if (route == Route::Store) {
    return in.emit({.opcode = Opcode::TensorStore, .mode = reduction, .flags = flags}, {},
                   with_coordinates({tile.base, box.map}), tile.offset);
  }
  in.emit({.opcode = Opcode::TensorLoad, .flags = flags}, {},
          with_coordinates({tile.base, box.map, whole_shared_at(in, 2), take_multicast_mask(in, next)}), tile.offset);
}

}  // namespace

void lower_bulk_copy(Lowering& in) {
  if (in.take("commit_group")) return in.emit({Opcode::BulkCommit}, {}, {});
  if (in.take("wait_group")) {
    return in.emit({.opcode = Opcode::BulkWait, .flags = in.take("read") ? Flag::Read : Flags()}, {},
                   {word(in.immediate(0))});
  }
  drop_cache_hints(in);
  const Route route = take_route(in);
  const bool reduces = (route == Route::Store || route == Route::Send) && in.take("reduce");
  const Mode reduction = reduces ? take_reduction(in) : Mode::None;
  in.take("tensor") ? lower_tensor(in, route, reduction) : lower_linear(in, route, reduction);
}

}  // namespace gpusim::isa::ptx
