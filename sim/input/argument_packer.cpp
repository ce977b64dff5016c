#include "sim/input/argument_packer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/data_fields.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"
#include "sim/input/memory_plan.hpp"
#include "sim/input/parameter_uses.hpp"
#include "sim/input/tensor_map_plan.hpp"

namespace gpusim::sim {
namespace {

using isa::DataSpec;
using isa::Type;

// What one entry adds to its parameter. Addresses and tensor maps are zeros until they are staged.
struct Piece {
  std::string bytes;
  std::size_t alignment = 1;
  std::size_t offset = 0;
};

struct Extent {
  std::size_t end = 0, alignment = 1;
  bool fills(const isa::Parameter& parameter) const {
    return end == parameter.bytes || round_up(end, alignment) == parameter.bytes;
  }
};

// Places the pieces as C places the fields of a struct.
Extent lay_out(std::span<Piece> pieces, std::size_t map_alignment) {
  Extent extent;
  for (Piece& piece : pieces) {
    const std::size_t alignment = piece.alignment == isa::kTensorMapAlignment ? map_alignment : piece.alignment;
    piece.offset = round_up(extent.end, alignment);
    extent = {piece.offset + piece.bytes.size(), std::max(extent.alignment, alignment)};
  }
  return extent;
}

bool names_memory(const DataSpec& spec) { return spec.is_buffer() || spec.buffer; }

bool passes_map_by_value(const DataSpec& spec, const isa::Parameter& parameter) {
  const bool is_pointer = parameter.bytes == sizeof(std::uint64_t);
  return has_tensor_map(spec) && (spec.tensor_map.by ? *spec.tensor_map.by == isa::TensorPassing::Value : !is_pointer);
}

// As a kernel of a cubin is, until it is imported.
bool is_only_declared(const isa::Function& kernel) {
  return kernel.blocks.size() == 1 && kernel.blocks[isa::kEntryBlock].instructions.size() == 1;
}

class ArgumentPacker {
 public:
  ArgumentPacker(const isa::Function& kernel, LaunchPlan& launch)
      : uses_(parameter_uses(kernel)), is_opaque_(is_only_declared(kernel)), launch_(launch) {}

  void pack(const isa::Parameter& parameter, std::span<const DataSpec> fields) {
    std::vector<Piece> pieces;
    for (const DataSpec& field : fields)
      pieces.push_back(names_memory(field) ? memory_piece(field, parameter) : value_piece(field, parameter));
    const Extent extent = lay_out(pieces, isa::kTensorMapAlignment);
    // CUDA 13 aligns a CUtensorMap to 128 bytes. A struct's size shows where that moves anything.
    if (!extent.fills(parameter) && !lay_out(pieces, isa::kTensorMapBytes).fills(parameter))
      refuse_size(parameter, fields, extent.end);
    launch_.parameters.resize(
        std::max<std::size_t>(launch_.parameters.size(), round_up<std::size_t>(parameter.offset + parameter.bytes, 4)));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::size_t offset = parameter.offset + pieces[i].offset;
      std::ranges::copy(pieces[i].bytes, launch_.parameters.data() + offset);
      if (fields[i].is_buffer()) add_buffer(fields[i], offset);
      if (fields[i].buffer || fields[i].offset || has_tensor_map(fields[i]))
        viewers_.push_back({&fields[i], offset, passes_map_by_value(fields[i], parameter)});
    }
  }

  void add_buffer(const DataSpec& spec, std::optional<std::size_t> offset) {
    if (launch_.buffers.size() == kMaxBuffers)
      refuse_data(spec, spec.position, fmt::format("a launch has at most {} buffers", kMaxBuffers));
    DataSpec contents = spec;
    if (offset) contents.tensor_map = {};
    if (offset && (spec.address || spec.array)) contents.offset = {};
    BufferPlan plan = plan_buffer(contents);
    total_bytes_ += plan.bytes();
    if (total_bytes_ > kMaxLaunchBytes)
      refuse_data(spec, spec.position, fmt::format("a launch's buffers hold at most {} GiB", kMaxLaunchBytes >> 30));
    if (offset && !has_tensor_map(spec)) require_type_in_use(spec, plan, *offset);
    launch_.buffers.push_back({std::move(plan), offset});
    owners_.push_back(&spec);
  }

