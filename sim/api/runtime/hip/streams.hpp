// Where HIP's streams and events differ from CUDA's.
#pragma once

#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime::hip {

void get_priority_range(int* least, int* greatest);
void create_stream_with_priority(Stream** stream, unsigned flags, int priority);
void create_event_with_flags(Event** event, unsigned flags);
void get_capture_id(Stream* stream, CaptureStatus* status, std::uint64_t* id);

}  // namespace gpusim::runtime::hip
