// gpusim._native, whose types are in python/gpusim/_native.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/exceptions.hpp"
#include "python/native/invocation.hpp"
#include "python/native/released.hpp"
#include "python/native/search.hpp"
#include "sim/config/load.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/arch_report.hpp"

namespace gpusim::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

// Each as its name, its other name, how help names its value, and whether it repeats.
nb::list options_of(const std::string& command) {
  nb::list rows;
  for (const OptionGroup& group : command_named(command).options) {
    for (const Option& option : group.options)
      rows.append(
          nb::make_tuple(to_python(option.name), to_python(option.alias), to_python(option.value), option.repeats));
  }
  return rows;
}

nb::dict describe_gpu(const Invocation& invocation) {
  const RunSettings settings = cli::read_arch_settings(arguments_of(invocation));
  const sim::Arch arch = load_arch(settings);
  nb::dict description;
  description["json"] = to_python(report::arch_report(report::Format::Json, {&arch, 1}));
  description["yaml"] = to_python(sim::resolved_arch_yaml(settings.arch.value_or(""), settings.arch_overrides));
  description["machine_code"] = to_python(arch.machine_code);
  description["vendor"] = arch.vocabulary == sim::Vocabulary::Amd ? "amd" : "nvidia";
  return description;
}

// NumPy would import it too, but not its bfloat16 or its 8-bit floats. The last item keeps the memory alive.
nb::tuple describe_dlpack(const nb::object& exporter) {
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(exporter, writable, false);
  nb::ndarray<nb::ro> array;
  if (!nb::try_cast(exporter, array, false)) throw nb::type_error("its __dlpack__ gives no array");
  nb::list shape, strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.append(array.shape(axis));
    strides.append(array.stride(axis));
  }
  const nb::dlpack::dtype type = array.dtype();
  const nb::capsule owner(new nb::ndarray<nb::ro>(array),
                          [](void* held) noexcept { delete static_cast<nb::ndarray<nb::ro>*>(held); });
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data()), shape, strides,
                        nb::make_tuple(type.code, type.bits, type.lanes), is_writable, owner);
}

void bind_launch(nb::module_& module) {
  nb::enum_<PieceKind>(module, "PieceKind")
      .value("INTEGER", PieceKind::Integer)
      .value("REAL", PieceKind::Real)
      .value("SCALAR", PieceKind::Scalar)
      .value("BYTES", PieceKind::Bytes)
      .value("NULL", PieceKind::Null)
      .value("ARRAY", PieceKind::Array)
      .value("ADDRESS", PieceKind::Address);
  nb::class_<GivenPiece>(module, "Piece")
      .def(nb::init<PieceKind, Keys, std::optional<std::size_t>>(), "kind"_a, "keys"_a, "memory"_a.none());
  nb::class_<GivenArgument>(module, "Argument").def(nb::init<std::string, std::vector<GivenPiece>>());
}

void bind_invocation(nb::module_& module) {
  nb::class_<Invocation>(module, "Invocation")
      .def(nb::init<std::string>())
      .def_rw("words", &Invocation::words)
      .def_rw("names", &Invocation::names)
      .def_rw("writes_arrays", &Invocation::writes_arrays)
      .def("add_file",
           [](Invocation& self, const nb::bytes& contents, const std::string& extension) {
             const std::string bytes(contents.c_str(), contents.size());
             return self.files.emplace_back(std::make_shared<const VirtualFile>(bytes, extension))->name();
           })
      .def("add_generated", [](Invocation& self, Keys keys) { self.launch.memories.push_back({std::move(keys)}); })
      .def(
          "add_array",
          [](Invocation& self, nb::handle, std::uintptr_t address, std::uint64_t bytes, std::uint64_t skew,
             bool is_writable) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            auto* data = reinterpret_cast<std::uint8_t*>(address);
            self.launch.memories.push_back({{}, isa::HostArray{data, bytes, skew, is_writable}});
          },
          nb::keep_alive<1, 2>())
      .def(
          "set_arguments",
          [](Invocation& self, std::optional<std::vector<GivenArgument>> by_position,
             std::vector<GivenArgument> by_name, std::vector<GivenArgument> globals) {
            self.launch.by_position = std::move(by_position);
            self.launch.by_name = std::move(by_name);
            self.launch.globals = std::move(globals);
          },
          "by_position"_a.none(), "by_name"_a, "globals"_a);
}

}  // namespace
}  // namespace gpusim::python

NB_MODULE(_native, module) {
  using namespace gpusim::python;
  // A daemon thread or a traceback may hold objects when the interpreter ends.
  nb::set_leak_warnings(false);
  register_exceptions();
  bind_launch(module);
  bind_invocation(module);
  bind_search(module);
  module.attr("version") = GPUSIM_VERSION;
  module.def("options_of", options_of);
  module.def("gpu_names", gpusim::sim::built_in_arch_names);
  module.def("add_cuda_tool_folder", [](const std::string& folder) { gpusim::sim::add_cuda_tool_folder(folder); });
  module.def("require_cuda_tool",
             [](const std::string& name) { return gpusim::sim::require_cuda_tool(name).string(); });
  module.def("describe_gpu", describe_gpu);
  module.def("describe_dlpack", describe_dlpack);
  module.def("run_command", [](const Invocation& invocation, nb::handle listener) {
    run_released(listener, [&](gpusim::cli::Console& console) { run_command(invocation, console); });
  });
}