  // Once every buffer is known, since an argument may name a later one.
  void add_views() {
    for (const Viewer& viewer : viewers_) {
      const DataSpec& spec = *viewer.spec;
      BufferView view{.name = spec.name, .buffer = buffer_of(spec), .offset = viewer.offset};
      const BufferPlan& buffer = launch_.buffers[view.buffer].plan;
      const Type type = spec.type.value_or(buffer.type);
      const std::uint64_t count = buffer.bytes() / bytes_of(type);
      const std::uint64_t first = first_element(spec, count);
      view.start = first * bytes_of(type);
      if (has_tensor_map(spec)) {
        const auto* array = std::get_if<isa::HostArray>(&buffer.contents);
        if ((view.start + (array != nullptr ? array->skew : 0)) % 16 != 0)
          refuse_data(spec, spec.offset.at, "a tensor starts at a multiple of 16 bytes");
        view.map = plan_tensor_map(spec, type, count - first);
        view.is_map_in_memory = !viewer.is_map_by_value;
      }
      launch_.views.push_back(std::move(view));
    }
  }

 private:
  struct Viewer {
    const DataSpec* spec;
    std::size_t offset;
    bool is_map_by_value;
  };

  static Piece memory_piece(const DataSpec& spec, const isa::Parameter& parameter) {
    if (isa::is_float(parameter.type)) {
      refuse_data(spec, spec.position,
                  fmt::format("it is a buffer, but parameter '{}' is {}; give it a 'value' and no 'count'",
                              parameter.name, name_of(parameter.type)));
    }
    if (passes_map_by_value(spec, parameter)) return {std::string(isa::kTensorMapBytes, 0), isa::kTensorMapAlignment};
    return {std::string(sizeof(std::uint64_t), 0), sizeof(std::uint64_t)};
  }

  [[noreturn]] static void refuse_size(const isa::Parameter& parameter, std::span<const DataSpec> fields,
                                       std::size_t bytes) {
    const DataSpec& first = fields[0];
    const bool is_alone = names_memory(first) && fields.size() == 1;
    const bool is_address = is_alone && !passes_map_by_value(first, parameter);
    std::string_view advice;
    if (is_address && parameter.bytes == isa::kTensorMapBytes) {
      advice =
          "; if that is a CUtensorMap, add 'tensor_map: {shape: [...], box: [...]}', and if it is a struct, give "
          "one entry for each field, named like 'point.x'";
    } else if (parameter.type == Type::None) {
      advice = "; give a struct as one entry for each field, named like 'point.x'";
    } else if (first.value && first.value->size() > 1) {
      advice = "; a comma parts values, so write 1.5 or 1_024";
    }
    const std::string_view reason = is_address ? " (a buffer is passed as its address)"
                                    : is_alone ? " (a tensor map is passed by value)"
                                               : "";
    refuse_data(first, first.position,
                fmt::format("it has {} bytes{}, but parameter '{}' has {}{}", bytes, reason, parameter.name,
                            parameter.bytes, advice));
  }

  std::size_t buffer_of(const DataSpec& spec) const {
    if (!spec.buffer) return std::ranges::find(owners_, &spec) - owners_.begin();
    for (const isa::WrittenField& field : written_fields(spec)) {
      if (field.key != "buffer" && field.key != "offset" && field.key != "type" &&
          !field.key.starts_with("tensor_map."))
        refuse_data(spec, field.at, fmt::format("'{}' has no effect here; give it to '{}'", field.key, *spec.buffer));
    }
    std::vector<std::string> names;
    names.reserve(owners_.size());
    for (const DataSpec* owner : owners_) names.push_back(owner->name);
    if (const auto found = match_name(*spec.buffer, names)) return *found;
    refuse_data(spec, spec.buffer.at,
                fmt::format("no argument is a buffer named '{}'{}", *spec.buffer,
                            names.empty() ? "" : "; " + suggest(*spec.buffer, names)));
  }

  static std::uint64_t first_element(const DataSpec& spec, std::uint64_t count) {
    if (!spec.offset) return 0;
    const WideInt first = spec.offset->whole.value_or(-1);
    if (first >= 0 && first <= count) return static_cast<std::uint64_t>(first);
    refuse_data(spec, spec.offset.at,
                fmt::format("'offset' must be a whole number from 0 to {}, not '{}'", count, spec.offset->spelling));
  }

