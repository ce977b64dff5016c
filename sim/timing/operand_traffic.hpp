// The registers that each instruction reads and writes, and what they add up to over a run.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/ir/instruction.hpp"
#include "isa/support/small_vector.hpp"
#include "sim/timing/counters.hpp"

namespace gpusim::sim {

using Registers = isa::SmallVector<isa::Operand, 8>;

// A word each. A register that two operands name is listed once, since it is read once.
Registers registers_read(const isa::Instruction& instruction);
Registers registers_written(const isa::Instruction& instruction);

// For each of some vector registers, the bank that it lies in.
using BankList = isa::SmallVector<std::uint8_t, 8>;

struct OperandTraffic {
  // By isa::Bank, but for vector registers.
  std::array<std::uint16_t, isa::kBankCount> other_reads{};
  std::array<std::uint16_t, isa::kBankCount> other_writes{};
  BankList reads;
  BankList writes;
  // The reads of arithmetic, which cannot wait for idle ports: those that always go to the file, and those that the
  // reuse cache serves unless another wave has emptied it.
  BankList port_reads;
  BankList reusable;

  // AGPRs are as slow to read as vector registers.
  bool reads_vector_file() const { return !reads.empty() || other_reads[index_of(isa::Bank::Accumulator)] != 0; }
};

// Leaves `port_reads` and `reusable` to a decoder that knows the instructions before.
OperandTraffic operand_traffic(const isa::Instruction& instruction, int banks);

// The reuse cache under code that has no reuse flags: it keeps what the arithmetic instruction before has read.
class OperandReuse {
 public:
  OperandReuse(int banks, bool has_cache) : banks_(banks), has_cache_(has_cache) {}

  // Instructions come in the order of the code.
  void apply(const isa::Instruction& instruction, bool is_arithmetic, OperandTraffic& use);
  void empty() { kept_.clear(); }

 private:
  int banks_;
  bool has_cache_;
  Registers kept_;
};

// Adds the accesses of so many executions. `is_always_warm` counts every reusable read as a hit; otherwise hits are
// counted as instructions issue, and moved with `count_reuse_hits`.
void count_accesses(const OperandTraffic& use, std::uint64_t executions, bool is_always_warm,
                    RegisterCounters& counters);
void count_reuse_hits(std::size_t bank, std::uint64_t hits, RegisterCounters& counters);

}  // namespace gpusim::sim
