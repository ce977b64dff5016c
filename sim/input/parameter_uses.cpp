#include "sim/input/parameter_uses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "isa/ir/tensor_map.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::sim {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Type;

bool carries_pointer(const Instruction& instruction, std::size_t source) {
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Add:
    case Opcode::Select:
    case Opcode::Unpack: return true;
    case Opcode::Sub: return source == 0;
    case Opcode::Mad:
    case Opcode::MadWide: return source == 2;
    default: return false;
  }
}

bool is_tensor_copy(const Instruction& instruction) {
  return is_one_of(instruction.opcode, {Opcode::TensorLoad, Opcode::TensorStore, Opcode::TensorPrefetch});
}

// Of a copy, the source that gives the global address or the tensor map.
std::size_t global_source(const Instruction& copy) { return has_address(copy.opcode) ? 1 : 0; }

void note_tensor_copy(ParameterUse& use, const Instruction& copy) {
  const std::size_t count = copy.sources.size() - (copy.opcode == Opcode::TensorLoad ? 4 : global_source(copy) + 1);
  const bool is_store = copy.opcode == Opcode::TensorStore;
  use.is_im2col = copy.flags.has(isa::Flag::Im2col);
  use.tensor_axes = static_cast<int>(use.is_im2col && !is_store ? count / 2 + 1 : count);
  use.is_read = use.is_read || !is_store;
}

void note_access(ParameterUse& use, const Instruction& instruction, std::size_t source) {
  if (is_tensor_copy(instruction) && source == global_source(instruction)) note_tensor_copy(use, instruction);
  const bool addresses =
      source == 0 && has_address(instruction.opcode) && instruction.sources[0].width == isa::Width::Pair;
  const bool fetches = source == 0 && instruction.opcode == Opcode::Texture;
  const bool hands_on =
      instruction.opcode == Opcode::Call ||
      (is_one_of(instruction.opcode, {Opcode::CopyAsync, Opcode::BulkLoad, Opcode::BulkStore}) && source == 1);
  if (!addresses && !fetches && !hands_on) return;
  use.is_pointer = true;
  use.is_read =
      use.is_read || instruction.opcode == Opcode::Load || (!addresses && instruction.opcode != Opcode::BulkStore);
  if (use.element == Type::None && !hands_on) use.element = instruction.type;
  if (addresses && !has_fact(instruction.opcode, isa::Fact::JoinsSources)) use.read_as.insert(instruction.type);
  // What a callee or a copy does is not seen.
  use.widest_access = std::max(use.widest_access, addresses ? bytes_accessed(instruction) : UINT32_MAX);
  if (fetches) use.texture_dimensions = 1 + static_cast<int>(instruction.mode) - static_cast<int>(isa::Mode::Dim1);
}

// The constant by which the instruction multiplies an index; 0 if it is no such product.
std::uint64_t factor_of(const Instruction& instruction) {
  if (instruction.sources.size() < 2 || !instruction.sources[1].is_immediate()) return 0;
  const std::uint64_t bits = instruction.sources[1].bits;
  if (instruction.opcode == Opcode::ShiftLeft) return bits < 64 ? std::uint64_t{1} << bits : 0;
  return is_one_of(instruction.opcode, {Opcode::Mul, Opcode::Mad, Opcode::MadWide}) ? bits : 0;
}

bool stores_halves(std::span<const Instruction> code) {
  const auto stores = [&](std::size_t half) {
    const Instruction& store = code[1 + half];
    return store.opcode == Opcode::Store && store.sources.size() == 2 && store.sources[1] == code[0].results[half];
  };
  return code.size() > 2 && code[0].opcode == Opcode::Unpack && stores(0) && stores(1);
}

bool sets_constant_field(const Instruction& insert, isa::BitField field) {
  return insert.opcode == Opcode::BitInsert && insert.sources[0].is_immediate() &&
         insert.sources[2] == Operand::immediate(field.first) && insert.sources[3] == Operand::immediate(field.bits);
}

// Which copies use that map is not seen.
void note_map_of(ParameterUse& use, Type element) {
  use.is_pointer = use.is_read = true;
  use.widest_access = UINT32_MAX;
  if (use.element == Type::None) use.element = element;
}

