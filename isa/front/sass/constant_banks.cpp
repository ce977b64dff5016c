#include "isa/front/sass/constant_banks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/sass/statement.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::uint32_t kUserBank = 3;

// The offsets in bank 0 that differ between targets, as ptxas's own code shows them.
struct DriverFields {
  std::uint32_t parameters, constant_window, parameter_window, environment, reserved_offset, descriptor;
};
constexpr DriverFields kBeforeHopper{0x160, 0x50, 0x40, 0x88, 0x124, 0x118};
constexpr DriverFields kHopper{0x210, 0xD0, 0x198, 0x40, 0x6C, 0x208};

const DriverFields& fields_of(int sm) { return sm >= 90 ? kHopper : kBeforeHopper; }

// The f32 at or just above 1 / size. The code multiplies a block's index by it and truncates, to find the cluster's.
Operand reciprocal_of(Steps& steps, const Operand& size) {
  constexpr std::uint32_t kScaleBits = 31, kFractionBits = 23;
  const Operand below = steps.u32(Opcode::Div, {word((1U << kScaleBits) - 1), size});
  const Operand scaled =
      steps.compute({.opcode = Opcode::Convert, .type = Type::F32, .source_type = Type::U32, .rounding = Rounding::Up},
                    {steps.u32(Opcode::Add, {below, word(1)})});
  return steps.u32(Opcode::Sub, {scaled, word(kScaleBits << kFractionBits)});
}

std::optional<Operand> cluster_field(Steps& steps, std::uint64_t offset) {
  constexpr std::uint64_t kSizes = 0x144, kReciprocals = 0x150, kCounts = 0x15C, kAxesBytes = 12;
  const auto along_axis = [&](Special x, std::uint64_t first) {
    return steps.special(static_cast<Special>(static_cast<int>(x) + (offset - first) / 4));
  };
  if (offset == 0x140) return steps.special(Special::HasClusters);
  if (offset == 0x188) return steps.special(Special::ClusterBlocks);
  if (offset - kSizes < kAxesBytes) return along_axis(Special::ClusterSizeX, kSizes);
  if (offset - kReciprocals < kAxesBytes) return reciprocal_of(steps, along_axis(Special::ClusterSizeX, kReciprocals));
  if (offset - kCounts < kAxesBytes) return along_axis(Special::ClusterCountX, kCounts);
  return std::nullopt;
}

Operand constant_at(Space space, std::uint64_t offset, Width width) { return Operand::constant(space, offset, width); }

}  // namespace

ConstantBanks::ConstantBanks(const Layout& layout, const std::string& kernel, const Attributes& attributes,
                             KernelMemory memory)
    : layout_(layout),
      kernel_(kernel),
      memory_(memory),
      parameter_start_(attributes.parameter_start != 0 ? attributes.parameter_start : fields_of(sm()).parameters),
      variables_(layout.variables()) {
  for (const Parameter& parameter : attributes.parameters)
    parameter_bytes_ = std::max(parameter_bytes_, parameter.offset + parameter.bytes);
  for (const Variable& variable : variables_) {
    if (variable.space == Space::Constant) user_bytes_ = std::max(user_bytes_, variable.address + variable.bytes);
  }
}

Operand ConstantBanks::read(Steps& steps, std::uint32_t bank, std::uint64_t offset, Width width) {
  // The compiler may read ahead of a test that would have kept it in range.
  if (bank == kUserBank)
    return offset < user_bytes_ ? constant_at(Space::Constant, offset, width) : Operand::immediate(0, width);
  if (bank == 0 && offset >= parameter_start_) {
    offset -= parameter_start_;
    return offset < parameter_bytes_ ? constant_at(Space::Param, offset, width) : Operand::immediate(0, width);
  }
  if (bank == 0) {
    const Operand first = driver_field(steps, offset);
    if (width != Width::Pair) return first;
    const Operand second = driver_field(steps, offset + 4);
    return first.is_immediate() && second.is_immediate() ? Operand::immediate(second.bits << 32 | first.bits, width)
                                                         : steps.pack(first, second);
  }
  const Section& section = table_of(bank);
  if (!tables_.contains(&section)) tables_[&section] = layout_.contents(section);
  const std::vector<std::uint8_t>& bytes = tables_[&section];
  std::uint64_t value = 0;
  for (std::uint64_t byte = 0; byte < 8 && offset < bytes.size() && offset + byte < bytes.size(); ++byte)
    value |= std::uint64_t{bytes[offset + byte]} << 8 * byte;
  return Operand::immediate(value, width);
}

