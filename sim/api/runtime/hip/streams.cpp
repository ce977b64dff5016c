#include "sim/api/runtime/hip/streams.hpp"

#include <algorithm>

#include "sim/api/runtime/core/capture.hpp"

namespace gpusim::runtime::hip {
namespace {

constexpr int kLowPriority = 1, kHighPriority = -1;

}  // namespace

void get_priority_range(int* least, int* greatest) {
  set_if_wanted(least, kLowPriority);
  set_if_wanted(greatest, kHighPriority);
}

void create_stream_with_priority(Stream** stream, unsigned flags, int priority) {
  create_stream_with_flags(stream, flags);
  find_stream(*stream).priority = std::clamp(priority, kHighPriority, kLowPriority);
}

// One of three more flags may say how far a record makes writes visible.
void create_event_with_flags(Event** event, unsigned flags) {
  constexpr unsigned kReleaseScopes = 0xE000'0000;
  require(std::popcount(flags & kReleaseScopes) <= 1);
  runtime::create_event_with_flags(event, flags & ~kReleaseScopes);
}

void get_capture_id(Stream* stream, CaptureStatus* status, std::uint64_t* id) {
  get_capture_info(stream, status, id, nullptr, nullptr, nullptr);
}

}  // namespace gpusim::runtime::hip
