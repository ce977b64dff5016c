// Reads a kernel's files for a process that runs it many times.
#pragma once

#include "sim/input/input.hpp"

namespace gpusim::python {

// As sim::read_sources, but source is compiled again only when a file that it includes has changed, and a virtual file
// may hold a binary.
sim::Sources read_sources(std::span<const std::filesystem::path> files, const sim::InputOptions& options);

}  // namespace gpusim::python
