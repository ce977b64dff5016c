#include "sim/input/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/front/data_fields.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/parameter_uses.hpp"

namespace gpusim::sim {
namespace {

using isa::DataSpec;
using isa::Type;

constexpr std::uint64_t kMostBlockThreads = 1024;
constexpr std::uint64_t kMostBlocks = std::uint64_t{1} << 48;

void check_shape(const isa::Function& kernel, const LaunchPlan& launch, const isa::LaunchSpec& spec) {
  const std::string name = plain_name(kernel.name);
  const isa::Dim3 block = launch.block;
  const WideInt threads = WideInt{block.x} * block.y * block.z;
  const WideInt blocks = WideInt{launch.grid.x} * launch.grid.y * launch.grid.z;
  // A size that has no place in a file was given as an option.
  const auto refuse_block = [&](const std::string& message) {
    refuse_launch(spec, spec.block_at, (spec.block && spec.block_at.line == 0 ? "--block: " : "") + message);
  };
  if (threads == 0 || threads > kMostBlockThreads)
    refuse_block(fmt::format("a block has 1 to {} threads, not {}", kMostBlockThreads, threads));
  if (blocks == 0 || blocks > kMostBlocks) {
    refuse_launch(
        spec, spec.grid_at,
        fmt::format("{}a grid has 1 to 2^48 blocks, not {}", spec.grid_at.line == 0 ? "--grid: " : "", blocks));
  }
  if (const auto& required = kernel.directives.required_block; required && *required != block) {
    refuse_block(fmt::format("'{}' requires {} threads in a block ({} x {} x {}, by .reqntid), not {} x {} x {}", name,
                             required->count(), required->x, required->y, required->z, block.x, block.y, block.z));
  }
  if (const auto& most = kernel.directives.max_threads; most && threads > *most) {
    refuse_block(fmt::format("'{}' allows at most {} threads in a block (by .maxntid or __launch_bounds__), not {}",
                             name, *most, threads));
  }
}

// The fields of a struct are the arguments in a row whose names agree up to a dot.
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

// As a kernel of a cubin is, until it is imported.
bool is_only_declared(const isa::Function& kernel) {
  return kernel.blocks.size() == 1 && kernel.blocks[isa::kEntryBlock].instructions.size() == 1;
}

class ArgumentPacker {
 public:
  ArgumentPacker(const isa::Function& kernel, LaunchPlan& launch)
      : uses_(parameter_uses(kernel)), is_opaque_(is_only_declared(kernel)), launch_(launch) {}

  void pack(const isa::Parameter& parameter, std::span<const DataSpec> fields) {
    std::string bytes;
    std::size_t alignment = 1;
    for (const DataSpec& field : fields) {
      if (field.is_buffer() && isa::is_float(parameter.type)) {
        refuse_data(field, field.position,
                    fmt::format("it is a buffer, but parameter '{}' is {}; give it a 'value' and no 'count'",
                                parameter.name, name_of(parameter.type)));
      }
      const std::size_t size =
          field.is_buffer() ? append_buffer(field, parameter, bytes) : append_values(field, parameter, bytes);
      alignment = std::max(alignment, size);
    }
    if (bytes.size() != parameter.bytes && round_up(bytes.size(), alignment) != parameter.bytes) {
      const bool is_struct = parameter.type == Type::None;
      const bool is_list = fields[0].value && fields[0].value->size() > 1;
      const std::string_view advice = is_struct ? "; give a struct as one entry for each field, named like 'point.x'"
                                      : is_list ? "; a comma parts values, so write 1.5 or 1_024"
                                                : "";
      refuse_data(fields[0], fields[0].position,
                  fmt::format("it has {} bytes{}, but parameter '{}' has {}{}", bytes.size(),
                              fields[0].is_buffer() && fields.size() == 1 ? " (a buffer is passed as its address)" : "",
                              parameter.name, parameter.bytes, advice));
    }
    launch_.parameters.resize(
        std::max<std::size_t>(launch_.parameters.size(), round_up<std::size_t>(parameter.offset + parameter.bytes, 4)));
    std::ranges::copy(bytes, launch_.parameters.begin() + parameter.offset);
  }

