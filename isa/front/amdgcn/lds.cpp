#include "isa/front/amdgcn/lds.hpp"

#include "isa/front/amdgcn/access.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// With addtid there is no address in a register.
Place lds_place(Translation& in) {
  const Operand address = in.take_suffix("addtid") ? lane_word_at_m0(in) : in.read_next(Type::U32);
  return {Space::Shared, address, static_cast<std::int32_t>(in.take_number("offset").value_or(0))};
}

void lds_load(Translation& in) {
  const Transfer transfer = take_transfer(in);
  const Term& to = in.next();
  load_into(in, to, lds_place(in), transfer);
}

void lds_store(Translation& in) {
  const Transfer transfer = take_transfer(in);
  const Place place = lds_place(in);
  store_from(in, in.next(), place, transfer);
}

// Two elements, at offsets that count elements or runs of 64 of them.
template <bool Loads, bool IsStrided>
void lds_pair(Translation& in) {
  const Transfer transfer = take_transfer(in);
  const std::int32_t unit =
      static_cast<std::int32_t>(4 * transfer.count) * (in.take_suffix("stride64") || IsStrided ? 64 : 1);
  const std::optional<Term> to = Loads ? std::optional(in.next()) : std::nullopt;
  Place place{Space::Shared, in.read_next(Type::U32)};
  Operands values;
  for (const char* offset : {"offset0", "offset1"}) {
    place.offset = unit * static_cast<std::uint8_t>(in.take_number(offset).value_or(0));
    if (to) {
      std::ranges::copy(emit_load(in, place, transfer), std::back_inserter(values));
    } else {
      store_from(in, in.next(), place, transfer);
    }
  }
  if (to) in.write_words(*to, values);
  in.counters.accesses_twice = true;
}

void lds_atomic(Translation& in) {
  const std::string name = in.next_suffix();
  const Update update = take_update(in, name);
  const std::optional<Term> to = in.take_suffix("rtn") ? std::optional(in.next()) : std::nullopt;
  const Place place = lds_place(in);
  Operands values{in.read_next(update.type)};
  // RDNA 3 gives the new value first.
  if (update.mode == Mode::CompareSwap)
    values.insert(name == "cmpstore" ? values.begin() : values.end(), in.read_next(update.type));
  emit_update(in, to, place, update, values);
}

}  // namespace

Rules lds_rules() {
  return {{"ds_read", lds_load},
          {"ds_load", lds_load},
          {"ds_write", lds_store},
          {"ds_store", lds_store},
          {"ds_read2", lds_pair<true, false>},
          {"ds_read2st64", lds_pair<true, true>},
          {"ds_load_2addr", lds_pair<true, false>},
          {"ds_write2", lds_pair<false, false>},
          {"ds_write2st64", lds_pair<false, true>},
          {"ds_store_2addr", lds_pair<false, false>},
          {"ds", lds_atomic}};
}

}  // namespace gpusim::isa::amdgcn