class Tracer {
 public:
  explicit Tracer(const isa::Function& kernel)
      : readers_(kernel.values.size()), factors_(kernel.values.size()), constants_(kernel.values.size()) {
    isa::ValueMap<int> writes(kernel);
    for_each_instruction(kernel, [&](const Instruction& writer) {
      for_each_written(writer, [&](isa::ValueId value) { ++writes[value]; });
    });
    find_mapped_addresses(kernel);
    for (const isa::Block& block : kernel.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (!instruction.results.empty() && instruction.results[0].is_value()) {
          factors_[instruction.results[0].index] = factor_of(instruction);
          if (writes[instruction.results[0].value()] == 1)
            constants_[instruction.results[0].index] = constant_given_by(instruction);
        }
        for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
          if (instruction.sources[i].is_value()) readers_[instruction.sources[i].index].emplace_back(&instruction, i);
        }
      }
    }
  }

  // Follows a value through the copies and sums that an address survives.
  void trace(const Operand& loaded, ParameterUse& use) const {
    std::set<std::uint32_t> seen{loaded.index};
    for (std::vector<std::uint32_t> pending{loaded.index}; !pending.empty();) {
      const std::uint32_t value = pending.back();
      pending.pop_back();
      for (const auto& [instruction, source] : readers_[value]) {
        note_access(use, *instruction, source);
        if (const auto mapped = mapped_.find(instruction); mapped != mapped_.end()) note_map_of(use, mapped->second);
        if (carries_pointer(*instruction, source)) use.strides.insert(stride_added_by(*instruction, source));
        for (const Operand& result : instruction->results) {
          if (carries_pointer(*instruction, source) && seen.insert(result.index).second)
            pending.push_back(result.index);
        }
      }
    }
  }

  // Of a value that is only ever compared with constants, as by a switch.
  std::optional<std::int64_t> first_case_of(const Operand& loaded) const {
    std::set<std::int64_t> cases;
    for (const auto& [reader, source] : readers_[loaded.index]) {
      if (reader->opcode != Opcode::Compare || source != 0 || !reader->sources[1].is_immediate()) return std::nullopt;
      if (reader->mode == isa::Mode::Eq || reader->mode == isa::Mode::Ne)
        cases.insert(static_cast<std::int32_t>(reader->sources[1].bits));
    }
    return cases.size() > 1 ? std::optional(*cases.begin()) : std::nullopt;
  }

  std::optional<std::uint64_t> constant_in(const Operand& operand) const {
    if (operand.is_value()) return constants_[operand.index];
    return operand.is_immediate() ? std::optional(operand.bits) : std::nullopt;
  }

 private:
  // tensormap.replace of an address is an unpack and a store of each half; of the element, an insertion of its code.
  void find_mapped_addresses(const isa::Function& kernel) {
    namespace field = isa::tensor_map;
    if (std::ranges::count(kernel.needs, isa::Fact::CopyEngine, &isa::HardwareNeed::unit) == 0) return;
    const Instruction* latest = nullptr;
    for (const isa::Block& block : kernel.blocks) {
      const std::span<const Instruction> code = block.instructions;
      for (std::size_t i = 0; i < code.size(); ++i) {
        if (stores_halves(code.subspan(i))) {
          // A stride is stored so too, once it is shifted.
          if (i > 0 && code[i - 1].opcode == Opcode::ShiftRight) continue;
          mapped_[latest = &code[i]] = Type::None;
        } else if (latest != nullptr && sets_constant_field(code[i], field::kElement.bits)) {
          const std::uint64_t element = code[i].sources[0].bits;
          if (element < field::kElements.size()) mapped_[latest] = field::kElements[element];
        }
      }
    }
  }

  // As far as the address of a parameter is made of constants.
  std::optional<std::uint64_t> constant_given_by(const Instruction& instruction) const {
    if (!is_one_of(instruction.opcode, {Opcode::Mov, Opcode::Convert, Opcode::Add, Opcode::Pack})) return std::nullopt;
    const std::optional<std::uint64_t> a = constant_in(instruction.sources.front());
    const std::optional<std::uint64_t> b = constant_in(instruction.sources.back());
    if (!a || !b) return std::nullopt;
    return instruction.opcode == Opcode::Add ? *a + *b : instruction.opcode == Opcode::Pack ? *a | *b << 32 : *a;
  }

  std::uint64_t stride_added_by(const Instruction& sum, std::size_t pointer) const {
    if (sum.opcode != Opcode::Add) return factor_of(sum);
    const Operand& index = sum.sources[1 - pointer];
    return index.is_value() ? factors_[index.index] : 0;
  }

  std::map<const Instruction*, Type> mapped_;  // the unpack of each address that goes into a map, with its element
  std::vector<std::vector<std::pair<const Instruction*, std::size_t>>> readers_;  // by value
  std::vector<std::uint64_t> factors_;                                            // the same
  std::vector<std::optional<std::uint64_t>> constants_;                           // the same
};

