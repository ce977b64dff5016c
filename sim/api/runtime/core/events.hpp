// Events, which hold a simulated time or a place in a capture.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

struct Capture;

struct Event {
  bool is_timed = true;
  std::optional<Time> time;
  // If it was last recorded in a capture.
  std::shared_ptr<Capture> capture;
  std::vector<Node*> tail;
};

void reset_events();

RecordEvent event_record(Event* event);
WaitEvent event_wait(Event* event);

void create_event(Event** event);
void create_event_with_flags(Event** event, unsigned flags);
void destroy_event(Event* event);
void record_event(Event* event, Stream* stream);
void record_event_with_flags(Event* event, Stream* stream, unsigned flags);
void wait_for_event(Stream* stream, Event* event, unsigned flags);
void query_event(Event* event);
void synchronize_event(Event* event);
void get_elapsed_time(float* milliseconds, Event* start, Event* end);

}  // namespace gpusim::runtime
