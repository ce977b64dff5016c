// Moves rows of bytes between the host's memory and the driver's, in pieces that the protocol allows.
#pragma once

#include "sim/api/runtime/core/entry.hpp"

namespace gpusim::runtime {

void write_rows(protocol::Rows to_device, protocol::Rows from_host, protocol::Extent extent);
void read_rows(protocol::Rows to_host, protocol::Rows from_device, protocol::Extent extent);
void move_host_rows(protocol::Rows to, protocol::Rows from, protocol::Extent extent);

}  // namespace gpusim::runtime