 private:
  // Both give the alignment of what they append.
  std::size_t append_buffer(const DataSpec& spec, const isa::Parameter& parameter, std::string& bytes) {
    if (launch_.buffers.size() == kMaxBuffers)
      refuse_data(spec, spec.position, fmt::format("a launch has at most {} buffers", kMaxBuffers));
    BufferPlan plan = plan_buffer(spec);
    total_bytes_ += plan.bytes();
    if (total_bytes_ > kMaxLaunchBytes)
      refuse_data(spec, spec.position, fmt::format("a launch's buffers hold at most {} GiB", kMaxLaunchBytes >> 30));
    const std::size_t offset = round_up(bytes.size(), sizeof(std::uint64_t));
    require_type_in_use(spec, plan, parameter.offset + offset);
    bytes.resize(offset + sizeof(std::uint64_t));
    launch_.buffers.push_back({std::move(plan), parameter.offset + offset});
    return sizeof(std::uint64_t);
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

  std::size_t append_values(const DataSpec& spec, const isa::Parameter& parameter, std::string& bytes) const {
    // PTX calls every integer parameter unsigned, so without a type either sign will do.
    const bool is_integer = isa::is_integer(parameter.type);
    const auto has_point = [](const isa::Literal& number) { return number.spelling.find('.') != std::string::npos; };
    if (is_opaque_ && is_integer && !spec.type && spec.value && std::ranges::any_of(*spec.value, has_point))
      refuse_data(spec, spec.position,
                  "machine code does not say whether this parameter is a float; give its type, such as f32");
    const BufferPlan plan =
        plan_buffer(spec, is_integer ? *isa::find_type(fmt::format("b{}", bits_of(parameter.type))) : parameter.type);
    const bool is_typed = parameter.type != Type::None && info(parameter.type).kind != isa::TypeKind::Bits;
    if (is_typed && bits_of(parameter.type) >= 32 && isa::is_float(plan.type) == is_integer) {
      refuse_data(spec, spec.position,
                  fmt::format("it is {}, but parameter '{}' is {}", name_of(plan.type), parameter.name,
                              name_of(parameter.type)));
    }
    bytes.resize(round_up(bytes.size(), bytes_of(plan.type)));
    bytes += *std::get<FileBytes>(plan.contents);
    return bytes_of(plan.type);
  }

  std::map<std::uint32_t, ParameterUse> uses_;
  bool is_opaque_;
  LaunchPlan& launch_;
  std::uint64_t total_bytes_ = 0;
};

void check_names_differ(std::span<const DataSpec> specs) {
  for (auto spec = specs.begin(); spec != specs.end(); ++spec) {
    if (!spec->name.empty() && std::ranges::find(specs.begin(), spec, spec->name, &DataSpec::name) != spec) {
      refuse_data(*spec, spec->position, "this name is given twice");
    }
  }
}

// Arguments go by position, so the name of another parameter shows a slip in their order.
void check_order(const isa::Function& kernel, std::size_t index, const DataSpec& spec) {
  const auto named = std::ranges::find(kernel.parameters, spec.name, &isa::Parameter::name);
  if (named == kernel.parameters.end() || kernel.parameters[index].name == spec.name) return;
  refuse_data(spec, spec.position,
              fmt::format("it stands where parameter '{}' does; give the arguments in the order of the parameters",
                          kernel.parameters[index].name));
}

void add_global(const isa::Program& program, const DataSpec& spec, LaunchPlan& launch) {
  BufferPlan plan = plan_buffer(spec);
  std::vector<std::string> names;
  for (const isa::Variable& variable : program.variables) {
    if (variable.space != isa::Space::Global && variable.space != isa::Space::Constant) continue;
    names.push_back(plain_name(variable.name));
    if (!answers_to(variable.name, spec.name)) continue;
    if (plan.bytes() > variable.bytes) {
      refuse_data(spec, spec.position,
                  fmt::format("it has {} bytes, but the variable has {}", plan.bytes(), variable.bytes));
    }
    if (std::ranges::count(launch.globals, variable.name, &BufferPlan::name) != 0)
      refuse_data(spec, spec.position, "this variable is given twice");
    plan.name = variable.name;
    launch.globals.push_back(std::move(plan));
    return;
  }
  // An allocated listing may leave out variables that its kernel does not use.
  if (program.allocated) return;
  refuse_data(spec, spec.position,
              "the program has no such __constant__ or __device__ variable" +
                  (names.empty() ? "" : "; " + suggest(spec.name, names)));
}

}  // namespace

void refuse_launch(const isa::LaunchSpec& spec, Position at, const Diagnostic& message) {
  if (at.line == 0) throw InputError(message);
  throw error_in_file(spec.origin, at, message);
}

LaunchPlan resolve_launch(const isa::Program& program, const isa::LaunchSpec& spec) {
  const isa::Function& kernel = choose_kernel(program, spec.kernel);
  constexpr std::string_view kAdvice = "`gpusim init` writes a launch file to edit";
  const auto block = spec.block ? spec.block : kernel.directives.required_block;
  if (!spec.grid || !block) {
    refuse_launch(spec, spec.position,
                  fmt::format("the launch of {} has no {}: give --grid, --block and an --arg for each parameter, or a "
                              "launch file ({})",
                              signature(kernel), spec.grid ? "block" : "grid", kAdvice));
  }
  LaunchPlan launch{*spec.grid, *block, spec.shared_bytes};
  check_shape(kernel, launch, spec);

  const auto groups = group_by_parameter(spec.arguments);
  if (groups.size() != kernel.parameters.size()) {
    refuse_launch(spec, groups.empty() ? spec.position : spec.arguments_at,
                  fmt::format("{} takes {} arguments, but the launch gives {}; {}", signature(kernel),
                              kernel.parameters.size(), groups.size(), kAdvice));
  }
  check_names_differ(spec.arguments);
  check_names_differ(spec.globals);
  ArgumentPacker packer(kernel, launch);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    check_order(kernel, i, groups[i][0]);
    packer.pack(kernel.parameters[i], groups[i]);
  }
  for (const DataSpec& global : spec.globals) add_global(program, global, launch);
  return launch;
}

}  // namespace gpusim::sim
