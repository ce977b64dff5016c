#include "sim/input/kernel_description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/ir/tensor_map.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/files.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_text.hpp"
#include "sim/input/parameter_names.hpp"
#include "sim/toolchain/binaries.hpp"
#include "sim/toolchain/code_objects.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// Well within the entries that a launch may have.
constexpr std::size_t kMostFieldsInAll = 1024;

std::string_view without_scopes(std::string_view name) { return name.substr(name.rfind(':') + 1); }

Type bits_as_wide_as(Type type) { return isa::find_type(fmt::format("b{}", bits_of(type))).value_or(Type::None); }

bool is_address(const ParameterUse& use) {
  return (use.is_pointer || use.tensor_axes > 0) && bits_of(use.loaded_as) == 64;
}

std::vector<std::string> names_in_source(const std::string& file, std::uint32_t line, const isa::Function& kernel) {
  if (!is_readable(file)) return {};
  try {
    const std::string plain =
        plain_name(kernel.name).starts_with("_Z") ? short_name(kernel.name) : plain_name(kernel.name);
    return parameter_names(read_text_file(file), line, without_scopes(without_template_arguments(plain)));
  } catch (const InputError&) {
    return {};
  }
}

std::optional<DeclaredKernel> declaration_in(const std::filesystem::path& file, const isa::Function& kernel) {
  std::optional<DeclaredKernel> declared = read_declared_kernel(file, kernel.name);
  if (!declared || declared->parameters.size() != kernel.parameters.size()) return std::nullopt;
  const std::vector<std::string> names = names_in_source(declared->file, declared->line, kernel);
  for (std::size_t index = 0; names.size() == kernel.parameters.size() && index < names.size(); ++index) {
    if (declared->parameters[index].name.empty()) declared->parameters[index].name = names[index];
  }
  return declared;
}

// Clang gives HIP's stubs no debug information, but -g also puts it into the code objects.
std::optional<DeclaredKernel> declaration_in_code_objects(const std::filesystem::path& file,
                                                          const isa::Function& kernel) {
  if (!is_binary(file) && !is_offload_bundle(file)) return std::nullopt;
  const TemporaryFolder folder;
  for (const std::string& object : extract_code_objects(file, "")) {
    write_file(folder.path() / "kernel.hsaco", object);
    if (auto declared = declaration_in(folder.path() / "kernel.hsaco", kernel)) return declared;
  }
  return std::nullopt;
}

bool has_names(const DeclaredKernel& kernel) {
  return kernel.parameters.empty() ||
         !std::ranges::all_of(kernel.parameters, &std::string::empty, &DeclaredParameter::name);
}

class Describer {
 public:
  Describer(const Input& input, const std::optional<DeclaredKernel>& declared)
      : kernel_(choose_kernel(input.program, input.launch.kernel)),
        types_(parameter_types(kernel_.name)),
        result_{.uses = parameter_uses(kernel_)} {
    const std::size_t count = kernel_.parameters.size();
    if (declared) {
      declared_ = declared->parameters;
      result_.variable_types = declared->variables;
      result_.is_declared = true;
    }
    // With line information, a kernel's first instruction is on the line of its name.
    isa::SourceLocation first;
    for_each_instruction(kernel_,
                         [&](const isa::Instruction& one) { first = first.ptx_line != 0 ? first : one.location; });
    if (first.ptx_line != 0) names_ = names_in_source(input.program.files.at(first.file), first.line, kernel_);
    declared_.resize(count);
    if (types_.size() != count) types_.assign(count, "");
    if (names_.size() != count) names_.assign(count, "");
  }

  KernelDescription describe() && {
    std::set<std::string> names;
    for (std::size_t index = 0; index < kernel_.parameters.size(); ++index) {
      const isa::Parameter& own = kernel_.parameters[index];
      ParameterDescription parameter{unused_name(name_of(index), names), own.offset, own.bytes};
      for (const Field& field : fields_of(index)) add(field, parameter);
      name_fields(parameter);
      fields_ += parameter.fields.size();
      result_.parameters.push_back(std::move(parameter));
    }
    return std::move(result_);
  }

 private:
  std::string name_of(std::size_t index) const {
    const std::string& own = kernel_.parameters[index].name;
    // GCC numbers the parameters of a pack as args#0.
    std::string name = declared_[index].name;
    std::erase(name, '#');
    const bool is_numbered = own.find("_param_") != std::string::npos;
    if (name.empty()) name = is_numbered || !names_[index].empty() ? names_[index] : own;
    return name.empty() ? fmt::format("arg{}", index) : name;
  }

  std::vector<Field> fields_of(std::size_t index) const {
    const isa::Parameter& own = kernel_.parameters[index];
    const DeclaredParameter& declared = declared_[index];
    if (declared.bytes == own.bytes && fields_ + declared.fields.size() <= kMostFieldsInAll) return declared.fields;
    std::vector<Field> named = fields_of_type(types_[index]);
    if (!named.empty() && named.back().end() == own.bytes) return named;
    if (own.type == Type::None) return {{.bytes = own.bytes}};
    const bool is_pointer = own.is_buffer || is_address(use_at(own.offset));
    if (is_pointer) return {pointer_to({}, own.is_buffer)};
    // PTX calls every integer parameter unsigned, and they are mostly signed in source.
    const bool is_plain_integer = info(own.type).kind == isa::TypeKind::Unsigned && bits_of(own.type) > 8;
    const Type type = isa::is_integer(own.type) && is_signed(own.type) ? own.type
                      : is_plain_integer ? isa::find_type(fmt::format("i{}", bits_of(own.type))).value()
                                         : as_seen_in_code(own.type);
    if (type == Type::None) return {{.bytes = own.bytes}};
    return {{.kind = FieldKind::Numbers, .bytes = own.bytes, .type = type}};
  }

