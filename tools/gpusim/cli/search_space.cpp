#include "tools/gpusim/cli/search_space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/support/words.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "sim/config/yaml/document.hpp"
#include "sim/input/dimensions.hpp"
#include "sim/input/launch_file.hpp"
#include "tools/gpusim/cli/launch_rule.hpp"
#include "tools/gpusim/cli/run_search.hpp"
#include "tools/gpusim/cli/sweep_points.hpp"
#include "tools/gpusim/options/variant_loader.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"

namespace gpusim::cli {
namespace {

constexpr std::size_t kMostVariants = 4096;
constexpr std::size_t kMostCombinations = 10'000'000;
// Kernel Tuner's, for the axes that neither a parameter nor the launch sets.
constexpr isa::Dim3 kDefaultBlock{256};
constexpr const char* kBudgetName = "max_regs";

// Kernel Tuner takes these names in any letter case.
std::optional<std::size_t> block_axis(const std::string& name) {
  const auto* found = std::ranges::find(kBlockSizeNames, lower_case(name));
  return found == kBlockSizeNames.end() ? std::nullopt : std::optional<std::size_t>(found - kBlockSizeNames.begin());
}

bool is_isa(const std::filesystem::path& file) { return same_letters(file.extension().string(), ".isa"); }

bool defines_block(const RunSettings& settings) {
  return std::ranges::any_of(settings.input.defines, [](const auto& one) { return block_axis(one.first).has_value(); });
}

bool lists_block_sizes(const RunSettings& settings) {
  return std::ranges::any_of(settings.input.defines, [](const auto& one) {
    return block_axis(one.first) && listed_values(one.second, "-D " + one.first).size() > 1;
  });
}

std::string block_name(isa::Dim3 block) {
  return block.z > 1   ? fmt::format("{}x{}x{}", block.x, block.y, block.z)
         : block.y > 1 ? fmt::format("{}x{}", block.x, block.y)
                       : std::to_string(block.x);
}

void require_few_variants(std::size_t count) {
  if (count > kMostVariants)
    throw InputError(fmt::format("a search may have {} variants; shorten a list, or add --restrict", kMostVariants));
}

// A block and a value of each constant, before the budgets.
struct Combination {
  std::vector<sim::NamedValue> parameters;
  Macros constants;  // those that are listed
  sim::Bindings bindings;
  std::optional<isa::Dim3> block;  // unless it is the launch's own
};

// Whether commas and ranges in the value of a -D make a list.
enum class Lists : std::uint8_t { Expanded, Literal };

class SearchSpace {
 public:
  SearchSpace(const Arguments& arguments, const RunSettings& shared, VariantLoader& loader, Lists lists)
      : arguments_(arguments), shared_(shared), loader_(loader), rule_(arguments, names()) {
    std::set<std::string> with_budget = names();
    with_budget.insert(kBudgetName);
    for (const std::string& text : arguments.texts("restrict"))
      restrictions_.emplace_back(text, "--restrict").require_names(with_budget);
    if (const std::optional<std::string> list = arguments.text("blocks")) {
      if (defines_block(shared)) throw InputError("give --blocks or -D block_size_x, not both");
      for (const std::string& item : listed_values(*list, "--blocks"))
        blocks_.emplace_back(sim::parse_dimensions(item, "--blocks"));
    } else {
      blocks_.emplace_back();
    }
    for (const auto& [name, text] : shared.input.defines)
      constants_.emplace_back(name, lists == Lists::Expanded ? listed_values(text, "-D " + name) : std::vector{text});
    // They reach the input by way of each variant, since a .isa or PTX file need not declare them.
    std::erase_if(shared_.input.defines, [](const auto& one) { return block_axis(one.first).has_value(); });
  }

  std::vector<sim::Variant> variants(Console& console) {
    const std::vector<Combination> allowed = combinations();
    std::vector<std::vector<sim::Variant>> found =
        load_each(allowed.size(), shared_, console, [&](std::size_t index, std::string& assumption) {
          return variants_of(allowed[index], allowed.size() > 1, assumption);
        });
    std::vector<sim::Variant> all;
    for (std::vector<sim::Variant>& some : found) std::ranges::move(some, std::back_inserter(all));
    if (all.empty()) throw InputError("--restrict leaves no variant");
    require_few_variants(all.size());
    return all;
  }

  std::vector<sim::Variant> budgets_of_first(std::string& assumption) {
    Combination one = combination(0, 1);
    one.parameters.clear();
    return variants_of(one, true, assumption);
  }

 private:
  std::set<std::string> names() const {
    std::set<std::string> all(kBlockSizeNames.begin(), kBlockSizeNames.end());
    for (const auto& [name, text] : shared_.input.defines) all.insert(name);
    return all;
  }

