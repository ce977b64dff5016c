// The native side of gpusim.rank.
#pragma once

#include <nanobind/nanobind.h>

namespace gpusim::python {

void bind_search(nanobind::module_& module);

}  // namespace gpusim::python
