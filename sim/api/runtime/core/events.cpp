#include "sim/api/runtime/core/events.hpp"

#include <algorithm>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kUntimed = 2, kInterprocess = 4, kEventFlags = 7;
// In a capture, the record or the wait becomes a node.
constexpr unsigned kExternal = 1;
// Between two records on a stream that does nothing else, so that programs never divide by zero.
constexpr Time kRecordInterval = std::chrono::microseconds(1);

Handles<Event>& events() { return process_wide<Handles<Event>>(); }

Time time_to_wait_for(Event* handle) {
  const Event& event = *events().find(handle);
  if (event.capture) forbid_captured_event(*event.capture);
  forbid_during_capture();
  return event.time.value_or(Time{});
}

}  // namespace

void reset_events() { events().clear(); }

RecordEvent event_record(Event* event) { return {events().find(event)}; }

WaitEvent event_wait(Event* event) { return {events().find(event)}; }

void create_event(Event** event) { create_event_with_flags(event, 0); }

void create_event_with_flags(Event** event, unsigned flags) {
  const bool is_timed = (flags & kUntimed) == 0;
  require(event != nullptr && (flags & ~kEventFlags) == 0 && !(is_timed && (flags & kInterprocess) != 0));
  *event = events().add(std::make_shared<Event>(Event{is_timed}));
}

void destroy_event(Event* event) { events().remove(event); }

void record_event(Event* event, Stream* stream) { record_event_with_flags(event, stream, 0); }

void record_event_with_flags(Event* event, Stream* stream, unsigned flags) {
  const RecordEvent record = event_record(event);
  Stream& found = find_stream(stream);
  require(flags <= kExternal);
  require(flags != kExternal || found.capture, Error::IllegalState);
  if (flags == kExternal) return submit(stream, record);
  if (found.capture) return capture_record(found, *event);

  found.last_record = std::max(next_start(found), found.last_record + kRecordInterval);
  set_end(found, found.last_record);
  *event = {event->is_timed, found.end};
}

void wait_for_event(Stream* stream, Event* event, unsigned flags) {
  const WaitEvent wait = event_wait(event);
  Stream& found = find_stream(stream);
  require(flags <= kExternal);
  require(flags != kExternal || found.capture, Error::IllegalState);
  if (flags != kExternal && (found.capture || event->capture)) return capture_wait(found, *event);
  submit(stream, wait);
}

void query_event(Event* event) { poll(time_to_wait_for(event)); }

void synchronize_event(Event* event) { wait_until(time_to_wait_for(event)); }

void get_elapsed_time(float* milliseconds, Event* start, Event* end) {
  require(milliseconds != nullptr);
  require(!events().find(start)->capture && !events().find(end)->capture, Error::CapturedEvent);
  const std::optional<Time> first = start->time, last = end->time;
  require(first && last && start->is_timed && end->is_timed, Error::InvalidHandle);
  // A program that has not waited may have spent the time on the host, which is not simulated.
  wait_until(std::max(*first, *last));
  *milliseconds = std::chrono::duration<float, std::milli>(*last - *first).count();
}

}  // namespace gpusim::runtime
