#include "sim/input/launch_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "isa/ir/tensor_map.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_hints.hpp"
#include "sim/input/parameter_uses.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// Sizes that keep most kernels inside their buffers: every integer is kSize, and buffers hold a few kSize x kSize.
constexpr int kSize = 256;
constexpr int kBufferElements = 1 << 24;
constexpr std::uint32_t kDynamicSharedBytes = 32 << 10;
constexpr std::uint32_t kSharedStepBytes = 1 << 10;
constexpr int kMapScratchBytes = 1 << 20;

// A YAML scalar that means exactly this text.
std::string yaml_text(const std::string& text) {
  const auto is_plain = [](char c) { return is_word_character(c) || c == '.' || c == '/'; };
  if (std::ranges::all_of(text, is_plain) && text != "null") return text;
  std::string quoted = "\"";
  for (const char c : text) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : c == '\n' ? "\\n" : std::string{c};
  return quoted + '"';
}

// One of a launch file's types. Integers are signed, as they mostly are in source.
std::string type_name(Type type) {
  if (type == Type::None) return "f32";
  if (isa::is_integer(type))
    return fmt::format("{}{}", bits_of(type) == 8 && !is_signed(type) ? 'u' : 'i', bits_of(type));
  const std::string_view name = name_of(type);
  return std::string(name.substr(0, name.find('x')));
}

// The C++ types of the parameters, where the kernel's name holds them.
std::vector<std::string> declared_types(const isa::Function& kernel) {
  std::vector<std::string> types = parameter_types(kernel.name);
  for (std::string& type : types) std::erase_if(type, [](char c) { return !is_word_character(c) && c != '*'; });
  return types.size() == kernel.parameters.size() ? types : std::vector<std::string>(kernel.parameters.size());
}

// Empty unless it is, or points to, a type that launch files have.
std::string type_name(std::string_view declared) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({{"float", "f32"},
                                                                                        {"double", "f64"},
                                                                                        {"__half", "f16"},
                                                                                        {"__nv_bfloat16", "bf16"},
                                                                                        {"unsignedchar", "u8"},
                                                                                        {"unsignedshort", "u16"},
                                                                                        {"unsignedint", "u32"},
                                                                                        {"unsignedlong", "u64"},
                                                                                        {"bool", "u8"},
                                                                                        {"char", "i8"},
                                                                                        {"signedchar", "i8"},
                                                                                        {"short", "i16"},
                                                                                        {"int", "i32"},
                                                                                        {"long", "i64"}});
  const auto* found =
      std::ranges::find_if(kNames, [&](const auto& entry) { return declared.starts_with(entry.first); });
  return std::string(found == kNames.end() ? "" : found->second);
}

class TemplateWriter {
 public:
  explicit TemplateWriter(const Input& input)
      : input_(input), kernel_(choose_kernel(input.program, input.launch.kernel)), uses_(parameter_uses(kernel_)) {}

  std::string write(std::span<const std::string> programs) {
    std::vector<std::string> paths(programs.size());
    std::ranges::transform(programs, paths.begin(), yaml_text);
    line(fmt::format("# {}", signature(kernel_)));
    line("# Sizes, values and element types are guesses: edit them.");
    line("schema: 1");
    line(paths.size() == 1 ? "program: " + paths[0] : fmt::format("program: [{}]", fmt::join(paths, ", ")));
    line("kernel: " + yaml_text(shortest_name()));
    write_shape();
    line(kernel_.parameters.empty() ? "args: []" : "args:");
    const std::vector<std::string> declared = declared_types(kernel_);
    for (std::size_t i = 0; i < declared.size(); ++i) write_parameter(i, declared[i]);
    write_globals();
    return text_;
  }

 private:
  void line(const std::string& text) { text_ += text + '\n'; }

  std::string shortest_name() const {
    const std::string plain = plain_name(kernel_.name);
    const auto answers = [&](const isa::Function& other) { return other.is_kernel && answers_to(other.name, plain); };
    return std::ranges::count_if(input_.program.functions, answers) == 1 ? plain : kernel_.name;
  }

