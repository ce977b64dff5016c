// Kernels and variables by the names that their authors gave them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/ir/program.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::sim {

// "demo::scale<3>(float*)", or "saxpy(u32, f32, u64, u64)" where the name does not hold the types.
std::string signature(const isa::Function& kernel);

// Without spaces, and without the version and the GPUs that CUB and Thrust put in the names of their namespaces.
std::string comparable_name(std::string_view name);

// Whether `wanted` is the symbol, its signature or its plain name, with or without namespaces and template arguments.
bool answers_to(const std::string& symbol, std::string_view wanted);
bool answers_in_any_case(const std::string& symbol, std::string_view wanted);

// The first symbol that answers to `wanted`, or else the only one that does in another letter case.
std::optional<std::size_t> match_symbol(std::string_view wanted, std::span<const std::string> symbols);

// The __device__ or __constant__ variable of exactly that name, or else the first that answers to it. Null if none.
const isa::Variable* find_variable(const isa::Program& program, std::string_view wanted);

// The plain name if that is enough to find the kernel or the variable, and else the symbol.
std::string shortest_name(const isa::Program& program, const isa::Function& kernel);
std::string shortest_name(const isa::Program& program, const isa::Variable& variable);

// Throws an InputError if the program has no kernel at all.
void require_a_kernel(const isa::Program& program, std::string_view wanted = {});

// The one kernel that `wanted` names, or the only one if it is empty. Throws an InputError that lists the kernels.
const isa::Function& choose_kernel(const isa::Program& program, std::string_view wanted);

}  // namespace gpusim::sim
