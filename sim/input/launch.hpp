// A launch that has been checked against its kernel. It holds no device memory, so many runs can share one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"
#include "isa/support/numbers.hpp"
#include "sim/device/address_map.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxBuffers = 1024;
inline constexpr std::uint64_t kMaxLaunchBytes = std::uint64_t{512} << 30;  // more than any GPU holds

// What a buffer holds at first. Each is a function of the element's index.
struct Zeros {};
struct RandomIntegers {
  std::uint64_t seed = 0, min = 0, span = 0;  // a span of 0 stands for 2^64
};
struct RandomReals {
  std::uint64_t seed = 0;
  double min = 0, max = 1;
};
struct IntegerSteps {
  WideInt start = 0, step = 1, modulo = 0;  // 0: none
};
struct RealSteps {
  double start = 0, step = 1, modulo = 0;
};
using FileBytes = std::shared_ptr<const std::string>;
using Contents = std::variant<Zeros, RandomIntegers, RandomReals, IntegerSteps, RealSteps, FileBytes>;

enum class TextureAddressing : std::uint8_t { Clamp, Border, Wrap, Mirror };

struct TextureShape {
  isa::Dim3 size;
  std::uint32_t channels = 1;
  bool linear_filter = false;
  bool normalized_coordinates = false;
  bool integers_as_floats = false;  // 8- and 16-bit texels read as [0, 1] or [-1, 1]
  TextureAddressing addressing = TextureAddressing::Clamp;
};

struct BufferPlan {
  std::string name;
  isa::Type type = isa::Type::U8;
  std::uint64_t count = 0;
  std::uint64_t address = 0;  // a texture's handle is its address too
  Contents contents;
  std::optional<TextureShape> texture;

  std::uint64_t bytes() const { return count * isa::bytes_of(type); }
};

struct Launch {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint32_t shared_bytes = 0;  // dynamic
  std::vector<std::uint8_t> parameters;
  std::vector<BufferPlan> buffers;
  std::vector<BufferPlan> globals;  // by the variable's exact name; the compiler chooses their addresses
};

// `spec.kernel` is exact or empty, as load_input leaves it. Throws InputError.
Launch resolve_launch(const isa::Program& program, const isa::LaunchSpec& spec);

// Throws InputError, which quotes the launch's file if `at` is a place in it.
[[noreturn]] void refuse_launch(const isa::LaunchSpec& spec, Position at, const std::string& message);

}  // namespace gpusim::sim
