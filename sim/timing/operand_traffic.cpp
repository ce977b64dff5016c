#include "sim/timing/operand_traffic.hpp"

#include <algorithm>

#include "isa/ir/imported.hpp"

namespace gpusim::sim {
namespace {

void append_words(std::span<const isa::Operand> operands, Registers& words) {
  for (const isa::Operand& operand : operands) {
    for (int word = 0; operand.is_register() && word < operand.words(); ++word) {
      const isa::Operand own = isa::Operand::physical(operand.bank, operand.index + word);
      if (std::ranges::count(words, own) == 0) words.push_back(own);
    }
  }
}

// The operands of calls and returns only say what is live; the hardware reads none but the callee's address.
bool only_lists_live_values(const isa::Instruction& instruction) {
  return instruction.opcode == isa::Opcode::Call || instruction.opcode == isa::Opcode::Return;
}

std::uint8_t bank_of(const isa::Operand& vector, int banks) { return static_cast<std::uint8_t>(vector.index % banks); }

}  // namespace

Registers registers_read(const isa::Instruction& instruction) {
  Registers words;
  append_words({&instruction.guard, 1}, words);
  if (instruction.imported) {
    append_words(instruction.imported->reads, words);
  } else if (!only_lists_live_values(instruction)) {
    append_words(instruction.sources, words);
  } else if (instruction.opcode == isa::Opcode::Call) {
    append_words({instruction.sources.data(), 1}, words);
  }
  return words;
}

Registers registers_written(const isa::Instruction& instruction) {
  Registers words;
  if (instruction.imported) {
    append_words(instruction.imported->writes, words);
  } else if (!only_lists_live_values(instruction)) {
    append_words(instruction.results, words);
  }
  return words;
}

OperandTraffic operand_traffic(const isa::Instruction& instruction, int banks) {
  OperandTraffic use;
  const auto sort_by_file = [&](const Registers& words, BankList& vectors, auto& others) {
    for (const isa::Operand& word : words) {
      if (word.bank == isa::Bank::Vector) {
        vectors.push_back(bank_of(word, banks));
      } else {
        ++others[index_of(word.bank)];
      }
    }
  };
  sort_by_file(registers_read(instruction), use.reads, use.other_reads);
  sort_by_file(registers_written(instruction), use.writes, use.other_writes);
  return use;
}

void OperandReuse::apply(const isa::Instruction& instruction, bool is_arithmetic, OperandTraffic& use) {
  if (is_arithmetic && !use.reads.empty()) {
    const Registers read = registers_read(instruction);
    for (const isa::Operand& word : read) {
      if (word.bank != isa::Bank::Vector) continue;
      (std::ranges::count(kept_, word) != 0 ? use.reusable : use.port_reads).push_back(bank_of(word, banks_));
    }
    if (has_cache_) kept_ = read;
  }
  if (kept_.empty()) return;
  for (const isa::Operand& word : registers_written(instruction))
    kept_.erase(std::remove(kept_.begin(), kept_.end(), word), kept_.end());
}

void count_accesses(const OperandTraffic& use, std::uint64_t executions, bool is_always_warm,
                    RegisterCounters& counters) {
  for (std::size_t file = 0; file < counters.others.size(); ++file) {
    counters.others[file].reads += executions * use.other_reads[file];
    counters.others[file].writes += executions * use.other_writes[file];
  }
  for (const std::uint8_t bank : use.reads) counters.banks[bank].reads += executions;
  for (const std::uint8_t bank : use.writes) counters.banks[bank].writes += executions;
  if (!is_always_warm) return;
  for (const std::uint8_t bank : use.reusable) count_reuse_hits(bank, executions, counters);
}

void count_reuse_hits(std::size_t bank, std::uint64_t hits, RegisterCounters& counters) {
  counters.banks[bank].reads -= hits;
  counters.banks[bank].reuse_hits += hits;
}

}  // namespace gpusim::sim
