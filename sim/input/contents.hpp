// What a buffer holds at first.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/types.hpp"
#include "isa/support/numbers.hpp"
#include "sim/device/pages.hpp"

namespace gpusim::sim {

// Each is a function of the element's index.
struct Zeros {
  bool operator==(const Zeros&) const = default;
};
struct RandomIntegers {
  std::uint64_t seed = 0, min = 0, span = 0;  // a span of 0 stands for 2^64
  bool operator==(const RandomIntegers&) const = default;
};
struct RandomReals {
  std::uint64_t seed = 0;
  double min = 0, max = 1;
  bool operator==(const RandomReals&) const = default;
};
struct IntegerSteps {
  WideInt start = 0, step = 1, modulo = 0;  // 0: none
  bool operator==(const IntegerSteps&) const = default;
};
struct RealSteps {
  double start = 0, step = 1, modulo = 0;
  bool operator==(const RealSteps&) const = default;
};
using FileBytes = std::shared_ptr<const std::string>;
using Contents = std::variant<Zeros, RandomIntegers, RandomReals, IntegerSteps, RealSteps, FileBytes, isa::HostArray>;

// None for zeros. It is asked only for whole elements.
Generator generator_of(const Contents& contents, isa::Type type);

// The bits of a value of a float type. Narrow types are reached through f32.
std::uint64_t real_bits(isa::Type type, double value);

}  // namespace gpusim::sim
