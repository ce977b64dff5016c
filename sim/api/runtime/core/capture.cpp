#include "sim/api/runtime/core/capture.hpp"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/graph.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {

struct Capture {
  std::uint64_t id = 0;
  CaptureMode mode{};
  std::thread::id thread;
  Graph* graph = nullptr;
  bool owns_graph = false;
  std::vector<Stream*> streams;     // the first began it; none once it has ended
  std::vector<Node*> forked_tails;  // of streams that were destroyed
  bool is_invalidated = false;
};

namespace {

struct Captures {
  std::vector<std::shared_ptr<Capture>> active;
  std::uint64_t last_id = 0;
};

Captures& captures() { return process_wide<Captures>(); }

thread_local CaptureMode thread_mode = CaptureMode::Global;

[[noreturn]] void invalidate(Capture& capture, Error error) {
  capture.is_invalidated = true;
  fail(error);
}

template <class Predicate>
void invalidate_where(Error error, const Predicate& is_concerned) {
  bool found = false;
  for (const auto& capture : captures().active) {
    if (is_concerned(*capture)) capture->is_invalidated = found = true;
  }
  require(!found, error);
}

bool has_blocking_stream(const Capture& capture) {
  return std::any_of(capture.streams.begin(), capture.streams.end(), [](const Stream* s) { return s->is_blocking; });
}

Capture& valid_capture_of(const Stream& stream) {
  require(stream.capture != nullptr, Error::IllegalState);
  require(!stream.capture->is_invalidated, Error::CaptureInvalidated);
  return *stream.capture;
}

void clear_tail(Stream& stream) {
  stream.tail.clear();
  stream.tail_edges.clear();
}

void add_to_tail(Stream& stream, Node* const* nodes, const EdgeData* edges, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (std::find(stream.tail.begin(), stream.tail.end(), nodes[i]) != stream.tail.end()) continue;
    stream.tail.push_back(nodes[i]);
    stream.tail_edges.push_back(edges != nullptr ? edges[i] : EdgeData{});
  }
}

// Whether the stream that began it depends on the last work of every other.
bool is_joined(const Capture& capture) {
  std::set<const Node*> reached;
  for (std::vector<Node*> pending = capture.streams.front()->tail; !pending.empty();) {
    const Node& node = find_node(pending.back());
    pending.pop_back();
    if (!reached.insert(&node).second) continue;
    for (const Edge& edge : node.dependencies) pending.push_back(edge.from);
  }
  std::vector<Node*> tails = capture.forked_tails;
  for (const Stream* stream : capture.streams) tails.insert(tails.end(), stream->tail.begin(), stream->tail.end());
  return std::all_of(tails.begin(), tails.end(), [&](const Node* node) { return reached.contains(node); });
}

void finish(const std::shared_ptr<Capture>& capture, bool keeps_graph) {
  for (Stream* stream : std::exchange(capture->streams, {})) {
    stream->capture = nullptr;
    clear_tail(*stream);
  }
  std::erase(captures().active, capture);
  if (!keeps_graph && capture->owns_graph) destroy_graph(capture->graph);
}

Stream& stream_to_capture(Stream* handle, CaptureMode mode) {
  Stream& stream = find_stream(handle);
  require(mode <= CaptureMode::Relaxed);
  require(!stream.is_legacy, Error::CaptureUnsupported);
  require(stream.capture == nullptr, Error::IllegalState);
  return stream;
}

void begin(Stream& stream, CaptureMode mode, Graph* graph, bool owns_graph) {
  stream.capture = std::make_shared<Capture>(
      Capture{++captures().last_id, mode, std::this_thread::get_id(), graph, owns_graph, {&stream}});
  captures().active.push_back(stream.capture);
}

}  // namespace

void capture_operation(Stream& stream, const Operation& operation) {
  Graph* const graph = valid_capture_of(stream).graph;
  if (moves_nothing(operation)) return;
  Node* node = nullptr;
  add_node(&node, graph, stream.tail.data(), stream.tail_edges.data(), stream.tail.size(), operation);
  clear_tail(stream);
  add_to_tail(stream, &node, nullptr, 1);
}

void capture_record(Stream& stream, Event& event) {
  valid_capture_of(stream);
  event = {event.is_timed, std::nullopt, stream.capture, stream.tail};
}

void capture_wait(Stream& stream, const Event& event) {
  if (!event.capture) {
    Capture& capture = valid_capture_of(stream);
    if (event.time) invalidate(capture, Error::CaptureIsolation);
    return;
  }
  require(!event.capture->streams.empty());
  if (stream.is_legacy) invalidate(*event.capture, Error::CaptureImplicit);
  if (!stream.capture) {
    stream.capture = event.capture;
    stream.capture->streams.push_back(&stream);
  } else if (stream.capture != event.capture) {
    event.capture->is_invalidated = true;
    invalidate(*stream.capture, Error::CaptureMerge);
  }
  valid_capture_of(stream);
  add_to_tail(stream, event.tail.data(), nullptr, event.tail.size());
}

