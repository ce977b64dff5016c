// HIP's error codes, and its last error.
#pragma once

#include "sim/api/runtime/core/entry.hpp"

namespace gpusim::runtime::hip {

inline constexpr Error kInvalidImage{200}, kFileNotFound{301};

// Gives HIP's code for a call's result, and remembers it.
Error note_result(Error error);
inline constexpr Library kLibrary{.vendor = protocol::Vendor::Amd, .own_error = note_result};

// Before HIP 7, the last error is the result of the last call, even one that succeeded.
Error take_error();
Error peek_error();
Error take_last_result();

const char* error_name(Error error);
const char* error_text(Error error);
void get_error_name(Error error, const char** name);
void get_error_text(Error error, const char** text);

}  // namespace gpusim::runtime::hip
