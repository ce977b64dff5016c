#include "python/native/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "isa/front/data_fields.hpp"
#include "isa/support/words.hpp"
#include "python/native/entries.hpp"
#include "sim/input/argument_packer.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim::python {
namespace {

using isa::DataSpec;
using Entries = std::vector<Entry>;

Entries as_entries(std::span<const DataSpec> specs) {
  Entries entries;
  for (const DataSpec& spec : specs) entries.push_back({spec});
  return entries;
}

// Memory that replaces a launch file's is still passed as that was, and lies where other data points to.
void inherit(Entry& entry, const DataSpec& old) {
  if (!entry.memory) return;
  DataSpec& spec = entry.spec;
  const bool is_plain = std::ranges::none_of(written_fields(spec), [](const isa::WrittenField& field) {
    return field.key.find('.') != std::string_view::npos;
  });
  if (is_plain) std::tie(spec.tensor_map, spec.texture) = std::pair(old.tensor_map, old.texture);
  spec.address = old.address;
  if (old.address && !spec.offset) spec.offset = old.offset;
  for_each_field([](std::string_view, auto& field) { field.at = {}; }, spec);
}

class Binder {
 public:
  Binder(const GivenLaunch& given, sim::Input& input)
      : given_(given),
        input_(input),
        parameters_(input),
        globals_(as_entries(input.launch.globals)),
        memory_(as_entries(input.launch.memory)) {
    for (const std::span<const DataSpec> group : sim::group_by_parameter(input.launch.arguments))
      arguments_.push_back(as_entries(group));
  }

  void bind() && {
    if (given_.by_position) bind_by_position(*given_.by_position);
    if (!given_.by_name.empty()) bind_by_name();
    for (const GivenArgument& global : given_.globals) bind_global(global);

    std::vector<DataSpec> arguments, memory, globals;
    for (Entries& group : arguments_) {
      for (Entry& entry : group) arguments.push_back(with_memory(std::move(entry), &memory));
    }
    for (Entry& entry : memory_) memory.push_back(with_memory(std::move(entry), &memory));
    for (Entry& entry : globals_) globals.push_back(with_memory(std::move(entry), nullptr));
    input_.launch.arguments = std::move(arguments);
    input_.launch.memory = std::move(memory);
    input_.launch.globals = std::move(globals);
  }

 private:
  std::size_t count() const { return parameters_.kernel().parameters.size(); }

  std::string prototype() const {
    return fmt::format("{}({})", plain_name(parameters_.kernel().name), fmt::join(names(), ", "));
  }

  // A launch file's come first.
  std::vector<std::string> names() const {
    std::vector<std::string> all = parameters_.names();
    for (std::size_t index = 0; index < all.size() && arguments_.size() == all.size(); ++index) {
      if (arguments_[index].empty()) continue;
      const std::string& name = arguments_[index].front().spec.name;
      all[index] = name.substr(0, name.find('.'));
    }
    return all;
  }

  void bind_parameter(std::size_t index, const std::string& name, const GivenArgument& argument) {
    const DataSpec old = arguments_[index].size() == 1 ? arguments_[index].front().spec : DataSpec();
    const bool was_number = old.value && old.value->size() == 1 && !old.is_buffer();
    Entries entries = parameter_entries(parameters_, index, name, argument,
                                        was_number ? old.type.value_or(isa::Type::None) : isa::Type::None);
    if (entries.size() == 1) inherit(entries.front(), old);
    arguments_[index] = std::move(entries);
  }

  void bind_by_position(const std::vector<GivenArgument>& arguments) {
    if (arguments_.size() != count()) arguments_.assign(count(), {});
    if (arguments.size() != count()) {
      throw InputError(fmt::format("{} takes {} argument{}, but args has {}", prototype(), count(),
                                   count() == 1 ? "" : "s", arguments.size()));
    }
    const std::vector<std::string> all = names();
    for (std::size_t index = 0; index < count(); ++index) bind_parameter(index, all[index], arguments[index]);
  }