void leave_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  if (!capture) return;
  if (capture->streams.front() == &stream) return finish(capture, false);
  capture->forked_tails.insert(capture->forked_tails.end(), stream.tail.begin(), stream.tail.end());
  std::erase(capture->streams, &stream);
}

void reset_captures() { captures().active.clear(); }

void invalidate_capture_of(Stream* stream) {
  if (const auto& capture = find_stream(stream).capture) capture->is_invalidated = true;
}

void forbid_in_capture(Stream& stream) {
  if (stream.capture) invalidate(valid_capture_of(stream), Error::CaptureUnsupported);
}

void forbid_in_any_capture() {
  invalidate_where(Error::CaptureUnsupported, [](const Capture&) { return true; });
}

void forbid_during_capture() {
  if (thread_mode == CaptureMode::Relaxed) return;
  invalidate_where(Error::CaptureUnsupported, [](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != CaptureMode::Relaxed;
    return capture.mode == CaptureMode::Global && thread_mode == CaptureMode::Global;
  });
}

void forbid_implicit_dependency() { invalidate_where(Error::CaptureImplicit, has_blocking_stream); }

void forbid_captured_event(Capture& capture) {
  require(!capture.streams.empty());
  invalidate(capture, Error::CapturedEvent);
}

void begin_capture(Stream* stream, CaptureMode mode) {
  Stream& found = stream_to_capture(stream, mode);
  Graph* graph = nullptr;
  create_graph(&graph, 0);
  begin(found, mode, graph, true);
}

void begin_capture_to_graph(Stream* stream, Graph* graph, Node* const* dependencies, const EdgeData* edges,
                            size_t count, CaptureMode mode) {
  Stream& found = stream_to_capture(stream, mode);
  check_nodes_of(find_graph(graph), dependencies, count);
  begin(found, mode, graph, false);
  add_to_tail(found, dependencies, edges, count);
}

void end_capture(Stream* stream, Graph** graph) {
  Stream& found = find_stream(stream);
  const std::shared_ptr<Capture> capture = found.capture;
  set_if_wanted(graph, nullptr);
  require(capture != nullptr, Error::IllegalState);
  if (capture->streams.front() != &found) invalidate(*capture, Error::CaptureUnmatched);

  Error error = Error::Success;
  if (capture->mode != CaptureMode::Relaxed && capture->thread != std::this_thread::get_id()) {
    error = Error::CaptureWrongThread;
  } else if (capture->is_invalidated) {
    error = Error::CaptureInvalidated;
  } else if (!is_joined(*capture)) {
    error = Error::CaptureUnjoined;
  }
  finish(capture, error == Error::Success && graph != nullptr);
  require(error == Error::Success, error);
  set_if_wanted(graph, capture->graph);
}

void exchange_capture_mode(CaptureMode* mode) {
  require(at(mode) <= CaptureMode::Relaxed);
  std::swap(*mode, thread_mode);
}

void get_capture_status(Stream* stream, CaptureStatus* status) {
  get_capture_info(stream, status, nullptr, nullptr, nullptr, nullptr);
}

void get_capture_info(Stream* stream, CaptureStatus* status, std::uint64_t* id, Graph** graph,
                      Node* const** dependencies, size_t* count) {
  get_capture_info_with_edges(stream, status, id, graph, dependencies, nullptr, count);
}

void get_capture_info_with_edges(Stream* stream, CaptureStatus* status, std::uint64_t* id, Graph** graph,
                                 Node* const** dependencies, const EdgeData** edges, size_t* count) {
  const Stream& found = find_stream(stream);
  for (const auto& capture : captures().active) {
    require(!found.is_legacy || !has_blocking_stream(*capture), Error::CaptureImplicit);
  }
  at(status) = CaptureStatus::None;
  if (!found.capture) return;
  *status = found.capture->is_invalidated ? CaptureStatus::Invalidated : CaptureStatus::Active;
  set_if_wanted(id, found.capture->id);
  set_if_wanted(graph, found.capture->graph);
  set_if_wanted(dependencies, found.tail.data());
  set_if_wanted(edges, found.tail_edges.data());
  set_if_wanted(count, found.tail.size());
}

void update_capture(Stream* stream, Node* const* dependencies, size_t count, unsigned flags) {
  update_capture_with_edges(stream, dependencies, nullptr, count, flags);
}

void update_capture_with_edges(Stream* stream, Node* const* dependencies, const EdgeData* edges, size_t count,
                               unsigned flags) {
  constexpr unsigned kReplace = 1;
  Stream& found = find_stream(stream);
  require(flags <= kReplace);
  check_nodes_of(find_graph(valid_capture_of(found).graph), dependencies, count);
  // Apart, since the arguments may be the tail itself.
  Stream updated = flags == kReplace ? Stream{} : found;
  add_to_tail(updated, dependencies, edges, count);
  found.tail = std::move(updated.tail);
  found.tail_edges = std::move(updated.tail_edges);
}

}  // namespace gpusim::runtime
