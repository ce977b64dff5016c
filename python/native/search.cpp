#include "python/native/search.hpp"

#include <fmt/format.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/native/invocation.hpp"
#include "python/native/released.hpp"
#include "sim/input/argument_packer.hpp"
#include "tools/gpusim/cli/command_line.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/run_search.hpp"
#include "tools/gpusim/cli/search_space.hpp"
#include "tools/gpusim/cli/sweep_points.hpp"

namespace gpusim::python {
namespace {

namespace nb = nanobind;

// A gpusim.Variant.
struct Candidate {
  Keys parameters;
  const Invocation* invocation = nullptr;  // null if it is known to have failed
  std::string failure;
  Macros constants;
  Keys paste;
  bool has_budgets = false;  // it has the options of a search, and stands for a variant at each budget
};

// An argument's position or name.
using ArgumentKey = std::variant<std::size_t, std::string>;

std::vector<sim::NamedValue> named_values(const Keys& keys) {
  std::vector<sim::NamedValue> values;
  for (const auto& [name, value] : keys) values.push_back({name, value});
  return values;
}

std::vector<sim::Variant> variants_of(const Candidate& candidate, VariantLoader& loader, std::string& assumption) {
  std::vector<sim::Variant> variants(1);
  if (candidate.invocation == nullptr) {
    variants[0].point.failure = candidate.failure;
  } else if (candidate.has_budgets) {
    const cli::Arguments arguments = arguments_of(*candidate.invocation);
    variants = cli::read_budget_variants(arguments, cli::read_run_settings(cli::without_budget_lists(arguments)),
                                         loader, assumption);
  } else {
    try {
      variants[0].point = loader.load(settings_of(*candidate.invocation), {}, {});
    } catch (const InputError& error) {
      variants[0].point.failure = error.diagnostic();
    }
  }
  const std::vector<sim::NamedValue> own = named_values(candidate.parameters);
  for (sim::Variant& variant : variants) {
    variant.parameters.insert(variant.parameters.begin(), own.begin(), own.end());
    variant.point.constants.insert(candidate.constants.begin(), candidate.constants.end());
    variant.paste = named_values(candidate.paste);
  }
  return variants;
}

// The fields of gpusim._answers.Written. Needs the GIL.
nb::tuple read_argument(const sim::Workload& workload, const sim::Context& memory, const ArgumentKey& key) {
  const auto groups = sim::group_by_parameter(workload.input.launch.arguments);
  const auto* given = std::get_if<std::size_t>(&key);
  const std::string name = given != nullptr ? groups.at(*given)[0].name : std::get<std::string>(key);
  std::optional<std::size_t> position;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (groups[index].size() == 1 && groups[index][0].name == name) position = index;
  }
  const std::vector<sim::BufferView>& views = workload.launch.views;
  const auto view = std::ranges::find(views, name, &sim::BufferView::name);
  const sim::Buffer& buffer = sim::buffer_named(memory, sim::owner_of(workload.launch, name));
  const std::span<const std::uint8_t> bytes = buffer.pages_to_read().range(0, buffer.bytes());
  return nb::make_tuple(name, position, to_python(name_of(buffer.info().type)), nb::bytes(bytes.data(), bytes.size()),
                        view == views.end() ? 0 : view->start);
}

class Ranking {
 public:
  Ranking(const Invocation& shared, std::vector<Candidate> candidates, nb::handle judge)
      : shared_(shared), candidates_(std::move(candidates)), judge_(judge) {}

  void run(cli::Console& console) {
    const cli::Arguments arguments = arguments_of(shared_);
    cli::checked_outputs(command_named(shared_.command), arguments, console);
    const RunSettings settings = cli::read_run_settings(arguments, console);
    sim::SearchOptions options = cli::read_search_options(arguments, settings);
    if (!judge_.is_none()) {
      options.check.judge = [&](std::size_t variant, const sim::Context& memory, const sim::Tolerance& tolerance) {
        return ask_judge(variant, memory, tolerance);
      };
    }
    cli::run_search(arguments, load(settings, console), options, console);
  }

  // By variant, the index of its candidate.
  const std::vector<std::size_t>& origins() const { return origins_; }

 private:
  std::vector<sim::Variant> load(const RunSettings& settings, cli::Console& console) {
    VariantLoader loader(load_arch(settings));
    std::vector<std::vector<sim::Variant>> loaded =
        cli::load_each(candidates_.size(), settings, console, [&](std::size_t index, std::string& assumption) {
          return variants_of(candidates_[index], loader, assumption);
        });
    std::vector<sim::Variant> variants;
    for (std::size_t index = 0; index < loaded.size(); ++index) {
      for (sim::Variant& variant : loaded[index]) {
        origins_.push_back(index);
        workloads_.push_back(variant.point.request.workload);
        variants.push_back(std::move(variant));
      }
    }
    return variants;
  }

  std::optional<sim::Difference> ask_judge(std::size_t variant, const sim::Context& memory,
                                           const sim::Tolerance& tolerance) const {
    const nb::gil_scoped_acquire gil;
    const auto read = [&](const ArgumentKey& key) { return read_argument(*workloads_[variant], memory, key); };
    return nb::cast<std::optional<sim::Difference>>(
        judge_(origins_[variant], nb::cpp_function(read), sim::Tolerance(tolerance)));
  }

  const Invocation& shared_;
  std::vector<Candidate> candidates_;
  nb::handle judge_;
  std::vector<std::size_t> origins_;
  std::vector<std::shared_ptr<const sim::Workload>> workloads_;  // by variant
};

std::optional<sim::Difference> compare_bytes(const std::string& name, const std::string& type, const nb::bytes& values,
                                             const nb::bytes& expected, const sim::Tolerance& tolerance) {
  const auto span_of = [](const nb::bytes& bytes) {
    return std::span(static_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  };
  if (values.size() != expected.size()) throw InternalError("the arrays to compare differ in size");
  std::optional<sim::Difference> difference =
      sim::first_difference(isa::find_type(type).value(), span_of(values), span_of(expected), tolerance);
  if (difference) difference->buffer = name;
  return difference;
}

}  // namespace

void bind_search(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Candidate>(module, "Candidate")
      .def(nb::init<Keys, const Invocation*, std::string, Macros, Keys, bool>(), "parameters"_a, "invocation"_a.none(),
           "failure"_a, "constants"_a, "paste"_a, "has_budgets"_a, nb::keep_alive<1, 3>());
  nb::class_<sim::Difference>(module, "Difference").def(nb::init<std::string>());
  nb::class_<sim::Tolerance>(module, "Tolerance").def_ro("atol", &sim::Tolerance::absolute);
  module.def("first_difference", compare_bytes, "name"_a, "type"_a, "values"_a, "expected"_a, "tolerance"_a);
  module.def("own_block", [](const Invocation& invocation) -> std::optional<std::vector<std::uint32_t>> {
    const std::optional<isa::Dim3> block = cli::own_block(settings_of(invocation));
    if (!block) return std::nullopt;
    return std::vector{block->x, block->y, block->z};
  });
  module.def(
      "rank",
      [](const Invocation& shared, std::vector<Candidate> candidates, nb::handle judge, nb::handle listener) {
        Ranking ranking(shared, std::move(candidates), judge);
        run_released(listener, [&](cli::Console& console) { ranking.run(console); });
        return ranking.origins();
      },
      "shared"_a, "candidates"_a, "judge"_a.none(), "listener"_a);
}

}  // namespace gpusim::python
