// The program's own threads and pages.
#pragma once

#include "sim/api/runtime/core/memory.hpp"

namespace gpusim::runtime {

bool has_other_threads();

// Whether nothing but this thread could notice the pages being replaced.
bool can_share_pages(protocol::Range pages);
// Moves the pages' contents to the driver's file at `on_device`, and maps that in their place.
void share_pages(protocol::Range pages, Address on_device);
// Makes those that the program has not unmapped private again, with their contents.
void unshare_pages(protocol::Range pages);

}  // namespace gpusim::runtime
