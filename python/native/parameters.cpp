#include "python/native/parameters.hpp"

#include <utility>

#include "isa/support/digest.hpp"
#include "sim/input/kernel_names.hpp"
#include "tools/gpusim/study/recent.hpp"

namespace gpusim::python {
namespace {

using Declaration = std::optional<sim::DeclaredKernel>;

Declaration declaration_of(const sim::Input& input) {
  const auto find = [&] { return sim::find_declaration(input, input.vendor.built_file); };
  if (input.vendor.units.empty()) return find();
  static auto* const kRecent = new study::Recent<Declaration>;
  std::string key = input.launch.kernel;
  for (const sim::PtxUnit& unit : input.vendor.units) key += long_digest_of(unit.text);
  return *kRecent->get(key, find);
}

}  // namespace

Parameters::Parameters(const sim::Input& input)
    : input_(input),
      kernel_(sim::choose_kernel(input.program, input.launch.kernel)),
      mangled_types_(parameter_types(kernel_.name)),
      description_(sim::describe_kernel(input, std::nullopt)) {}

std::vector<std::string> Parameters::names() const {
  std::vector<std::string> all;
  all.reserve(description_.parameters.size());
  for (const sim::ParameterDescription& parameter : description_.parameters) all.push_back(parameter.name);
  return all;
}

sim::ParameterUse Parameters::use_at(std::uint32_t offset) const {
  const auto found = description_.uses.find(offset);
  return found == description_.uses.end() ? sim::ParameterUse() : found->second;
}

std::vector<sim::Field> Parameters::slots(std::size_t index) const {
  const std::uint32_t bytes = kernel_.parameters[index].bytes;
  std::vector<sim::Field> fields;
  if (declared_ && declared_->parameters[index].bytes == bytes) {
    fields = declared_->parameters[index].fields;
  } else if (mangled_types_.size() == kernel_.parameters.size()) {
    fields = sim::fields_of_type(mangled_types_[index]);
    if (!fields.empty() && fields.back().end() != bytes) return {};
  }
  std::vector<sim::Field> all;
  for (sim::Field field : fields) {
    if (field.kind == sim::FieldKind::Unknown) return {};
    const std::uint32_t end = field.end();
    if (field.kind == sim::FieldKind::Numbers) field.bytes = bytes_of(field.type);
    for (; field.bytes != 0 && field.offset < end; field.offset += field.bytes) all.push_back(field);
  }
  return all;
}

void Parameters::read_debug_info() {
  if (std::exchange(has_asked_, true)) return;
  declared_ = declaration_of(input_);
  if (declared_) description_ = sim::describe_kernel(input_, declared_);
}

}  // namespace gpusim::python