  // A restriction waits until all that it names has a value.
  bool allows(const sim::Bindings& bindings) const {
    return std::ranges::all_of(restrictions_, [&](const sim::Formula& restriction) {
      return !restriction.is_bound_by(bindings) || restriction.holds(bindings);
    });
  }

  // For the axes that no parameter sets. Only the launch of a .isa file can follow the constants.
  isa::Dim3 block_beside(const Macros& constants) {
    const auto [known, is_new] =
        own_blocks_.try_emplace(std::ranges::any_of(shared_.files, is_isa) ? constants : Macros());
    if (is_new) {
      RunSettings settings = shared_;
      for (const auto& [name, value] : constants) settings.input.defines[name] = value;
      known->second = own_block(settings).value_or(kDefaultBlock);
    }
    return known->second;
  }

  Combination combination(std::size_t number, std::size_t count) {
    const auto pick = [&](const auto& values) { return values[number / (count /= values.size()) % values.size()]; };
    Combination one{.block = pick(blocks_)};
    if (one.block) one.parameters.push_back({"block", block_name(*one.block)});
    std::array<std::optional<std::uint32_t>, 3> sizes;
    for (const auto& [name, values] : constants_) {
      const std::string value = one.bindings[name] = pick(values);
      const bool is_listed =
          values.size() > 1 || !shared_.input.defines.contains(name) || value != shared_.input.defines.at(name);
      if (is_listed) one.parameters.push_back({name, value});
      if (const std::optional<std::size_t> axis = block_axis(name)) {
        sizes[*axis] = parse_count(value, "define " + name, 1, INT32_MAX);
      } else if (is_listed) {
        one.constants[name] = value;
      }
    }
    if (sizes[0] || sizes[1] || sizes[2]) {
      const isa::Dim3 rest = sizes[0] && sizes[1] && sizes[2] ? kDefaultBlock : block_beside(one.constants);
      one.block = {sizes[0].value_or(rest.x), sizes[1].value_or(rest.y), sizes[2].value_or(rest.z)};
    }
    if (const std::optional<isa::Dim3> block = one.block ? one.block : shared_.input.block)
      bind_block(*block, one.bindings);
    return one;
  }

  std::vector<Combination> combinations() {
    std::size_t count = blocks_.size();
    for (const auto& [name, values] : constants_) {
      if ((count *= values.size()) > kMostCombinations)
        throw InputError(fmt::format("the lists make over {} combinations", kMostCombinations));
    }
    std::vector<Combination> allowed;
    for (std::size_t number = 0; number < count; ++number) {
      if (shared_.simulation.progress) shared_.simulation.progress(0);
      if (Combination one = combination(number, count); allows(one.bindings)) allowed.push_back(std::move(one));
      require_few_variants(allowed.size());
    }
    return allowed;
  }

  // Those that Kernel Tuner defines.
  Macros offered_macros(const Combination& one) const {
    Macros macros;
    if (!one.block) return macros;
    bind_block(*one.block, macros);
    for (const auto& [name, value] : one.bindings) {
      if (!block_axis(name) || arguments_.has("blocks")) continue;
      macros[name] = value;
      macros[kTunerMacro] = "1";
    }
    if (const auto grid = macros.contains(kTunerMacro) ? rule_.grid_of_problem(one.bindings) : std::nullopt) {
      macros.insert({{"grid_size_x", std::to_string(grid->x)},
                     {"grid_size_y", std::to_string(grid->y)},
                     {"grid_size_z", std::to_string(grid->z)}});
    }
    return macros;
  }

  std::vector<sim::Variant> variants_of(const Combination& one, bool others_vary, std::string& assumption) {
    sim::Bindings bindings = one.bindings;
    const sim::SweepPoint loaded =
        loader_.load(shared_, one.constants, offered_macros(one), [&](isa::LaunchSpec& launch) {
          assumption = rule_.apply(bindings, one.block, launch);
          if (one.block && !launch.grid)
            throw InputError("the search has no grid: give --problem-size for one that follows the block, or --grid");
          if (launch.block) bind_block(*launch.block, bindings);
        });
    std::vector<sim::SweepPoint> points;
    try {
      add_budget_points(arguments_, loaded, others_vary, points);
    } catch (const InputError& error) {
      points = {loaded};
      points.front().failure = error.diagnostic();
    }
    std::vector<sim::Variant> variants;
    for (sim::SweepPoint& point : points) {
      if (!shared_.input.defines.contains(kBudgetName))
        bindings[kBudgetName] = std::to_string(point.options().max_regs.value_or(0));
      if (allows(bindings)) variants.push_back({with_budgets(one.parameters, point), std::move(point)});
    }
    return variants;
  }

