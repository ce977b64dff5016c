#include "isa/check/wgmma_watch.hpp"

#include <algorithm>
#include <bitset>
#include <span>
#include <utility>

#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

constexpr std::size_t kMostRegisters = 1024;
using Registers = std::bitset<kMostRegisters>;

Registers vectors_in(std::span<const Operand> operands) {
  Registers registers;
  for (const Operand& operand : operands) {
    for (int word = 0; operand.is_register() && operand.bank == Bank::Vector && word < operand.words(); ++word)
      registers.set((operand.index + word) % kMostRegisters);
  }
  return registers;
}

// All that it reads after its issue, which leaves out the descriptors.
Registers read_in_flight(const Instruction& product) {
  const std::span<const Operand> sources(product.sources);
  return vectors_in(sources.first(product.opcode == Opcode::WgmmaRs ? kWgmmaRegistersOfA : 0)) |
         vectors_in(sources.subspan(wgmma_accumulates_source(product.opcode)));
}

}  // namespace

std::optional<std::uint32_t> WgmmaWatch::touched_by(const Instruction& instruction) const {
  if (commits_since_.empty() || instruction.opcode == Opcode::Touch) return std::nullopt;
  const bool is_product = is_wgmma(instruction.opcode);
  const bool leaves = is_one_of(instruction.opcode, {Opcode::Call, Opcode::Return});
  const Registers written = leaves ? Registers().set() : vectors_in(instruction.results);
  Registers touched;
  for (const auto& entry : commits_since_) {
    const Registers sums = vectors_in(entry.first->results);
    if (is_product && written == sums) {
      touched |= sums & vectors_in(std::span(instruction.sources).first(wgmma_c_source(instruction)));
    } else {
      touched |= (sums & (written | vectors_in(instruction.sources))) | (written & read_in_flight(*entry.first));
    }
  }
  for (std::uint32_t index = 0; touched.any(); ++index) {
    if (touched[index]) return index;
  }
  return std::nullopt;
}

void WgmmaWatch::step(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (is_wgmma(opcode)) commits_since_[&instruction] = 0;
  if (opcode == Opcode::WgmmaCommit || (is_wgmma(opcode) && instruction.flags.has(Flag::Commit))) {
    for (auto& entry : commits_since_) ++entry.second;
  }
  if (opcode == Opcode::WgmmaWait && instruction.sources[0].is_immediate())
    std::erase_if(commits_since_, [&](const auto& entry) { return entry.second > instruction.sources[0].bits; });
  // Had one of these been in flight, the lane would have faulted here.
  if (opcode == Opcode::Touch) {
    std::erase_if(commits_since_, [&](const auto& entry) {
      return (vectors_in(entry.first->results) & vectors_in(instruction.sources)).any();
    });
  }
}

bool WgmmaWatch::merge(const WgmmaWatch& other) {
  bool changed = false;
  for (const auto& [product, commits] : other.commits_since_) {
    const auto [entry, is_new] = commits_since_.emplace(product, commits);
    changed |= is_new || commits < entry->second;
    entry->second = std::min(entry->second, commits);
  }
  return changed;
}

}  // namespace gpusim::isa
