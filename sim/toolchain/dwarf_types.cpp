#include "sim/toolchain/dwarf_types.hpp"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>

namespace gpusim::sim {
namespace {

using isa::Type;

constexpr std::size_t kMostFields = 1024;
// Bounds on the work, since a damaged file may have a type that holds itself.
constexpr int kDeepestType = 64;
constexpr int kMostTypesRead = 1 << 16;

std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_attr(&die, attribute, &found) == nullptr) return std::nullopt;
  // DWARF 2, which ptxas writes, gives a member's offset as an expression that adds it.
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_formudata(&found, &number) == 0) return number;
  const bool adds = dwarf_getlocation(&found, &steps, &count) == 0 && count == 1 && steps->atom == DW_OP_plus_uconst;
  return adds ? std::optional(steps->number) : std::nullopt;
}

DeclaredType unknown_type(std::uint32_t bytes) {
  return {bytes, bytes == 0 ? std::vector<Field>() : std::vector<Field>{{.bytes = bytes}}};
}

DeclaredType numbers(std::uint32_t bytes, Type type) {
  if (type == Type::None || bytes == 0 || bytes % bytes_of(type) != 0) return unknown_type(bytes);
  return {bytes, {{.kind = FieldKind::Numbers, .bytes = bytes, .type = type}}};
}

Type number_type(char kind, std::uint64_t bytes) {
  return isa::find_type(fmt::format("{}{}", kind, 8 * bytes)).value_or(Type::None);
}

DeclaredType base_type(Dwarf_Die die, std::uint32_t bytes) {
  const Dwarf_Word encoding = number_of(die, DW_AT_encoding).value_or(DW_ATE_signed);
  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const char kind = encoding == DW_ATE_float ? 'f' : is_signed ? 'i' : 'u';
  return numbers(bytes, number_type(kind, bytes));
}

DeclaredType enumeration(Dwarf_Die die, std::uint32_t bytes) {
  DeclaredType type = numbers(bytes, number_type('i', bytes));
  const std::vector<Dwarf_Die> enumerators = children_of(die);
  if (uniform_type(type.fields) == Type::None || enumerators.empty()) return type;
  const int unused = 64 - bits_of(type.fields[0].type);
  const Dwarf_Word first = number_of(enumerators[0], DW_AT_const_value).value_or(0);
  type.fields[0].first_enumerator = static_cast<std::int64_t>(first << unused) >> unused;
  return type;
}

void add_member(DeclaredType& whole, const DeclaredType& member, const std::string& path, std::uint32_t offset) {
  for (Field field : member.fields) {
    field.path.insert(0, path);
    field.offset += offset;
    whole.fields.push_back(std::move(field));
  }
}

// For a struct with members that are not listed, such as bit-fields.
void fill_gaps(DeclaredType& type) {
  std::vector<Field> fields;
  const auto fill_to = [&](std::uint32_t next) {
    const std::uint32_t end = fields.empty() ? 0 : fields.back().end();
    if (next > end) fields.push_back({.offset = end, .bytes = next - end});
  };
  for (Field& field : type.fields) {
    fill_to(field.offset);
    fields.push_back(std::move(field));
  }
  fill_to(type.bytes);
  type.fields = std::move(fields);
}

class TypeReader {
 public:
  // Within a struct that is itself pointed to, it is enough to know that a field is a pointer.
  DeclaredType type_of(Dwarf_Die holder, int depth = 0, bool is_pointee = false) {
    std::optional<Dwarf_Die> written = referred_by(holder, DW_AT_type);
    Dwarf_Die die;
    if (!written || dwarf_peel_type(&*written, &die) != 0 || depth > kDeepestType || ++types_read_ > kMostTypesRead)
      return {};
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) return pointer(die, depth + 1, is_pointee);
    Dwarf_Word size = 0;
    if (dwarf_aggregate_size(&die, &size) != 0 || size > INT32_MAX) return {};
    const auto bytes = static_cast<std::uint32_t>(size);
    std::vector<Field> known = fields_of_type(text_of(die, DW_AT_name));
    if (!known.empty() && known.back().end() == bytes) return {bytes, std::move(known)};
    switch (tag) {
      case DW_TAG_base_type: return base_type(die, bytes);
      case DW_TAG_enumeration_type: return enumeration(die, bytes);
      case DW_TAG_array_type: return array(type_of(die, depth + 1, is_pointee), bytes);
      case DW_TAG_structure_type:
      case DW_TAG_class_type: return structure(die, bytes, depth + 1, is_pointee);
      default: return unknown_type(bytes);
    }
  }

 private:
  DeclaredType pointer(Dwarf_Die die, int depth, bool is_pointee) {
    std::optional<Dwarf_Die> target = referred_by(die, DW_AT_type);
    Dwarf_Die bare;
    const bool is_known = target && dwarf_peel_type(&*target, &bare) == 0;
    const bool is_followed = is_known && (!is_pointee || dwarf_haschildren(&bare) == 0);
    const DeclaredType pointee = is_followed ? type_of(die, depth, true) : DeclaredType();
    return {sizeof(std::uint64_t), {pointer_to(pointee.fields, target && dwarf_tag(&*target) == DW_TAG_const_type)}};
  }

  static DeclaredType array(const DeclaredType& element, std::uint32_t bytes) {
    if (const Type type = uniform_type(element.fields); type != Type::None) return numbers(bytes, type);
    if (element.fields.empty() || bytes / element.bytes * element.fields.size() > kMostFields)
      return unknown_type(bytes);
    DeclaredType whole{bytes};
    for (std::uint32_t index = 0; index < bytes / element.bytes; ++index)
      add_member(whole, element, fmt::format(".{}", index), index * element.bytes);
    return whole;
  }

  DeclaredType structure(Dwarf_Die die, std::uint32_t bytes, int depth, bool is_pointee) {
    DeclaredType whole{bytes};
    bool is_complete = true;
    for (Dwarf_Die member : children_of(die)) {
      const int tag = dwarf_tag(&member);
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(&member, DW_AT_declaration) != 0)
        continue;
      const DeclaredType type = type_of(member, depth, is_pointee);
      const Dwarf_Word offset = number_of(member, DW_AT_data_member_location).value_or(UINT64_MAX);
      if (type.bytes == 0 || dwarf_hasattr(&member, DW_AT_bit_size) != 0 || offset > bytes ||
          type.bytes > bytes - offset) {
        is_complete = false;
        continue;
      }
      const std::string name = tag == DW_TAG_member ? text_of(member, DW_AT_name) : "";
      add_member(whole, type, name.empty() ? "" : "." + name, offset);
      if (whole.fields.size() > kMostFields) return unknown_type(bytes);
    }
    std::ranges::stable_sort(whole.fields, {}, &Field::offset);
    const auto overlap = [](const Field& low, const Field& high) { return low.end() > high.offset; };
    if (std::ranges::adjacent_find(whole.fields, overlap) != whole.fields.end()) return unknown_type(bytes);
    if (!is_complete) fill_gaps(whole);
    return whole;
  }

  int types_read_ = 0;
};

}  // namespace

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&die, &child); status == 0; status = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

std::string text_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
  return text != nullptr ? text : "";
}

std::optional<Dwarf_Die> referred_by(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), &target) == nullptr) return std::nullopt;
  return target;
}

DeclaredType type_of(Dwarf_Die die) { return TypeReader().type_of(die); }

}  // namespace gpusim::sim
