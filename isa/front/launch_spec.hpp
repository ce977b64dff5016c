// A launch as a user describes it: in a launch file, in a .isa file, or by options.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/dim3.hpp"
#include "isa/ir/texture_shape.hpp"
#include "isa/ir/types.hpp"
#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim::isa {

// A number whose type may be known only from the kernel's parameter. It has at least one of the two readings.
struct Literal {
  std::optional<WideInt> whole;
  std::optional<double> real;
  std::string spelling;  // for messages and listings
};

enum class Init : std::uint8_t { Zero, Random, Iota };
enum class TextureChannels : std::uint8_t { One, Two, Four };
enum class TextureFilter : std::uint8_t { Nearest, Linear };
enum class TextureCoordinates : std::uint8_t { Texels, Normalized };
enum class TextureRead : std::uint8_t { Element, Normalized };
enum class TextureLayout : std::uint8_t { Tiled, Linear };
enum class TensorFill : std::uint8_t { Zero, Nan };
enum class TensorPassing : std::uint8_t { Value, Address };

// A key of an entry, if it was given, and where.
template <class T>
struct DataField : std::optional<T> {
  Position at;
  // Why its text could not be read. An option may yet replace it, as it does a placeholder such as TODO.
  std::optional<InputError> mistake;
};

// Memory of the calling program, which a buffer uses in place of its own. It must outlive the launch.
struct HostArray {
  std::uint8_t* data = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t skew = 0;  // how far it lies from the start of the host's allocation, as it will on the device
  bool is_writable = false;

  bool operator==(const HostArray&) const = default;
};

// One argument, initialised variable or entry of memory; docs/reference/launch-files.md gives the meaning of each key.
struct DataSpec {
  std::string name;
  std::string origin;  // the file or option that gave it, for messages
  Position position;

  DataField<Type> type;
  DataField<Literal> count;
  DataField<std::vector<Literal>> value;
  DataField<std::filesystem::path> file;  // opens from the working folder
  DataField<Init> init;
  DataField<Literal> seed, min, max, start, step, modulo;
  struct Texture {
    DataField<Literal> width, height, depth;
    DataField<TextureChannels> channels;
    DataField<TextureFilter> filter;
    DataField<std::vector<TextureAddressing>> address;  // one, or one for each axis
    DataField<TextureCoordinates> coordinates;
    DataField<TextureRead> read;
    DataField<std::vector<Literal>> border;
    DataField<TextureLayout> layout;
    DataField<Literal> pitch;
  } texture;
  DataField<std::string> buffer;  // another argument, whose memory this one names too
  DataField<Literal> offset;
  struct TensorMap {
    DataField<std::vector<Literal>> shape, box, strides, element_strides, lower, upper;  // outermost first
    DataField<Literal> swizzle, interleave;
    DataField<TensorFill> fill;
    DataField<TensorPassing> by;
  } tensor_map;
  DataField<Literal> address, handle, heap;
  DataField<std::filesystem::path> pieces;
  std::optional<HostArray> array;  // no file can give one

  bool is_buffer() const { return count || file || array; }
};

// Calls visit(key, field...) for each key, with that field of each of the specs.
template <class Visit, class... Specs>
void for_each_field(const Visit& visit, Specs&... specs) {
  using namespace std::string_view_literals;
  visit("type"sv, specs.type...);
  visit("value"sv, specs.value...);
  visit("count"sv, specs.count...);
  visit("file"sv, specs.file...);
  visit("init"sv, specs.init...);
  visit("seed"sv, specs.seed...);
  visit("min"sv, specs.min...);
  visit("max"sv, specs.max...);
  visit("start"sv, specs.start...);
  visit("step"sv, specs.step...);
  visit("modulo"sv, specs.modulo...);
  visit("texture.width"sv, specs.texture.width...);
  visit("texture.height"sv, specs.texture.height...);
  visit("texture.depth"sv, specs.texture.depth...);
  visit("texture.channels"sv, specs.texture.channels...);
  visit("texture.filter"sv, specs.texture.filter...);
  visit("texture.address"sv, specs.texture.address...);
  visit("texture.coordinates"sv, specs.texture.coordinates...);
  visit("texture.read"sv, specs.texture.read...);
  visit("texture.border"sv, specs.texture.border...);
  visit("texture.layout"sv, specs.texture.layout...);
  visit("texture.pitch"sv, specs.texture.pitch...);
  visit("buffer"sv, specs.buffer...);
  visit("offset"sv, specs.offset...);
  visit("tensor_map.shape"sv, specs.tensor_map.shape...);
  visit("tensor_map.box"sv, specs.tensor_map.box...);
  visit("tensor_map.strides"sv, specs.tensor_map.strides...);
  visit("tensor_map.element_strides"sv, specs.tensor_map.element_strides...);
  visit("tensor_map.swizzle"sv, specs.tensor_map.swizzle...);
  visit("tensor_map.interleave"sv, specs.tensor_map.interleave...);
  visit("tensor_map.fill"sv, specs.tensor_map.fill...);
  visit("tensor_map.im2col.lower"sv, specs.tensor_map.lower...);
  visit("tensor_map.im2col.upper"sv, specs.tensor_map.upper...);
  visit("tensor_map.by"sv, specs.tensor_map.by...);
  visit("address"sv, specs.address...);
  visit("handle"sv, specs.handle...);
  visit("heap"sv, specs.heap...);
  visit("pieces"sv, specs.pieces...);
}

struct LaunchSpec {
  std::string kernel;  // may be empty where there is one
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::uint32_t shared_bytes = 0;
  std::vector<DataSpec> arguments;  // in parameter order
  std::vector<DataSpec> globals;
  std::optional<Dim3> cluster;
  std::vector<DataSpec> memory;  // what no argument owns
  std::string captured;          // the kernel's signature in the program that made the launch, if one did

  // For messages: the file that gave it, if any, and where the parts stand that no option has replaced.
  std::string origin;
  Position position, kernel_at, grid_at, block_at, cluster_at, arguments_at;
};

}  // namespace gpusim::isa
