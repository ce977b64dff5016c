// The project's errors as the exceptions of gpusim.errors.
#pragma once

namespace gpusim::python {

void register_exceptions();

}  // namespace gpusim::python
