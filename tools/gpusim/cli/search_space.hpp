// The variants that a search's options ask for.
#pragma once

#include <functional>

#include "sim/analyse/variant.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/options/run_options.hpp"
#include "tools/gpusim/options/variant_loader.hpp"

namespace gpusim::cli {

OptionGroup space_options();

// --shared-bytes may be a formula in a search, so the settings that all variants share are read without it.
Arguments without_formulas(const Arguments& arguments);

bool has_search_option(const Arguments& arguments);
// Whether the sweep has more than budgets and constants to vary, or is to be pruned or checked.
bool asks_for_search(const Arguments& arguments, const RunSettings& shared);

// That of --block, or else of a launch file or a .isa file's launch. It compiles nothing, and leaves mistakes in the
// files for the variants to report.
std::optional<isa::Dim3> own_block(const RunSettings& settings);

// Every combination of the blocks, constants and budgets that the restrictions allow; never none.
std::vector<sim::Variant> read_variants(const Arguments& arguments, const RunSettings& shared, Console& console);

// For a caller who makes the combinations: each -D has one value, and the variants are labelled only by their budgets.
// Threads may call it at once. `assumption` gets a note on the grid, or nothing.
std::vector<sim::Variant> read_budget_variants(const Arguments& arguments, const RunSettings& settings,
                                               VariantLoader& loader, std::string& assumption);

// Gives the variants at an index, and says what it assumed of their launch.
using LoadVariants = std::function<std::vector<sim::Variant>(std::size_t index, std::string& assumption)>;
// Loads on the settings' threads, and notes each assumption once.
std::vector<std::vector<sim::Variant>> load_each(std::size_t count, const RunSettings& settings, Console& console,
                                                 const LoadVariants& load);

}  // namespace gpusim::cli
