// What a row of the table of passes is, and the driver that runs the table. The table itself is in compile.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/check/form.hpp"
#include "isa/compilation.hpp"

namespace gpusim::isa {

// What a pass is run on. Consecutive Function passes take one function through all of them before the next starts.
// The Function and Group passes together do the same with each group.
enum class Scope : std::uint8_t { Program, Group, Function };

// When a pass runs: always, while a mechanism is on, or where a test holds. An observer sees the code at a pass that is
// only switched off, so that dumps with and without a mechanism line up, and not at one that fails its test.
struct Condition {
  constexpr Condition() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr Condition(bool Mechanisms::*on) : mechanism(on) {}
  constexpr Condition(bool (*test)(const Compilation&)) : applies(test) {}
  // NOLINTEND(google-explicit-constructor)

  bool Mechanisms::*mechanism = nullptr;
  bool (*applies)(const Compilation&) = nullptr;
};

struct Pass {
  std::string_view name;
  Scope scope;
  Form form;  // that the code has after it
  void (*run)(Compilation&);
  Condition when{};
};

// After each pass it calls CompileOptions::after_pass and, if the compilation checks itself, verifies the form.
void run_passes(std::span<const Pass> passes, Compilation& compilation);

}  // namespace gpusim::isa
