// The report of one build, and of its run if it had one.
#pragma once

#include "sim/run/simulate.hpp"
#include "tools/gpusim/report/record.hpp"

namespace gpusim::report {

Record kernel_record(const sim::Arch& arch, const sim::Build& build, const sim::Timing* timing = nullptr);
std::string kernel_text(const sim::Arch& arch, const sim::Build& build, const sim::Timing* timing = nullptr);

inline std::string kernel_report(Format format, const sim::Arch& arch, const sim::Build& build,
                                 const sim::Timing* timing = nullptr) {
  if (format == Format::Text) return kernel_text(arch, build, timing);
  const Record record = kernel_record(arch, build, timing);
  return to_data(format, record, {&record, 1});
}

}  // namespace gpusim::report
