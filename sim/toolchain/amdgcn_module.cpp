#include "sim/toolchain/amdgcn_module.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "sim/config/yaml/document.hpp"

namespace gpusim::sim {
namespace {

using isa::amdgcn::KernelMetadata;

// Nothing that is read is larger, so sums of them fit.
constexpr std::uint32_t kLargestFigure = 1 << 24;

// The keys are those of LLVM's AMDGPUUsage, "Code Object V3 and Above Metadata".
class MetadataReader {
 public:
  explicit MetadataReader(const YamlSource& source) : source_(source) {}

  std::vector<KernelMetadata> read() const {
    const YamlNode root = parse_yaml(source_);
    std::vector<KernelMetadata> kernels;
    for (const YamlNode& entry : at(root, "amdhsa.kernels").items) kernels.push_back(read_kernel(entry));
    return kernels;
  }

 private:
  static const YamlNode& at(const YamlNode& map, std::string_view key) {
    static const YamlNode kNothing;
    const auto found = std::ranges::find(map.items, key, &YamlNode::key);
    return found == map.items.end() ? kNothing : *found;
  }

  std::uint32_t count(const YamlNode& node) const {
    const std::optional<WideInt> value = node.kind == YamlNode::Kind::Nothing ? 0 : parse_integer(node.text);
    if (!value || *value < 0 || *value > kLargestFigure)
      source_.refuse(node.at, fmt::format("expected a count up to {}", kLargestFigure));
    return static_cast<std::uint32_t>(*value);
  }

  KernelMetadata read_kernel(const YamlNode& entry) const {
    const auto figure = [&](std::string_view key) { return count(at(entry, key)); };
    KernelMetadata kernel{.name = at(entry, ".name").text,
                          .argument_bytes = figure(".kernarg_segment_size"),
                          .shared_bytes = figure(".group_segment_fixed_size"),
                          .stack_bytes = figure(".private_segment_fixed_size"),
                          .lanes = figure(".wavefront_size"),
                          .vectors = figure(".vgpr_count"),
                          .agprs = figure(".agpr_count"),
                          .scalars = figure(".sgpr_count"),
                          .vector_spills = figure(".vgpr_spill_count"),
                          .scalar_spills = figure(".sgpr_spill_count"),
                          .has_dynamic_stack = at(entry, ".uses_dynamic_stack").text == "true"};
    if (kernel.lanes != isa::kWarpLanes && kernel.lanes != 2 * isa::kWarpLanes)
      source_.refuse(entry.at, "a kernel's .wavefront_size is 32 or 64");
    if (const std::uint32_t most = figure(".max_flat_workgroup_size"); most != 0) kernel.directives.max_threads = most;
    if (const std::vector<YamlNode>& size = at(entry, ".reqd_workgroup_size").items; size.size() == 3)
      kernel.directives.required_block = isa::Dim3{count(size[0]), count(size[1]), count(size[2])};
    for (const YamlNode& argument : at(entry, ".args").items) {
      kernel.arguments.push_back(
          {at(argument, ".value_kind").text, count(at(argument, ".offset")), count(at(argument, ".size"))});
      if (kernel.arguments.back().offset + kernel.arguments.back().bytes > kernel.argument_bytes)
        source_.refuse(argument.at, "this argument lies past .kernarg_segment_size");
    }
    return kernel;
  }

  const YamlSource& source_;
};

}  // namespace

AmdgcnModule::AmdgcnModule(std::string_view text, const std::string& file, const isa::SymbolBases& bases)
    : assembly(isa::amdgcn::parse_assembly(text, file, bases)) {
  if (assembly.metadata.empty())
    throw InputError(fmt::format(
        "{}: there is no .amdgpu_metadata, which gives the kernels and their arguments; is the file cut short?", file));
  kernels = MetadataReader({file, std::move(assembly.metadata)}).read();
}

std::string AmdgcnModule::compiler_version() const {
  constexpr std::string_view kBefore = "clang version ";
  const std::size_t at = assembly.producer.find(kBefore);
  if (at == std::string::npos) return "";
  const std::string rest = assembly.producer.substr(at + kBefore.size());
  return rest.substr(0, rest.find(' '));
}

bool is_amdgcn_assembly(std::string_view text) { return text.find(".amdgcn_target") != std::string_view::npos; }

ReportedKernel reported_usage(const AmdgcnModule& module, const KernelMetadata& kernel, std::string_view text,
                              const isa::Target& target) {
  if (text.find("\n; NumVgprs:") != std::string_view::npos) {
    for (ReportedKernel& reported : parse_compiler_report(text, module.assembly.files[0])) {
      if (reported.name == kernel.name && reported.problem.empty()) return std::move(reported);
    }
  }
  const bool shares_file = has_unified_file(module.assembly.processor);
  ReportedKernel reported{
      .vgprs = static_cast<int>(kernel.vectors - (shares_file ? std::min(kernel.agprs, kernel.vectors) : 0)),
      .agprs = static_cast<int>(kernel.agprs),
      .sgprs = kernel.scalars};
  const auto& fields = module.assembly.kernels.at(kernel.name).fields;
  const WideInt claimed =
      fields.contains("next_free_vgpr") ? parse_integer(fields.at("next_free_vgpr")).value_or(0) : 0;
  if (claimed > round_up<std::uint32_t>(kernel.vectors, target.vector.granule))
    reported.padding.vectors = static_cast<int>(std::min<WideInt>(claimed, kLargestFigure));
  return reported;
}

}  // namespace gpusim::sim
