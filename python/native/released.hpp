// Long work without the GIL, which Ctrl-C still stops.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string_view>

#include "tools/gpusim/cli/console.hpp"

namespace gpusim::python {

// Runs `work` on a thread of its own, so it may touch no Python object. The calling thread looks for signals meanwhile,
// and hands what the console is told to `listener`, a gpusim._call.Listener. What either throws is thrown here, once
// the work has ended.
void run_released(nanobind::handle listener, const std::function<void(cli::Console&)>& work);

// Bytes that are not UTF-8, as a kernel may print, are replaced.
nanobind::str to_python(std::string_view text);

}  // namespace gpusim::python
