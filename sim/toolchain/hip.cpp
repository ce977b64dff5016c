#include "sim/toolchain/hip.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/compiler_report.hpp"

namespace gpusim::sim {
namespace {

// The first figure of an annotation, as the prelude numbers them.
enum class HipAttribute : std::uint32_t { Threads = 0x6770'0000, Waves, Vectors, Scalars, Cluster };

// The figures in `@.args = ... { i32 1, i32 2 }`, by the variable's name.
std::map<std::string, std::vector<std::uint32_t>> annotation_figures(const std::vector<std::string>& lines) {
  std::map<std::string, std::vector<std::uint32_t>> figures;
  for (const std::string& line : lines) {
    const std::size_t start = line.rfind('{');
    if (!line.starts_with("@.args") || start == std::string::npos) continue;
    for (const std::string& item : split(line.substr(start, line.rfind(" }") - start), ','))
      figures[line.substr(1, line.find(' ') - 1)].push_back(
          static_cast<std::uint32_t>(parse_integer(item.substr(item.rfind(' ') + 1)).value_or(0)));
  }
  return figures;
}

void add_attribute(const std::vector<std::uint32_t>& figures, isa::Directives& directives) {
  const auto set = [&](std::optional<std::uint32_t>& field, std::size_t index) {
    if (index < figures.size() && figures[index] != 0) field = figures[index];
  };
  switch (static_cast<HipAttribute>(figures.front())) {
    case HipAttribute::Threads: return set(directives.max_threads, 1), set(directives.min_waves, 2);
    case HipAttribute::Waves: return set(directives.min_waves, 1), set(directives.max_waves, 2);
    case HipAttribute::Vectors: return set(directives.max_regs, 1);
    case HipAttribute::Scalars: return set(directives.max_sgprs, 1);
    case HipAttribute::Cluster:
      if (figures.size() > 3) directives.required_cluster = {figures[1], figures[2], figures[3]};
      return;
  }
}

}  // namespace

bool includes_hip_runtime(const std::string& text) {
  return std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
    return boost::trim_left_copy(line).starts_with('#') && boost::contains(line, "hip/hip_runtime.h");
  });
}

bool is_hip(const std::filesystem::path& file, const std::string& text) {
  return !same_letters(file.extension().string(), ".cu") || includes_hip_runtime(text);
}

std::string target_macros(const std::string& processor) {
  // The last two characters are the minor version and the stepping.
  if (processor.size() < 6 || !boost::all(processor, is_word_character)) return "";
  return fmt::format("#define __{0}__ 1\n#define __{1}__ 1\n#define __amdgcn_processor__ \"{0}\"\n", processor,
                     boost::to_upper_copy(processor.substr(0, processor.size() - 2)));
}

HipBounds read_hip_bounds(const std::string& llvm_ir) {
  const std::vector<std::string> lines = split(llvm_ir, '\n');
  const auto figures = annotation_figures(lines);
  HipBounds bounds;
  for (const std::string& line : lines) {
    if (!line.starts_with("@llvm.global.annotations")) continue;
    // Each entry names the function, the annotation's text, the file and the figures.
    std::vector<std::string> names = split(line, '@');
    for (std::string& name : names) name.resize(std::min(name.find_first_of(" ,"), name.size()));
    for (std::size_t index = 3; index < names.size(); ++index) {
      if (const auto found = figures.find(names[index]); found != figures.end())
        add_attribute(found->second, bounds[names[index - 3]]);
    }
  }
  return bounds;
}

void apply_hip_bounds(const HipBounds& bounds, const GpuForCode& gpu, isa::Program& program) {
  constexpr std::uint32_t kDefaultBound = 1024;
  for (isa::Function& kernel : program.functions) {
    if (!kernel.is_kernel) continue;
    isa::Directives& own = kernel.directives;
    if (const auto found = bounds.find(kernel.name); found != bounds.end()) own = found->second;
    own.max_threads = own.max_threads.value_or(kDefaultBound);
    own.wave_size = gpu.wave_size;
    // LLVM doubles amdgpu_num_vgpr where AGPRs share the file.
    if (own.max_regs && has_unified_file(gpu.machine_code)) *own.max_regs *= 2;
  }
}

}  // namespace gpusim::sim