  ParameterUse use_at(std::uint32_t offset) const {
    const auto found = result_.uses.find(offset);
    return found == result_.uses.end() ? ParameterUse() : found->second;
  }

  void add(Field field, ParameterDescription& parameter) const {
    if (field.offset % field.alignment() != 0)
      field = {.path = field.path, .offset = field.offset, .bytes = field.bytes};
    if (field.kind == FieldKind::Unknown) return split_by_loads(field, parameter);
    const ParameterUse use = use_at(parameter.offset + field.offset);
    if (field.kind == FieldKind::Pointer && field.pointee != FieldKind::Pointer) {
      if (field.type == Type::None || !misreading(use, field.type, true).empty())
        field.type = as_seen_in_code(use.element);
      if (!misreading(use, field.type, true).empty()) field.type = bits_as_wide_as(field.type);
    }
    parameter.fields.push_back(std::move(field));
  }

  // Unknown if the use does not make a field.
  static Field field_for(const ParameterUse& use) {
    if (use.loaded_as == Type::None)
      return {.kind = use.tensor_axes > 0 ? FieldKind::TensorMap : FieldKind::Unknown, .bytes = isa::kTensorMapBytes};
    if (is_address(use)) return pointer_to({}, false);
    const Type type = as_seen_in_code(use.loaded_as);
    return {.kind = type == Type::None ? FieldKind::Unknown : FieldKind::Numbers,
            .bytes = static_cast<std::uint32_t>(bytes_of(use.loaded_as)),
            .type = type};
  }

  // A field for each load, and bytes for what lies between.
  void split_by_loads(const Field& whole, ParameterDescription& parameter) const {
    const auto path_of = [&](const Field& part) {
      return part.bytes == whole.bytes ? whole.path : fmt::format("{}.at{}", whole.path, part.offset - whole.offset);
    };
    std::uint32_t at = whole.offset;
    const auto skip_to = [&](std::uint32_t end) {
      Field gap{.offset = at, .bytes = end - at};
      gap.path = path_of(gap);
      if (gap.bytes != 0) parameter.fields.push_back(std::move(gap));
    };
    for (auto use = result_.uses.lower_bound(parameter.offset + at);
         use != result_.uses.end() && use->first < parameter.offset + whole.end(); ++use) {
      Field field = field_for(use->second);
      field.offset = use->first - parameter.offset;
      field.path = path_of(field);
      if (field.kind == FieldKind::Unknown || field.offset < at || field.end() > whole.end() ||
          field.offset % field.alignment() != 0 || fields_ + parameter.fields.size() > kMostFieldsInAll)
        continue;
      skip_to(field.offset);
      at = field.end();
      add(std::move(field), parameter);
    }
    skip_to(whole.end());
  }

  // Bases may have members of one name, and a struct's fields are known by the dot in theirs.
  static void name_fields(ParameterDescription& parameter) {
    std::set<std::string> paths;
    for (Field& field : parameter.fields) {
      if (field.path.empty() && field.bytes != parameter.bytes) field.path = fmt::format(".at{}", field.offset);
      field.path = unused_name(field.path, paths);
    }
  }

  const isa::Function& kernel_;
  // These three are by parameter.
  std::vector<DeclaredParameter> declared_;
  std::vector<std::string> types_;
  std::vector<std::string> names_;
  std::size_t fields_ = 0;
  KernelDescription result_;
};

}  // namespace

Type as_seen_in_code(Type type) {
  if (type == Type::F16x2 || type == Type::BF16x2) return type == Type::F16x2 ? Type::F16 : Type::BF16;
  const bool is_plain_float = type == Type::F16 || type == Type::BF16 || type == Type::F32 || type == Type::F64;
  return is_plain_float || type == Type::I8 ? type : bits_as_wide_as(type);
}

ParameterUse KernelDescription::use_of(const ParameterDescription& parameter, const Field& field) const {
  const auto found = uses.find(parameter.offset + field.offset);
  return found == uses.end() ? ParameterUse() : found->second;
}

Type KernelDescription::type_of(const isa::Variable& variable) const {
  const auto found = variable_types.find(std::string(without_scopes(plain_name(variable.name))));
  return found != variable_types.end() && variable.bytes % bytes_of(found->second) == 0 ? found->second : Type::None;
}

std::optional<DeclaredKernel> find_declaration(const Input& input, const std::filesystem::path& binary) {
  const isa::Function& kernel = choose_kernel(input.program, input.launch.kernel);
  std::optional<DeclaredKernel> found =
      input.vendor.is_for_amd() ? declaration_in_code_objects(binary, kernel) : declaration_in(binary, kernel);
  for (const SourceToLink& source : input.source_files) {
    const auto unit = std::ranges::find(input.vendor.units, source.file, &PtxUnit::file);
    if (unit != input.vendor.units.end() && unit->text.find(kernel.name) == std::string::npos) continue;
    for (const DebugBuild build : {DebugBuild::Stubs, DebugBuild::Cubin, DebugBuild::CodeObject}) {
      if (found && has_names(*found)) return found;
      // Unoptimised device code can take minutes, so it is built only for names that a macro or a pack hides.
      if (build == DebugBuild::Cubin && !found) continue;
      const TemporaryFolder folder;
      if (!compile_debug_info(source, build, folder.path() / "kernel.o")) continue;
      if (auto declared = declaration_in(folder.path() / "kernel.o", kernel)) found = std::move(declared);
    }
  }
  return found;
}

KernelDescription describe_kernel(const Input& input, const std::optional<DeclaredKernel>& declared) {
  return Describer(input, declared).describe();
}

}  // namespace gpusim::sim
