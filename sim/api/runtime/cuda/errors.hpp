// The names and texts of CUDA's errors.
#pragma once

#include "sim/api/runtime/core/error.hpp"

namespace gpusim::runtime::cuda {

const char* runtime_error_name(Error error);
const char* runtime_error_text(Error error);
void get_driver_error_name(Error error, const char** name);
void get_driver_error_text(Error error, const char** text);

}  // namespace gpusim::runtime::cuda
