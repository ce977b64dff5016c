// What a launch leaves in memory, and whether two launches leave the same.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/support/digest.hpp"
#include "sim/device/context.hpp"

namespace gpusim::sim {

// Two floats agree if they differ by at most absolute + relative * |expected|, or if both are NaN.
struct Tolerance {
  std::optional<double> relative;  // by default, one that suits the type
  std::optional<double> absolute;  // by default, `relative` times the typical magnitude of the expected buffer
  // Matrix units round their factors, so an f32 that comes of their products is only as exact as a tf32.
  bool allows_for_matrix_units = false;
};

struct Difference {
  std::string buffer;
  std::uint64_t element = 0;  // the first that differs
  std::string value;
  std::string expected;
  std::uint64_t count = 0;  // of the elements that differ; 0 if a user's own test refused the buffer
};

// Of two arrays of one size. Integers must be equal. The buffer is left unnamed.
std::optional<Difference> first_difference(isa::Type type, std::span<const std::uint8_t> values,
                                           std::span<const std::uint8_t> expected, const Tolerance& tolerance);

class Outputs {
 public:
  // `after` stems from a snapshot of `before`. The outputs are the buffers of these names, or else the allocations
  // that were written. Throws InputError for a name that no buffer has.
  Outputs(const Context& before, const Context& after, std::span<const std::string> names);

  const Context& memory() const { return memory_; }
  const std::vector<std::string>& names() const { return names_; }
  // Equal for outputs that are the same bit for bit.
  Digest digest() const;

  struct Comparison {
    std::optional<Difference> difference;
    // Outputs that the two do not have in one type and size.
    std::vector<std::string> incomparable;
    bool compared_any = false;
    // Set if they differ only in elements that these outputs, or else the expected ones, have as they were at the
    // start.
    bool writes_less = false;
    bool writes_more = false;
    std::uint64_t differing = 0;  // elements, in all buffers
  };
  Comparison compare_with(const Outputs& expected, const Tolerance& tolerance) const;

 private:
  const Buffer* find(const std::string& name) const;
  std::span<const std::uint8_t> bytes_in(const Buffer& buffer) const;
  // Empty if the launch made the buffer.
  std::span<const std::uint8_t> bytes_at_start(const Buffer& buffer) const;

  Context start_;
  Context memory_;
  std::vector<std::string> names_;
};

}  // namespace gpusim::sim
