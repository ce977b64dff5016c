#include "sim/input/launch_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "isa/ir/tensor_map.hpp"
#include "isa/support/rounding.hpp"
#include "sim/config/yaml/document.hpp"
#include "sim/device/address_map.hpp"
#include "sim/input/kernel_description.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_file.hpp"
#include "sim/input/launch_hints.hpp"
#include "sim/input/launch_text.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// Sizes that keep most kernels inside their buffers: every integer is kSize, and buffers hold a few kSize x kSize.
constexpr int kSize = 256;
constexpr int kBufferElements = 1 << 24;
constexpr std::uint32_t kDynamicSharedBytes = 32 << 10;
constexpr std::uint32_t kSharedStepBytes = 1 << 10;
constexpr int kMapScratchBytes = 1 << 20;

// One of a launch file's types. Integers are signed, as they mostly are in source.
Type guess_type(Type type) {
  if (type == Type::None) return Type::F32;
  if (info(type).kind != isa::TypeKind::Bits) return type;
  return type == Type::B8 ? Type::U8 : isa::find_type(fmt::format("i{}", bits_of(type))).value();
}

class TemplateWriter {
 public:
  explicit TemplateWriter(const Input& input)
      : input_(input),
        kernel_(choose_kernel(input.program, input.launch.kernel)),
        description_(describe_kernel(input, find_declaration(input, input.vendor.built_file))) {}

  std::string write(std::span<const std::string> programs) {
    std::vector<std::string> paths(programs.size());
    std::ranges::transform(programs, paths.begin(), yaml_text);
    line(paths.size() == 1 ? "program: " + paths[0] : fmt::format("program: [{}]", fmt::join(paths, ", ")));
    line("kernel: " + yaml_text(shortest_name(input_.program, kernel_)));
    write_shape();
    line(kernel_.parameters.empty() ? "args: []" : "args:");
    for (const ParameterDescription& parameter : description_.parameters) write_parameter(parameter);
    write_globals();
    if (!memory_.empty()) text_ += "memory:\n" + memory_;
    return fmt::format("# {}\n# {} are guesses: edit them.\nschema: {}\n{}", signature(kernel_),
                       description_.is_declared ? "Sizes and values" : "Sizes, values and element types",
                       memory_.empty() ? kYamlFormat : kLaunchFormat, text_);
  }

 private:
  void line(const std::string& text) { text_ += text + '\n'; }

  void write_shape() {
    const isa::LaunchSpec& given = input_.launch;
    const isa::Directives& directives = kernel_.directives;
    const LaunchHints hints = launch_hints(input_.program, kernel_);
    const bool divides_grid = !given.grid || given.grid->x % hints.cluster_blocks == 0;
    const isa::Dim3 cluster = given.cluster.value_or(
        directives.required_cluster.value_or(isa::Dim3{divides_grid ? hints.cluster_blocks : 1}));
    text_ += size_line("grid", given.grid.value_or(cluster));
    text_ += size_line(
        "block",
        given.block.value_or(directives.required_block.value_or(isa::Dim3{directives.max_threads.value_or(kSize)})));
    const bool uses_clusters = directives.needs_cluster || hints.cluster_blocks > 1 ||
                               std::ranges::count(kernel_.needs, isa::Fact::Clusters, &isa::HardwareNeed::unit) != 0;
    if (given.cluster) {
      text_ += size_line("cluster", cluster);
    } else if (uses_clusters && !directives.required_cluster) {
      text_ += size_line("cluster", cluster, "a guess: the kernel uses clusters, and does not give their size");
    }
    write_shared_bytes(hints.highest_shared_offset);
  }

  void write_shared_bytes(std::uint32_t highest_offset) {
    const std::uint32_t given = input_.launch.shared_bytes;
    if (given == 0 && std::ranges::none_of(input_.program.variables, is_dynamic_shared)) return;
    if (given == 0 && highest_offset >= kDynamicSharedBytes) {
      return line(fmt::format("shared_bytes: {}  # dynamic shared memory; the kernel's constant offsets reach {}",
                              round_up(highest_offset + 1, kSharedStepBytes), highest_offset));
    }
    line(fmt::format("shared_bytes: {}  # dynamic shared memory", given != 0 ? given : kDynamicSharedBytes));
  }

  void write_parameter(const ParameterDescription& parameter) {
    std::vector<FieldEntry> entries;
    for (const Field& field : parameter.fields) {
      FieldEntry& entry = entries.emplace_back(FieldEntry{.name = parameter.name_of(field),
                                                          .offset = field.offset,
                                                          .bytes = field.bytes,
                                                          .alignment = field.alignment()});
      guess(field, description_.use_of(parameter, field), entry);
    }
    text_ += parameter_lines(parameter.name, parameter.bytes, entries);
  }

