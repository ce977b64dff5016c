#include "sim/launch/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/compile.hpp"
#include "isa/ptx/ptx.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "isa/text/text.hpp"
#include "sim/launch/argument_option.hpp"
#include "sim/launch/kernel_names.hpp"
#include "sim/launch/launch_file.hpp"
#include "sim/source/compile_source.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

class InputLoader {
 public:
  explicit InputLoader(const InputOptions& options) : options_(options) {}

  Input load(std::span<const fs::path> files) {
    if (files.empty()) throw InputError("no input; give a .isa, .ptx, .cu or .hip file, or a launch file");
    for (const fs::path& file : files) add_file(file);
    check_defines();
    const bool any_allocated =
        std::ranges::any_of(units_, [](const isa::Program& unit) { return unit.allocated.has_value(); });
    if (any_allocated && units_.size() > 1)
      throw InputError("allocated code cannot be linked; give the sources instead");
    Input input{units_.size() == 1 ? std::move(units_[0]) : isa::link(std::move(units_)),
                launch_.value_or(isa::LaunchSpec{})};
    apply_options(input);
    return input;
  }

 private:
  void add_file(const fs::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension != ".yaml" && extension != ".yml") return add_program(file);
    if (has_launch_file_) throw InputError(fmt::format("{}: only one launch file can be given", file.string()));
    LaunchFile parsed = parse_launch_file(read_text_file(file), file);
    has_launch_file_ = true;
    launch_ = std::move(parsed.launch);
    for (const fs::path& program : parsed.programs) add_program(program.lexically_normal());
  }

  void add_program(const fs::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".ptx") {
      units_.push_back(isa::parse_ptx(read_text_file(file), file.string()));
    } else if (extension == ".cu" || extension == ".hip") {
      const std::string ptx = compile_source(file, {options_.defines, options_.include_folders});
      units_.push_back(isa::parse_ptx(ptx, file.string() + " (as PTX)"));
      has_source_ = true;
    } else if (extension == ".isa") {
      isa::ParsedIsa parsed = isa::parse_isa(read_text_file(file), file, {options_.defines, options_.include_folders});
      units_.push_back(std::move(parsed.program));
      if (!launch_) launch_ = std::move(parsed.launch);
      constants_.insert(constants_.end(), parsed.constants.begin(), parsed.constants.end());
    } else {
      throw InputError(fmt::format(
          "{}: expected a name that ends in .isa, .ptx, .cu or .hip, or for a launch file in .yaml", file.string()));
    }
  }

  void check_defines() const {
    if (has_source_) return;
    for (const auto& [name, value] : options_.defines) {
      if (std::ranges::find(constants_, name) != constants_.end()) continue;
      throw InputError(fmt::format("-D {}: the input has no such constant{}", name,
                                   constants_.empty() ? "" : "; " + suggest(name, constants_)));
    }
  }

  void apply_options(Input& input) const {
    isa::LaunchSpec& launch = input.launch;
    launch.kernel = choose_kernel(input.program, options_.kernel.value_or(launch.kernel)).name;
    if (options_.grid) launch.grid = options_.grid;
    if (options_.block) launch.block = options_.block;
    launch.shared_bytes = options_.shared_bytes.value_or(launch.shared_bytes);
    apply_argument_options(launch, options_.arguments);
  }

  const InputOptions& options_;
  std::vector<isa::Program> units_;
  std::optional<isa::LaunchSpec> launch_;
  std::vector<std::string> constants_;
  bool has_launch_file_ = false;
  bool has_source_ = false;
};

}  // namespace

Input load_input(std::span<const fs::path> files, const InputOptions& options) {
  return InputLoader(options).load(files);
}

isa::Dim3 parse_dimensions(std::string_view text, std::string_view option) {
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  std::string_view rest = text;
  for (std::uint32_t& size : sizes) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ')));
    // The x of 0x100 separates nothing.
    const std::size_t end = rest.find_first_of(",xX", rest.starts_with("0x") ? 2 : 0);
    const auto value = parse_integer(rest.substr(0, end));
    if (!value || *value < 1 || *value > INT32_MAX) break;
    size = static_cast<std::uint32_t>(*value);
    if (end == std::string_view::npos) return {sizes[0], sizes[1], sizes[2]};
    rest.remove_prefix(end + 1);
  }
  throw InputError(fmt::format("{}: expected one to three sizes from 1 to {}, such as 256 or 32,8, not '{}'", option,
                               INT32_MAX, text));
}

}  // namespace gpusim::sim