  // Zeros mean the same in every type.
  void require_type_in_use(const DataSpec& spec, const BufferPlan& plan, std::uint32_t offset) const {
    if (!spec.file && !spec.value && spec.init.value_or(isa::Init::Zero) == isa::Init::Zero) return;
    const ParameterUse use = uses_.contains(offset) ? uses_.at(offset) : ParameterUse();
    // NumPy makes 64-bit arrays unless told otherwise, and GPUs seldom take them.
    if (is_opaque_ && use.declared == Type::None && !spec.type && (plan.type == Type::F64 || plan.type == Type::I64)) {
      refuse_data(spec, spec.position,
                  fmt::format("it holds {0}, NumPy's default, and machine code does not say what the kernel reads; "
                              "give it the type {0} if that is meant, or convert the array with astype",
                              name_of(plan.type)));
    }
    if (const std::string wanted = misreading(use, plan.type, static_cast<bool>(spec.file)); !wanted.empty()) {
      refuse_data(
          spec, spec.position,
          fmt::format("it holds {}, but the kernel reads {}; {}, or to pass its bits give it an unsigned type",
                      name_of(plan.type), wanted, spec.file ? "convert the array with astype" : "change its type"));
    }
  }

  Piece value_piece(const DataSpec& spec, const isa::Parameter& parameter) const {
    // PTX calls every integer parameter unsigned, so without a type either sign will do.
    const bool is_integer = isa::is_integer(parameter.type);
    const auto has_point = [](const isa::Literal& number) { return number.spelling.find('.') != std::string::npos; };
    if (is_opaque_ && is_integer && !spec.type && spec.value && std::ranges::any_of(*spec.value, has_point))
      refuse_data(spec, spec.position,
                  "machine code does not say whether this parameter is a float; give its type, such as f32");
    const BufferPlan plan =
        plan_buffer(spec, is_integer ? *isa::find_type(fmt::format("b{}", bits_of(parameter.type))) : parameter.type);
    const bool is_typed = parameter.type != Type::None && info(parameter.type).kind != isa::TypeKind::Bits;
    const std::string& bytes = *std::get<FileBytes>(plan.contents);
    const bool is_only_bits =
        (plan.type == Type::U8 && bytes.size() == parameter.bytes) || bytes == std::string(parameter.bytes, 0);
    if (is_typed && !is_only_bits && bits_of(parameter.type) >= 32 && isa::is_float(plan.type) == is_integer) {
      refuse_data(spec, spec.position,
                  fmt::format("it is {}, but parameter '{}' is {}", name_of(plan.type), parameter.name,
                              name_of(parameter.type)));
    }
    return {bytes, static_cast<std::size_t>(bytes_of(plan.type))};
  }

  std::map<std::uint32_t, ParameterUse> uses_;
  bool is_opaque_;
  LaunchPlan& launch_;
  std::uint64_t total_bytes_ = 0;
  std::vector<const DataSpec*> owners_;  // of the launch's buffers
  std::vector<Viewer> viewers_;
};

}  // namespace

std::vector<std::span<const DataSpec>> group_by_parameter(std::span<const DataSpec> arguments) {
  std::vector<std::span<const DataSpec>> groups;
  while (!arguments.empty()) {
    const std::string prefix = arguments[0].name.substr(0, arguments[0].name.find('.') + 1);
    std::size_t size = 1;
    while (!prefix.empty() && size < arguments.size() && arguments[size].name.starts_with(prefix)) ++size;
    groups.push_back(arguments.first(size));
    arguments = arguments.subspan(size);
  }
  return groups;
}

void pack_arguments(const isa::Function& kernel, std::span<const std::span<const DataSpec>> groups,
                    std::span<const DataSpec> memory, LaunchPlan& launch) {
  ArgumentPacker packer(kernel, launch);
  for (std::size_t i = 0; i < groups.size(); ++i) packer.pack(kernel.parameters[i], groups[i]);
  for (const DataSpec& entry : memory) {
    if (is_plain_buffer(entry)) packer.add_buffer(entry, std::nullopt);
  }
  packer.add_views();
}

}  // namespace gpusim::sim