Operand ConstantBanks::driver_field(Steps& steps, std::uint64_t offset) {
  constexpr std::uint32_t kEnvironmentBytes = 32 * 4;
  const DriverFields& fields = fields_of(sm());
  const std::uint64_t parameters = window_base(Space::Param);
  const std::map<std::uint64_t, std::uint64_t> pairs{
      {0x18, window_base(Space::Shared)},
      {0x20, window_base(Space::Local)},
      {0x30, 1},  // the grid's number
      {fields.constant_window, window_base(Space::Constant)},
      {fields.parameter_window, sm() >= 90 ? parameters : parameters - parameter_start_},
      {sm() >= 90 ? 0x1A0 : 0x48, parameters + parameter_bytes_},
      {fields.descriptor, 0}};
  if (offset % 4 != 0) throw Unknown(fmt::format("the driver's constant c[0x0][{:#x}]", offset));
  if (const auto pair = pairs.find(offset & ~std::uint64_t{4}); pair != pairs.end())
    return word(pair->second >> 8 * (offset % 8));
  if (offset < 0x18) return steps.special(static_cast<Special>(static_cast<int>(Special::BlockSizeX) + offset / 4));
  if (offset == 0x28) return word(memory_.stack_top);
  if (offset == 0x2C) return steps.special(Special::DynamicSharedBytes);
  if (offset == 0x10C) return steps.special(Special::SmCount);
  if (offset == 0x114) return word(kReservedShared);
  if (offset == 0x13C && sm() >= 90) return all_shared_bytes(steps);
  if (offset == fields.reserved_offset) return reserved_shared_offset(steps);
  // Cooperative groups find the barrier for grid.sync() through the second and the third of these.
  if (offset == fields.environment + 4) return word(grid_workspace() >> 32);
  if (offset == fields.environment + 8) return word(grid_workspace());
  if (offset - fields.environment < kEnvironmentBytes) return word(0);
  if (const std::optional<Operand> field = sm() >= 90 ? cluster_field(steps, offset) : std::nullopt) return *field;
  throw Unknown(fmt::format("the driver's constant c[0x0][{:#x}]", offset));
}

Operand ConstantBanks::all_shared_bytes(Steps& steps) {
  return steps.u32(Opcode::Add, {steps.special(Special::DynamicSharedBytes),
                                 word(memory_.static_shared + (sm() >= 80 ? kReservedShared : 0))});
}

// Cooperative groups keep there what tiles of several warps exchange.
Operand ConstantBanks::reserved_shared_offset(Steps& steps) {
  constexpr std::uint32_t kAlignment = 16;
  uses_reserved_shared_ = true;
  if (sm() >= 90) return word(0);
  const Operand end = steps.u32(
      Opcode::Add, {steps.special(Special::DynamicSharedBytes), word(memory_.static_shared + kAlignment - 1)});
  return steps.u32(Opcode::And, {end, word(-kAlignment)});
}

std::uint64_t ConstantBanks::grid_workspace() {
  constexpr std::uint64_t kBytes = 16;
  const std::uint64_t address = layout_.end_of_globals();
  if (std::ranges::count(variables_, address, &Variable::address) == 0)
    variables_.push_back({.name = "grid_workspace", .bytes = kBytes, .address = address});
  return address;
}

const Section& ConstantBanks::table_of(std::uint32_t bank) const {
  for (const std::string& owner : {"." + kernel_, "." + function_, std::string()}) {
    const Section* section = layout_.module().find_section(fmt::format(".nv.constant{}{}", bank, owner));
    if (section != nullptr && section->size <= kConstantBytes) return *section;
  }
  throw Unknown(fmt::format("constant bank {}", bank));
}

ConstantBanks::Place ConstantBanks::place_of(std::uint32_t bank) {
  constexpr std::uint64_t kAlignment = 256;
  if (bank == 0) return {Space::Param, -static_cast<std::int32_t>(parameter_start_)};
  if (bank == kUserBank) return {Space::Constant, 0};
  const Section& section = table_of(bank);
  auto table = std::ranges::find(variables_, section.name, &Variable::name);
  if (table == variables_.end()) {
    std::uint64_t end = 0;
    for (const Variable& variable : variables_) {
      if (variable.space == Space::Constant) end = std::max(end, variable.address + variable.bytes);
    }
    table = variables_.insert(table, {.name = section.name,
                                      .space = Space::Constant,
                                      .bytes = section.size,
                                      .initial = layout_.contents(section),
                                      .address = round_up(end, kAlignment)});
  }
  return {Space::Constant, static_cast<std::int32_t>(table->address)};
}

}  // namespace gpusim::isa::sass
