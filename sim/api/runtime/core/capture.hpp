// Stream capture, which turns what is submitted into a graph.
#pragma once

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

struct Capture;

void capture_operation(Stream& stream, const Operation& operation);
void capture_record(Stream& stream, Event& event);
// Either the stream or the event is captured.
void capture_wait(Stream& stream, const Event& event);
// The stream is about to be destroyed.
void leave_capture(Stream& stream);
void reset_captures();
void invalidate_capture_of(Stream* stream);

// Each of these fails, and invalidates the captures concerned, if the call is not allowed now.
void forbid_in_capture(Stream& stream);
void forbid_in_any_capture();
// For calls such as allocations, which the capture modes govern.
void forbid_during_capture();
// The legacy stream would wait for a stream that is being captured.
void forbid_implicit_dependency();
void forbid_captured_event(Capture& capture);

void begin_capture(Stream* stream, CaptureMode mode);
void begin_capture_to_graph(Stream* stream, Graph* graph, Node* const* dependencies, const EdgeData* edges,
                            size_t count, CaptureMode mode);
void end_capture(Stream* stream, Graph** graph);
void exchange_capture_mode(CaptureMode* mode);
void get_capture_status(Stream* stream, CaptureStatus* status);
void get_capture_info(Stream* stream, CaptureStatus* status, std::uint64_t* id, Graph** graph,
                      Node* const** dependencies, size_t* count);
void get_capture_info_with_edges(Stream* stream, CaptureStatus* status, std::uint64_t* id, Graph** graph,
                                 Node* const** dependencies, const EdgeData** edges, size_t* count);
void update_capture(Stream* stream, Node* const* dependencies, size_t count, unsigned flags);
void update_capture_with_edges(Stream* stream, Node* const* dependencies, const EdgeData* edges, size_t count,
                               unsigned flags);

}  // namespace gpusim::runtime
