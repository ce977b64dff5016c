// The one record of a result. JSON, CSV, a study's rows, --require and the library's Result are all read off it.
#pragma once

#include "sim/analyse/record.hpp"
#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// Of a build, and of its run if it had one.
Record result_record(const Arch& arch, const Build& build, const Timing* timing = nullptr);
inline Record result_record(const Arch& arch, const Result& result) {
  return result_record(arch, result.build, &result.timing);
}

}  // namespace gpusim::sim