  void write_shape() {
    const auto write_size = [&](std::string_view key, isa::Dim3 size, std::string_view comment = "") {
      line(size.count() == size.x ? fmt::format("{}: [{}]{}", key, size.x, comment)
                                  : fmt::format("{}: [{}, {}, {}]{}", key, size.x, size.y, size.z, comment));
    };
    const isa::LaunchSpec& given = input_.launch;
    const isa::Directives& directives = kernel_.directives;
    const LaunchHints hints = launch_hints(input_.program, kernel_);
    const bool divides_grid = !given.grid || given.grid->x % hints.cluster_blocks == 0;
    const isa::Dim3 cluster = given.cluster.value_or(
        directives.required_cluster.value_or(isa::Dim3{divides_grid ? hints.cluster_blocks : 1}));
    write_size("grid", given.grid.value_or(cluster));
    write_size("block", given.block.value_or(
                            directives.required_block.value_or(isa::Dim3{directives.max_threads.value_or(kSize)})));
    const bool uses_clusters = directives.needs_cluster || hints.cluster_blocks > 1 ||
                               std::ranges::count(kernel_.needs, isa::Fact::Clusters, &isa::HardwareNeed::unit) != 0;
    if (given.cluster) {
      write_size("cluster", cluster);
    } else if (uses_clusters && !directives.required_cluster) {
      write_size("cluster", cluster, "  # a guess: the kernel uses clusters, and does not give their size");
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

  void write_parameter(std::size_t index, const std::string& declared) {
    const isa::Parameter& parameter = kernel_.parameters[index];
    const bool is_numbered = parameter.name.find("_param_") != std::string::npos;
    const std::string name = is_numbered ? fmt::format("arg{}", index) : parameter.name;
    // Machine code does not say how many axes a map has.
    if (declared.starts_with("CUtensorMap") && uses_[parameter.offset].tensor_axes == 0)
      return write_tensor_map(name, {.is_read = true, .tensor_axes = 2}, false);
    if (parameter.bytes == isa::kTensorMapBytes && is_map(parameter.offset))
      return write_tensor_map(name, uses_[parameter.offset], false);
    if (parameter.type == Type::None) return write_struct(name, parameter);
    ParameterUse use = uses_[parameter.offset];
    use.loaded_as = parameter.type;
    if (parameter.is_buffer) use.is_pointer = use.is_read = true;
    if (!declared.empty() && use.texture_dimensions == 0) use.is_pointer = declared.ends_with('*');
    write_entry(name, use, use.texture_dimensions == 0 ? type_name(declared) : "");
  }

  // A field for each load, and bytes for what lies between.
  void write_struct(const std::string& name, const isa::Parameter& parameter) {
    for (std::uint32_t at = 0; at < parameter.bytes;) {
      const std::string field = fmt::format("{}.at{}", name, at);
      const auto next = uses_.lower_bound(parameter.offset + at);
      const std::uint32_t gap =
          std::min(parameter.bytes, next == uses_.end() ? parameter.bytes : next->first - parameter.offset) - at;
      if (gap == 0 && is_map(next->first)) {
        write_tensor_map(field, next->second, false);
        at += isa::kTensorMapBytes;
        continue;
      }
      if (gap == 0) {
        write_entry(field, next->second, "");
      } else {
        line(fmt::format("  - {{name: {}, type: u8, value: [{}]}}", yaml_text(field),
                         fmt::join(std::vector<int>(gap), ", ")));
      }
      at += gap == 0 ? std::max(1, bytes_of(next->second.loaded_as)) : gap;
    }
  }

  // Whether a tensor map is passed by value there.
  bool is_map(std::uint32_t offset) const {
    const auto found = uses_.find(offset);
    return found != uses_.end() && found->second.tensor_axes > 0 && found->second.loaded_as == Type::None;
  }

  void write_tensor_map(const std::string& name, const ParameterUse& use, bool by_address) {
    constexpr int kOuterSize = 4, kBoxSize = 64;
    std::vector<int> shape(use.tensor_axes, kOuterSize), box(use.is_im2col ? 2 : use.tensor_axes, 1);
    const int inner_axes = std::min(use.tensor_axes, 2);
    std::fill(shape.end() - inner_axes, shape.end(), kSize);
    std::fill(box.end() - inner_axes, box.end(), kBoxSize);
    const std::string corners = fmt::format(", im2col: {{lower: [{0}], upper: [{0}]}}",
                                            fmt::join(std::vector<int>(use.tensor_axes - inner_axes), ", "));
    line(fmt::format(
        "  - {{name: {}, type: f16, count: {}{},  # the box and the swizzle must be those that the kernel expects",
        yaml_text(name), std::reduce(shape.begin(), shape.end(), 1, std::multiplies()),
        use.is_read ? random_contents(true) : ""));
    line(fmt::format("     tensor_map: {{shape: [{}], box: [{}], swizzle: 0{}{}}}}}", fmt::join(shape, ", "),
                     fmt::join(box, ", "), use.is_im2col ? corners : "", by_address ? ", by: address" : ""));
  }

  void write_entry(const std::string& name, const ParameterUse& use, std::string type) {
    // A map that the kernel also reads or writes is one that it makes itself.
    if (use.tensor_axes > 0 && use.element == Type::None) return write_tensor_map(name, use, true);
    if (use.tensor_axes > 0 && use.read_as.empty()) {
      return line(fmt::format("  - {{name: {}, type: u8, count: {}}}  # room for the tensor maps that the kernel makes",
                              yaml_text(name), kMapScratchBytes));
    }
    if (type.empty()) type = type_name(use.is_pointer ? use.element : use.loaded_as);
    const bool is_real = type.find('f') != std::string::npos;
    std::string rest = fmt::format("value: {}", is_real || type.ends_with('8') ? 1 : kSize);
    if (use.is_pointer) {
      int count = use.texture_dimensions == 0 ? kBufferElements : kSize;
      for (int axis = 1; axis < use.texture_dimensions; ++axis) count *= kSize;
      rest = fmt::format("count: {}", count) + (use.is_read ? random_contents(is_real) : "");
    }
    if (use.texture_dimensions > 0) {
      rest += fmt::format(", texture: {{width: {}, height: {}, depth: {}}}", kSize,
                          use.texture_dimensions > 1 ? kSize : 1, use.texture_dimensions > 2 ? kSize : 1);
    }
    line(fmt::format("  - {{name: {}, type: {}, {}}}", yaml_text(name), type, rest));
  }

  std::string random_contents(bool is_real) {
    return fmt::format(", init: random, seed: {}, min: 0, max: {}", ++seeds_, is_real ? 1 : 100);
  }

  void write_globals() {
    std::string_view heading = "globals:\n";
    for (const isa::Variable& variable : input_.program.variables) {
      if (variable.space != isa::Space::Constant || !variable.initial.empty() || variable.bytes < 4) continue;
      line(fmt::format("{}  - {{name: {}, type: f32, count: {}{}}}", std::exchange(heading, ""),
                       yaml_text(plain_name(variable.name)), variable.bytes / 4, random_contents(true)));
    }
  }

  const Input& input_;
  const isa::Function& kernel_;
  std::map<std::uint32_t, ParameterUse> uses_;
  std::string text_;
  int seeds_ = 0;
};

}  // namespace

std::string launch_template(const Input& input, std::span<const std::string> programs) {
  return TemplateWriter(input).write(programs);
}

}  // namespace gpusim::sim