  void guess(const Field& field, const ParameterUse& use, FieldEntry& entry) {
    const bool is_texture = use.texture_dimensions > 0 && field.bytes == sizeof(std::uint64_t);
    // A map that the kernel also reads or writes is one that it makes itself.
    const bool is_map_address = field.kind == FieldKind::Pointer && use.element == Type::None &&
                                (use.tensor_axes > 0 || field.pointee == FieldKind::TensorMap);
    if (field.kind == FieldKind::TensorMap || is_map_address) {
      entry.keys = tensor_map_keys(use, is_map_address);
    } else if (is_texture) {
      entry.keys = texture_keys(use);
    } else if (field.kind == FieldKind::Pointer) {
      guess_buffer(field, use, entry);
    } else if (field.kind == FieldKind::Numbers) {
      const Type type = guess_type(field.type);
      const std::int64_t usual = isa::is_float(type) || bits_of(type) == 8 ? 1 : kSize;
      const bool takes_case = use.first_case && bits_of(type) == 32 && (is_signed(type) || *use.first_case >= 0);
      const std::int64_t value = field.first_enumerator.value_or(takes_case ? *use.first_case : usual);
      const std::vector<std::int64_t> values(field.bytes / bytes_of(type), value);
      entry.keys = values.size() == 1 ? fmt::format("type: {}, value: {}", name_of(type), value)
                                      : fmt::format("type: {}, value: [{}]", name_of(type), fmt::join(values, ", "));
    } else {
      entry.keys = fmt::format("type: u8, value: [{}]", fmt::join(std::vector<int>(field.bytes), ", "));
    }
  }

  void guess_buffer(const Field& field, const ParameterUse& use, FieldEntry& entry) {
    if (use.tensor_axes > 0 && use.read_as.empty()) {
      entry.keys = fmt::format("type: u8, count: {}", kMapScratchBytes);
      entry.comment = "room for the tensor maps that the kernel makes";
    } else if (field.pointee == FieldKind::Pointer) {
      // Where the pointers are fields of a struct, zeros end any list that they start.
      const std::uint64_t address = slot_address(targets_++);
      const std::string target = entry.name + ".target";
      const std::string keys =
          buffer_keys(field.type == Type::None ? Type::U64 : field.type, kBufferElements, field.type != Type::None);
      memory_ += entry_line(target, fmt::format("{}, address: {:#x}", keys, address));
      entry.keys = fmt::format("type: ptr, count: {}, value: {:#x}", kBufferElements, address);
      entry.comment = "each points to " + target;
    } else {
      // What machine code does with a buffer is not seen.
      const bool may_be_read = use.is_read || field.points_to_const || input_.vendor.lacks_virtual_code;
      entry.keys = buffer_keys(field.type, kBufferElements, may_be_read);
    }
  }

  std::string buffer_keys(Type element, int count, bool is_read) {
    const Type type = guess_type(element);
    const std::string keys = fmt::format("type: {}, count: {}", name_of(type), count);
    return !is_read ? keys
                    : fmt::format("{}, init: random, seed: {}, min: 0, max: {}", keys, ++seeds_,
                                  isa::is_float(type) ? 1 : 100);
  }

  std::string texture_keys(const ParameterUse& use) {
    const int height = use.texture_dimensions > 1 ? kSize : 1, depth = use.texture_dimensions > 2 ? kSize : 1;
    return fmt::format("{}, texture: {{width: {}, height: {}, depth: {}}}",
                       buffer_keys(as_seen_in_code(use.element), kSize * height * depth, use.is_read), kSize, height,
                       depth);
  }

  std::string tensor_map_keys(ParameterUse use, bool by_address) {
    constexpr int kOuterSize = 4, kBoxSize = 64;
    // Machine code does not say how many axes a map has, nor does code that computes the map's address.
    if (use.tensor_axes == 0) use = {.is_read = true, .tensor_axes = 2};
    std::vector<int> shape(use.tensor_axes, kOuterSize), box(use.is_im2col ? 2 : use.tensor_axes, 1);
    const int inner_axes = std::min(use.tensor_axes, 2);
    std::fill(shape.end() - inner_axes, shape.end(), kSize);
    std::fill(box.end() - inner_axes, box.end(), kBoxSize);
    const std::string corners = fmt::format(", im2col: {{lower: [{0}], upper: [{0}]}}",
                                            fmt::join(std::vector<int>(use.tensor_axes - inner_axes), ", "));
    return fmt::format(
        "{},  # the box and the swizzle must be those that the kernel expects\n"
        "     tensor_map: {{shape: [{}], box: [{}], swizzle: 0{}{}}}",
        buffer_keys(Type::F16, std::reduce(shape.begin(), shape.end(), 1, std::multiplies()), use.is_read),
        fmt::join(shape, ", "), fmt::join(box, ", "), use.is_im2col ? corners : "", by_address ? ", by: address" : "");
  }

  void write_globals() {
    std::string_view heading = "globals:\n";
    for (const isa::Variable& variable : input_.program.variables) {
      const Type type = guess_type(description_.type_of(variable));
      const int count = static_cast<int>(variable.bytes / bytes_of(type));
      if (variable.space != isa::Space::Constant || !variable.initial.empty() || count == 0) continue;
      text_ += std::exchange(heading, "");
      text_ += entry_line(shortest_name(input_.program, variable), buffer_keys(type, count, true));
    }
  }

  const Input& input_;
  const isa::Function& kernel_;
  KernelDescription description_;
  std::string text_, memory_;
  int seeds_ = 0;
  std::size_t targets_ = 0;
};

}  // namespace

std::string launch_template(const Input& input, std::span<const std::string> programs) {
  return TemplateWriter(input).write(programs);
}

}  // namespace gpusim::sim
