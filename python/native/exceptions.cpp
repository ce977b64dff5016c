#include "python/native/exceptions.hpp"

#include <fmt/format.h>
#include <nanobind/nanobind.h>

#include <array>
#include <filesystem>

#include "isa/support/error.hpp"
#include "python/native/released.hpp"

namespace gpusim::python {
namespace {

namespace nb = nanobind;

// In the order of FaultKind.
constexpr std::array kFaultNames{"other", "address", "alignment", "assertion", "endless"};

// `maker` is a function of gpusim.errors.
template <class... Details>
void set_error(const char* maker, std::string_view text, const Details&... details) {
  const nb::object error = nb::module_::import_("gpusim.errors").attr(maker)(to_python(text), details...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void set_input_error(const Diagnostic& why) {
  set_error("_input_error", why.text, to_python(why.cause), to_python(why.file), why.at.line, why.at.column);
}

// What it leaves, such as std::bad_alloc, nanobind translates.
void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_input_error(error.diagnostic());
  } catch (const KernelFault& fault) {
    set_error("_kernel_fault", fault.what(), kFaultNames.at(static_cast<std::size_t>(fault.kind())));
  } catch (const std::filesystem::filesystem_error& error) {
    set_input_error(fmt::format("{}: {}", error.path1().string(), error.code().message()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    set_error("_internal_error", error.what());
  }
}

}  // namespace

void register_exceptions() { nb::register_exception_translator(translate); }

}  // namespace gpusim::python
