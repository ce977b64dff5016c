#include "python/native/entries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/front/data_fields.hpp"

namespace gpusim::python {
namespace {

using isa::DataSpec;
using isa::Type;
using sim::FieldKind;

constexpr const char* kArguments = "args";

bool is_untyped(const GivenPiece& piece) { return piece.kind == PieceKind::Integer || piece.kind == PieceKind::Real; }

Entry entry_of(const GivenPiece& piece, std::string name, const char* origin) {
  Entry entry{{.name = std::move(name), .origin = origin}, piece.memory};
  read_keys(entry.spec, piece.keys);
  return entry;
}

[[noreturn]] void refuse(const DataSpec& spec, std::string_view message) { refuse_data(spec, {}, message); }

bool is_zero(const DataSpec& spec) { return spec.value && spec.value->front().whole == 0; }

// np.prod gives int64 and np.sqrt float64 where Python's own numbers are meant.
void free_type_of_other_size(const GivenPiece& piece, DataSpec& spec, std::uint32_t bytes) {
  if (piece.kind == PieceKind::Scalar && std::cmp_not_equal(bytes_of(spec.type.value()), bytes)) spec.type.reset();
}

void fit_to_slot(const GivenPiece& piece, const sim::Field& slot, DataSpec& spec) {
  const bool is_address = piece.memory || piece.kind == PieceKind::Null;
  if (slot.kind != FieldKind::Numbers) {
    if (slot.kind == FieldKind::Pointer && piece.kind == PieceKind::Integer && is_zero(spec)) {
      spec.type.emplace(Type::U64);
    } else if (!is_address && piece.kind != PieceKind::Bytes && spec.type != Type::U64) {
      refuse(spec, slot.kind == FieldKind::Pointer
                       ? "the parameter is a pointer, so give it an array, a gpusim.Buffer or None, not a number"
                       : "the parameter is a CUtensorMap, so give it a gpusim.TensorMap, not a number");
    }
    return;
  }
  // A texture object is an unsigned long long.
  if (is_address && slot.type != Type::U64)
    refuse(spec, fmt::format("the parameter is {}, so give it a number, not an array or None", name_of(slot.type)));
  if (piece.kind == PieceKind::Scalar || is_untyped(piece)) spec.type.emplace(slot.type);
}

// The packer gives an untyped number the parameter's type, but machine code and clang's PTX have only its size.
void fit_to_size(const GivenPiece& piece, const isa::Parameter& parameter, bool is_typed, DataSpec& spec) {
  const bool is_real = piece.kind == PieceKind::Real || (piece.kind == PieceKind::Scalar && is_float(*spec.type));
  free_type_of_other_size(piece, spec, parameter.bytes);
  if (parameter.is_buffer && is_untyped(piece) && !is_zero(spec))
    refuse(spec, "the parameter is a pointer, so give it an array, a gpusim.Buffer or None, not a number");
  if ((piece.memory || piece.kind == PieceKind::Null) && parameter.bytes < sizeof(std::uint64_t))
    refuse(spec, "the parameter is no pointer, so give it a number, not an array or None");
  if (spec.type || is_typed) return;
  const auto type = isa::find_type(fmt::format("{}{}", is_real ? 'f' : 'b', 8 * parameter.bytes));
  if (!type || (is_real && parameter.bytes < sizeof(float))) {
    refuse(spec, fmt::format("the parameter has {} bytes of unknown type, so give it a NumPy scalar, a tuple of "
                             "them, or bytes",
                             parameter.bytes));
  }
  spec.type.emplace(*type);
}

// NumPy makes such arrays unless told otherwise, and GPUs seldom take them.
bool is_numpys_default(const DataSpec& spec) { return spec.type == Type::F64 || spec.type == Type::I64; }

// `pointee` is the declared type, or None. It catches outputs too, of which the code's loads say nothing.
void require_type_in_use(const DataSpec& spec, const sim::ParameterUse& use, Type pointee) {
  const Type held = spec.type.value();
  if (pointee == Type::None && is_float(use.element)) pointee = use.element;
  std::string wanted = sim::misreading(use, held, true);
  const bool takes_any_bits = bits_of(pointee) <= 8 || pointee == Type::U64 || pointee == Type::B64;
  if (wanted.empty() && is_numpys_default(spec) && pointee != held && !takes_any_bits) wanted = name_of(pointee);
  if (wanted.empty()) return;
  refuse(spec, fmt::format("it holds {}, but the kernel takes {}; convert it, as with astype, or to pass its bits "
                           "wrap it in gpusim.Pointer",
                           name_of(held), wanted));
}

Type pointee_of(const sim::Field& slot) { return slot.pointee == FieldKind::Numbers ? slot.type : Type::None; }

Entry padding_entry(const std::string& name, std::uint32_t from, std::uint32_t to) {
  const std::string zeros = fmt::to_string(fmt::join(std::vector<int>(to - from), ","));
  return entry_of({PieceKind::Bytes, {{"type", "u8"}, {"value", zeros}}}, fmt::format("{}.padding{}", name, from),
                  kArguments);
}

// PTX from nvcc and .isa tell floats from integers. A kernel of machine code has one instruction until it is imported.
bool has_exact_type(const isa::Function& kernel, const isa::Parameter& parameter) {
  if (parameter.type == Type::None || info(parameter.type).kind == isa::TypeKind::Bits) return false;
  return is_float(parameter.type) || kernel.blocks.size() > 1 || kernel.blocks.front().instructions.size() > 1;
}

std::vector<Entry> struct_entries(const Parameters& parameters, std::size_t index, const std::string& name,
                                  const GivenArgument& given) {
  const std::vector<sim::Field> slots = parameters.slots(index);
  const isa::Parameter& parameter = parameters.kernel().parameters[index];
  const bool is_matched = slots.size() == given.pieces.size();
  std::vector<Entry> entries;
  std::uint32_t end = 0;
  for (std::size_t i = 0; i < given.pieces.size(); ++i) {
    const GivenPiece& piece = given.pieces[i];
    const bool has_path = is_matched && std::ranges::count(slots, slots[i].path, &sim::Field::path) == 1;
    Entry entry = entry_of(piece, has_path ? name + slots[i].path : fmt::format("{}.{}", name, i), kArguments);
    if (is_matched) {
      if (slots[i].offset > end) entries.push_back(padding_entry(name, end, slots[i].offset));
      end = slots[i].end();
      fit_to_slot(piece, slots[i], entry.spec);
      if (piece.kind == PieceKind::Array)
        require_type_in_use(entry.spec, parameters.use_at(parameter.offset + slots[i].offset), pointee_of(slots[i]));
    } else if (is_untyped(piece)) {
      refuse(entry.spec, slots.empty()
                             ? "the types of this struct's fields are not known, so give its numbers as "
                               "NumPy scalars, such as np.float32(2)"
                             : fmt::format("the struct has {} fields, not {}", slots.size(), given.pieces.size()));
    }
    entries.push_back(std::move(entry));
  }
  if (is_matched && end < parameter.bytes) entries.push_back(padding_entry(name, end, parameter.bytes));
  return entries;
}

}  // namespace

void read_keys(DataSpec& spec, const Keys& keys) {
  for (const auto& [key, text] : keys) read_field(spec, key, text);
}

std::vector<Entry> parameter_entries(Parameters& parameters, std::size_t index, const std::string& name,
                                     const GivenArgument& given, Type written) {
  const isa::Parameter& parameter = parameters.kernel().parameters[index];
  const bool is_typed = has_exact_type(parameters.kernel(), parameter);
  if (!is_typed && written == Type::None && parameters.slots(index).empty() &&
      std::ranges::any_of(given.pieces, is_untyped))
    parameters.read_debug_info();
  if (given.pieces.size() != 1) return struct_entries(parameters, index, name, given);

  const GivenPiece& piece = given.pieces.front();
  Entry entry = entry_of(piece, name, kArguments);
  const std::vector<sim::Field> slots = parameters.slots(index);
  if (slots.size() == 1) {
    fit_to_slot(piece, slots.front(), entry.spec);
  } else if (!slots.empty() && is_untyped(piece)) {
    refuse(entry.spec, fmt::format("the parameter is a struct of {} fields, so give it a tuple", slots.size()));
  } else {
    if (is_untyped(piece) && written != Type::None) entry.spec.type.emplace(written);
    fit_to_size(piece, parameter, is_typed, entry.spec);
  }
  if (piece.kind == PieceKind::Array) {
    const sim::ParameterUse use = parameters.use_at(parameter.offset);
    if (slots.empty() && is_numpys_default(entry.spec) && use.element != entry.spec.type) parameters.read_debug_info();
    const std::vector<sim::Field> declared = parameters.slots(index);
    require_type_in_use(entry.spec, use, declared.size() == 1 ? pointee_of(declared.front()) : Type::None);
  }
  return {std::move(entry)};
}

Entry replacing_entry(const DataSpec& old, const GivenArgument& given) {
  if (given.pieces.size() != 1) refuse({.name = old.name, .origin = kArguments}, "it takes one value, not a tuple");
  const GivenPiece& piece = given.pieces.front();
  Entry entry = entry_of(piece, old.name, kArguments);
  if (old.type && (is_untyped(piece) || piece.kind == PieceKind::Scalar)) entry.spec.type.emplace(*old.type);
  return entry;
}

Entry variable_entry(Parameters& parameters, const isa::Variable* variable, const GivenArgument& given) {
  const GivenPiece& piece = given.pieces.at(0);
  Entry entry = entry_of(piece, given.name, "globals");
  DataSpec& spec = entry.spec;
  if (variable == nullptr) {
    // The launch plan refuses the name, and suggests another.
    if (!spec.type) spec.type.emplace(Type::F64);
    return entry;
  }
  if (!is_untyped(piece) && (!is_numpys_default(spec) || piece.kind == PieceKind::Address)) return entry;
  parameters.read_debug_info();
  const Type declared = parameters.type_of(*variable);
  if (declared == Type::None) {
    if (spec.type) return entry;
    refuse(spec, "the variable's type is not known, so give it a NumPy scalar or array");
  }
  if (!piece.memory) {
    spec.type.emplace(declared);
  } else if (is_float(declared) != is_float(*spec.type) || bits_of(declared) != bits_of(*spec.type)) {
    refuse(spec, fmt::format("it holds {}, but the variable holds {}; convert it, as with astype", name_of(*spec.type),
                             name_of(declared)));
  }
  return entry;
}

}  // namespace gpusim::python
