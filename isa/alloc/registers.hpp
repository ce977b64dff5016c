// Physical registers of the bank that is being allocated.
#pragma once

#include "isa/ir/ids.hpp"
#include "isa/ir/operand.hpp"

namespace gpusim::isa {

enum class Register : int {};
inline constexpr Register kFirstRegister{0};
inline constexpr Register kNoRegister{-1};
constexpr int index_of(Register reg) { return static_cast<int>(reg); }

// The register that many places further on, or back.
constexpr Register operator+(Register reg, int distance) { return Register{index_of(reg) + distance}; }
constexpr Register operator-(Register reg, int distance) { return Register{index_of(reg) - distance}; }

// The first `count` registers of the bank.
inline IdRange<Register> first_registers(int count) { return {kFirstRegister, kFirstRegister + count}; }

template <class T>
using RegisterMap = IdMap<Register, T>;

inline Operand operand_of(Bank bank, Register reg, Width width = Width::Word) {
  return Operand::physical(bank, index_of(reg), width);
}

}  // namespace gpusim::isa
