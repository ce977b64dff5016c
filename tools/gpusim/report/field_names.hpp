// Short names for the fields of a result.
#pragma once

#include <span>
#include <string>

namespace gpusim::report {

// The dotted key that `name` stands for: itself, or the shortest that ends in it, so "time_us" is "timing.time_us".
// "waves" and "spills" are the waves per SIMD and the bytes of spill stores. Throws InputError.
std::string field_named(const std::string& name, std::span<const std::string> keys);

}  // namespace gpusim::report