// Vectors, bytes and unsigned words are left out, since kernels move any data as those.
Type pointee_of(std::string_view type) {
  constexpr auto kPointees = std::to_array<std::pair<std::string_view, Type>>({{"float", Type::F32},
                                                                               {"double", Type::F64},
                                                                               {"__half", Type::F16},
                                                                               {"__nv_bfloat16", Type::BF16},
                                                                               {"int", Type::I32},
                                                                               {"long", Type::I64},
                                                                               {"long long", Type::I64}});
  for (const auto& [name, pointee] : kPointees) {
    for (const std::string_view suffix : {"*", " const*", " volatile*"}) {
      if (type == fmt::format("{}{}", name, suffix)) return pointee;
    }
  }
  return Type::None;
}

}  // namespace

std::string misreading(const ParameterUse& use, Type held, bool is_from_file) {
  // Unsigned integers are how raw bits are given, and an integer load may only copy a float.
  const bool holds_numbers = isa::is_float(held) || (is_from_file && is_signed(held));
  if (!holds_numbers || use.texture_dimensions != 0) return "";
  // Bytes are packed four to an int, as for dp4a.
  const bool is_packed = held == Type::I8 && use.declared == Type::I32;
  if (use.declared != Type::None && use.declared != held && !is_packed) return std::string(name_of(use.declared));
  if (use.declared != Type::None || use.read_as.empty()) return "";
  const Type read = *use.read_as.begin();
  const auto is_other_float = [&](Type type) {
    return isa::is_float(type) && (!isa::is_float(held) || bits_of(type) != bits_of(held));
  };
  if (std::ranges::all_of(use.read_as, is_other_float)) return std::string(name_of(read));
  const bool steps_within_elements = use.widest_access > 1 && std::cmp_less(use.widest_access, bytes_of(held)) &&
                                     use.strides.contains(use.widest_access);
  return steps_within_elements ? fmt::format("elements of {} bytes", use.widest_access) : "";
}

std::map<std::uint32_t, ParameterUse> parameter_uses(const isa::Function& kernel) {
  const Tracer tracer(kernel);
  std::map<std::uint32_t, ParameterUse> uses;
  for (const isa::Block& block : kernel.blocks) {
    for (const Instruction& load : block.instructions) {
      if (load.opcode != Opcode::Load || load.space != isa::Space::Param) continue;
      const std::optional<std::uint64_t> base = tracer.constant_in(load.sources[0]);
      for (std::size_t i = 0; base && i < load.results.size(); ++i) {
        ParameterUse& use = uses[*base + load.offset + i * bytes_of(load.type)];
        use.loaded_as = load.type;
        if (load.results[i].is_value() && isa::is_integer(load.type) && bits_of(load.type) == 64)
          tracer.trace(load.results[i], use);
        if (load.results[i].is_value() && isa::is_integer(load.type) && bits_of(load.type) == 32)
          use.first_case = tracer.first_case_of(load.results[i]);
      }
    }
  }
  for_each_instruction(kernel, [&](const Instruction& copy) {
    const std::uint64_t map =
        is_tensor_copy(copy) ? tracer.constant_in(copy.sources[global_source(copy)]).value_or(0) : 0;
    if (isa::space_of_generic(map) == isa::Space::Param) note_tensor_copy(uses[static_cast<std::uint32_t>(map)], copy);
  });
  const std::vector<std::string> types = parameter_types(kernel.name);
  for (std::size_t i = 0; types.size() == kernel.parameters.size() && i < types.size(); ++i) {
    if (const Type pointee = pointee_of(types[i]); pointee != Type::None)
      uses[kernel.parameters[i].offset].declared = pointee;
  }
  return uses;
}

}  // namespace gpusim::sim
