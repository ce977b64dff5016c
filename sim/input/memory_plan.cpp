#include "sim/input/memory_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/front/data_fields.hpp"
#include "sim/device/address_map.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/npy.hpp"

namespace gpusim::sim {
namespace {

using isa::DataSpec;

constexpr std::size_t kMostPieces = std::size_t{1} << 22;

NpyArray read_array_of(const DataSpec& spec, const isa::DataField<std::filesystem::path>& file) {
  try {
    return read_npy(file.value());
  } catch (const InputError& error) {
    refuse_data(spec, file.at, error.what());
  }
}

// Each lies within the addresses from `first` up to `end`.
Heap::Blocks read_pieces(const DataSpec& spec, std::uint64_t first, std::uint64_t end) {
  const NpyArray table = read_array_of(spec, spec.pieces);
  std::array<std::uint64_t, 2> row{};
  if (table.type != isa::Type::U64 || table.bytes.size() % sizeof row != 0)
    refuse_data(spec, spec.pieces.at, "'pieces' needs an array of u64, with an address and a size for each piece");
  if (table.bytes.size() / sizeof row > kMostPieces)
    refuse_data(spec, spec.pieces.at, fmt::format("an entry has at most {} pieces", kMostPieces));
  Heap::Blocks pieces;
  for (std::size_t at = 0; at < table.bytes.size(); at += sizeof row) {
    std::memcpy(row.data(), &table.bytes[at], sizeof row);
    const auto [address, bytes] = row;
    if (address < first || address >= end || bytes == 0 || bytes > end - address) {
      refuse_data(
          spec, spec.pieces.at,
          fmt::format(
              "piece {} has {} bytes at {:#x}; pieces go up by address, and this one must lie from {:#x} to {:#x}",
              pieces.size(), bytes, address, first, end));
    }
    pieces.emplace_hint(pieces.end(), address, bytes);
    first = address + bytes;
  }
  return pieces;
}

std::uint64_t heap_size(const DataSpec& spec) {
  const WideInt bytes = spec.heap.value().whole.value_or(0);
  if (bytes > 0 && bytes <= kMaxBufferBytes) return static_cast<std::uint64_t>(bytes);
  refuse_data(spec, spec.heap.at, fmt::format("'heap' takes its size, from 1 byte to {} GiB", kMaxBufferBytes >> 30));
}

PiecesPlan plan_pieces(const DataSpec& spec) {
  for (const isa::WrittenField& field : written_fields(spec)) {
    if (!isa::names_file(field.key) && field.key != "heap" && (field.key != "address" || !spec.heap))
      refuse_data(spec, field.at,
                  fmt::format("'{}' has no effect beside '{}'", field.key, spec.heap ? "heap" : "pieces"));
  }
  if (spec.pieces.has_value() != spec.file.has_value())
    refuse_data(spec, spec.position, "'pieces' gives addresses and sizes, and 'file' their contents; give both");
  PiecesPlan plan{
      .name = spec.name, .contents = std::make_shared<const std::string>(), .heap_address = plan_address(spec)};
  if (spec.heap) plan.heap_bytes = heap_size(spec);
  if (!spec.pieces) return plan;
  if (spec.heap && !plan.heap_address) refuse_data(spec, spec.position, "a heap with 'pieces' needs its 'address'");
  const std::uint64_t first = plan.heap_address.value_or(isa::kGlobalVariableBase);
  plan.pieces = read_pieces(spec, first, plan.heap_bytes ? first + *plan.heap_bytes : kAddressesEnd);
  plan.contents = std::make_shared<const std::string>(read_array_of(spec, spec.file).bytes);
  std::uint64_t total = 0;
  for (const auto& [address, bytes] : plan.pieces) total += bytes;
  if (total != plan.contents->size())
    refuse_data(spec, spec.file.at,
                fmt::format("the file holds {} bytes, and the pieces {}", plan.contents->size(), total));
  return plan;
}

// The addresses that an entry asks for.
struct Claim {
  std::uint64_t address = 0, bytes = 0;
  const DataSpec* entry = nullptr;
};

std::vector<Claim> claims_of(const isa::Program& program, const isa::LaunchSpec& spec, const LaunchPlan& launch) {
  std::map<std::string_view, const DataSpec*> entries;
  for (const auto* list : {&spec.arguments, &spec.memory}) {
    for (const DataSpec& entry : *list) entries.emplace(entry.name, &entry);
  }
  std::vector<Claim> claims;
  for (const auto& [buffer, offset] : launch.buffers) {
    if (buffer.address) claims.push_back({*buffer.address, buffer.bytes(), entries.at(buffer.name)});
  }
  for (const PiecesPlan& plan : launch.pieces) {
    const DataSpec* entry = entries.at(plan.name);
    if (plan.heap_address) claims.push_back({*plan.heap_address, plan.heap_bytes.value(), entry});
    if (plan.heap_bytes) continue;
    for (const auto& [address, bytes] : plan.pieces) claims.push_back({address, bytes, entry});
  }
  for (const DataSpec& entry : spec.globals) {
    const std::optional<std::uint64_t> address = plan_address(entry);
    const isa::Variable* variable = address ? find_variable(program, entry.name) : nullptr;
    if (variable != nullptr) claims.push_back({*address, variable->bytes, &entry});
  }
  return claims;
}

}  // namespace

bool is_plain_buffer(const DataSpec& entry) {
  return entry.is_buffer() && !entry.handle && !entry.heap && !entry.pieces;
}

void plan_memory(std::span<const DataSpec> entries, LaunchPlan& launch) {
  for (const DataSpec& entry : entries) {
    if (entry.name.empty()) refuse_data(entry, entry.position, "an entry of 'memory' needs a 'name'");
    if (entry.handle) {
      const TexturePlan plan = plan_texture_object(entry);
      if (std::ranges::count(launch.textures, plan.handle, &TexturePlan::handle) != 0)
        refuse_data(entry, entry.handle.at, "another texture has this handle");
      launch.textures.push_back(plan);
    } else if (entry.heap || entry.pieces) {
      if (entry.heap &&
          std::ranges::any_of(launch.pieces, [](const PiecesPlan& plan) { return plan.heap_bytes.has_value(); }))
        refuse_data(entry, entry.heap.at, "a launch has one heap");
      launch.pieces.push_back(plan_pieces(entry));
    } else if (!entry.is_buffer()) {
      refuse_data(entry, entry.position, "an entry of 'memory' needs a 'count', a 'file', a 'handle' or a 'heap'");
    }
  }
}

void require_apart(const isa::Program& program, const isa::LaunchSpec& spec, const LaunchPlan& launch) {
  std::vector<Claim> claims = claims_of(program, spec, launch);
  std::ranges::stable_sort(claims, {}, &Claim::address);
  const auto first = std::ranges::adjacent_find(claims, [](const Claim& low, const Claim& high) {
    return high.address - low.address < std::max<std::uint64_t>(low.bytes, 1);
  });
  if (first == claims.end()) return;
  const Claim& second = *std::next(first);
  refuse_data(*first->entry, first->entry->position,
              fmt::format("its {} bytes at {:#x} reach into '{}', at {:#x}", first->bytes, first->address,
                          second.entry->name, second.address));
}

}  // namespace gpusim::sim