  static std::vector<sim::NamedValue> with_budgets(std::vector<sim::NamedValue> parameters,
                                                   const sim::SweepPoint& point) {
    const isa::CompileOptions& options = point.options();
    if (const std::vector<std::uint32_t> split = report::split_of(point); !split.empty())
      parameters.push_back({"role_regs", fmt::to_string(fmt::join(split, "/"))});
    if (options.max_sgprs) parameters.push_back({"max_sgprs", std::to_string(*options.max_sgprs)});
    parameters.push_back({kBudgetName, options.max_regs ? std::to_string(*options.max_regs) : std::string(kNoCap)});
    return parameters;
  }

  const Arguments& arguments_;
  RunSettings shared_;
  VariantLoader& loader_;
  LaunchRule rule_;
  std::vector<sim::Formula> restrictions_;
  std::vector<std::optional<isa::Dim3>> blocks_;
  std::vector<std::pair<std::string, std::vector<std::string>>> constants_;
  std::map<Macros, isa::Dim3> own_blocks_;
};

}  // namespace

OptionGroup space_options() {
  return {"Search (formulas are Python's, over the constants and block_size_x, _y and _z)",
          {{"blocks", "LIST", "the blocks to try, such as 64,128,32x8 or 32:1024:x2"},
           {"problem-size", "X[,Y[,Z]]", "what the grid must cover; each may be a formula, as may --shared-bytes"},
           {"grid-div-x", "FORMULA,...", "what a block covers of it along x, as factors (default: block_size_x)"},
           {"grid-div-y", "FORMULA,...", "the same along y"},
           {"grid-div-z", "FORMULA,...", "the same along z"},
           {"restrict", "FORMULA", "try only where this holds, as in 'block_size_x * TILE <= 1024'", 0, true}}};
}

Arguments without_formulas(const Arguments& arguments) {
  return has_shared_formula(arguments) ? arguments.with("shared-bytes", {}) : arguments;
}

bool has_search_option(const Arguments& arguments) {
  const auto is_given = [&](const Option& option) { return arguments.has(option.name); };
  return std::ranges::any_of(space_options().options, is_given) ||
         std::ranges::any_of(ranking_options().options, is_given) || has_shared_formula(arguments);
}

bool asks_for_search(const Arguments& arguments, const RunSettings& shared) {
  if (has_search_option(arguments)) return true;
  // The launch of a .isa file follows its constants by itself, and beside --block, block_size_x is only a macro.
  if (shared.input.block || std::ranges::any_of(shared.files, is_isa)) return false;
  // So is a single value beside a launch file, which has a block of its own.
  return std::ranges::any_of(shared.files, sim::is_launch_file) ? lists_block_sizes(shared) : defines_block(shared);
}

std::optional<isa::Dim3> own_block(const RunSettings& settings) {
  if (settings.input.block) return settings.input.block;
  try {
    if (const auto file = std::ranges::find_if(settings.files, sim::is_launch_file); file != settings.files.end())
      return sim::parse_launch_file(sim::read_yaml_source(*file).text, *file, settings.input.programs).launch.block;
    std::vector<std::filesystem::path> files;
    std::ranges::copy_if(settings.files, std::back_inserter(files), is_isa);
    if (files.empty()) return std::nullopt;
    sim::InputOptions options = settings.input;
    options.is_part = true;
    for (const auto& [name, value] : options.defines) options.optional_defines.push_back(name);
    return sim::read_sources(files, options).launch.value_or(isa::LaunchSpec()).block;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::vector<sim::Variant>> load_each(std::size_t count, const RunSettings& settings, Console& console,
                                                 const LoadVariants& load) {
  std::vector<std::vector<sim::Variant>> loaded(count);
  std::vector<std::string> assumptions(count);
  sim::for_each_task(count, settings.simulation.threads, sim::part_of(settings.simulation.progress, 0, kLoadingShare),
                     [&](std::size_t index, const sim::Progress&) { loaded[index] = load(index, assumptions[index]); });
  for (const std::string& note : std::set(assumptions.begin(), assumptions.end())) {
    if (!note.empty()) console.note(note);
  }
  return loaded;
}

std::vector<sim::Variant> read_variants(const Arguments& arguments, const RunSettings& shared, Console& console) {
  VariantLoader loader(load_arch(shared));
  return SearchSpace(arguments, shared, loader, Lists::Expanded).variants(console);
}

std::vector<sim::Variant> read_budget_variants(const Arguments& arguments, const RunSettings& settings,
                                               VariantLoader& loader, std::string& assumption) {
  return SearchSpace(arguments, settings, loader, Lists::Literal).budgets_of_first(assumption);
}

}  // namespace gpusim::cli