  void bind_by_name() {
    if (arguments_.size() != count()) arguments_.assign(count(), {});
    for (const GivenArgument& argument : given_.by_name) {
      if (bind_named(argument)) continue;
      parameters_.read_debug_info();
      if (!bind_named(argument)) {
        throw InputError(fmt::format("args: {} has no parameter '{}'{}", prototype(), argument.name,
                                     near_miss(argument.name, names())));
      }
    }
    for (std::size_t index = 0; index < count(); ++index) {
      if (arguments_[index].empty())
        throw InputError(fmt::format("args: {} also needs '{}'", prototype(), names()[index]));
    }
  }

  bool bind_named(const GivenArgument& argument) {
    const std::vector<std::string> all = names();
    for (const std::vector<std::string>& list : {all, parameters_.names()}) {
      const auto found = std::ranges::find(list, argument.name);
      if (found == list.end()) continue;
      bind_parameter(found - list.begin(), all[found - list.begin()], argument);
      return true;
    }
    return replace_in(memory_, argument) || replace_in(globals_, argument) ||
           std::ranges::any_of(arguments_, [&](Entries& fields) { return replace_in(fields, argument); });
  }

  static bool replace_in(Entries& entries, const GivenArgument& argument) {
    const auto old = std::ranges::find(entries, argument.name, [](const Entry& entry) { return entry.spec.name; });
    if (old == entries.end()) return false;
    Entry entry = replacing_entry(old->spec, argument);
    inherit(entry, old->spec);
    *old = std::move(entry);
    return true;
  }

  void bind_global(const GivenArgument& global) {
    const isa::Variable* variable = sim::find_variable(input_.program, global.name);
    const auto old = std::ranges::find_if(globals_, [&](const Entry& entry) {
      return variable != nullptr && sim::find_variable(input_.program, entry.spec.name) == variable;
    });
    Entry entry = variable_entry(parameters_, variable, global);
    if (old == globals_.end()) return globals_.push_back(std::move(entry));
    entry.spec.address = old->spec.address;
    *old = std::move(entry);
  }

  // The first entry that uses an allocation owns it, and later ones name that entry. `unowned` takes an allocation that
  // its first user points into; a variable, for which it is null, has a copy.
  DataSpec with_memory(Entry entry, std::vector<DataSpec>* unowned) {
    DataSpec& spec = entry.spec;
    if (!entry.memory) return spec;
    const GivenMemory& memory = given_.memories.at(*entry.memory);
    if (unowned != nullptr && spec.offset && !spec.address && !memory.array && !owners_.contains(*entry.memory)) {
      DataSpec owner{.name = spec.name + "'s buffer", .origin = spec.origin, .type = spec.type};
      unowned->push_back(with_memory({std::move(owner), entry.memory}, unowned));
    }
    if (unowned == nullptr || owners_.emplace(*entry.memory, spec.name).second) {
      read_keys(spec, memory.keys);
      spec.array = memory.array;
    } else {
      spec.buffer.emplace(owners_.at(*entry.memory));
    }
    return spec;
  }

  const GivenLaunch& given_;
  sim::Input& input_;
  Parameters parameters_;
  std::vector<Entries> arguments_;  // by parameter
  Entries globals_;
  Entries memory_;
  std::map<std::size_t, std::string> owners_;  // by allocation
};

}  // namespace

void bind_arguments(const GivenLaunch& given, sim::Input& input) {
  if (given.by_position || !given.by_name.empty() || !given.globals.empty()) Binder(given, input).bind();
}

void rename_arguments(const std::vector<std::string>& names, isa::LaunchSpec& launch) {
  const auto groups = sim::group_by_parameter(launch.arguments);
  std::map<std::string, std::string> renamed;
  for (std::size_t index = 0; index < std::min(names.size(), groups.size()); ++index) {
    if (groups[index].size() == 1 && !names[index].empty()) renamed[groups[index][0].name] = names[index];
  }
  for (isa::DataSpec& spec : launch.arguments) {
    if (renamed.contains(spec.name)) spec.name = renamed[spec.name];
    if (spec.buffer && renamed.contains(*spec.buffer)) spec.buffer.emplace(renamed[*spec.buffer]);
  }
}

}  // namespace gpusim::python
