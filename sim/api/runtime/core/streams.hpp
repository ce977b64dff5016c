// Streams. Work is done as it is submitted; a stream's clock says when it would have ended.
#pragma once

#include <memory>
#include <vector>

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

struct Capture;

struct Stream {
  std::uint64_t id = 0;
  bool is_legacy = false;
  bool is_blocking = true;  // it and the legacy stream wait for each other
  int priority = 0;
  Attributes attributes;
  Time end{};            // of its last work
  Time last_record{-1};  // of an event

  std::shared_ptr<Capture> capture;
  // What the next captured node depends on.
  std::vector<Node*> tail;
  std::vector<EdgeData> tail_edges;
};

// Also takes the null stream and the two named default streams.
Stream& find_stream(Stream* stream);
void reset_streams();

// When work that is submitted now can start.
Time next_start(Stream& stream);
void set_end(Stream& stream, Time end);

// Runs the operation, or adds it to the stream's capture.
void submit(Stream* stream, const Operation& operation, bool host_waits = false);
void submit_outside_capture(Stream* stream, const Operation& operation, bool host_waits);
void wait_for_all_streams();
// The host waits for a short while, and fails with NotReady if that does not reach the time.
void poll(Time time);

HostCall host_call(const HostNodeParameters* parameters);

using StreamCallback = void (*)(Stream*, Error, void*);

void create_stream(Stream** stream);
void create_stream_with_flags(Stream** stream, unsigned flags);
void create_stream_with_priority(Stream** stream, unsigned flags, int priority);
void destroy_stream(Stream* stream);
void get_priority_range(int* least, int* greatest);
void get_stream_flags(Stream* stream, unsigned* flags);
void get_stream_priority(Stream* stream, int* priority);
void get_stream_id(Stream* stream, std::uint64_t* id);
void get_stream_device(Stream* stream, int* device);
void get_stream_attribute(Stream* stream, AttributeId id, AttributeValue* value);
void set_stream_attribute(Stream* stream, AttributeId id, const AttributeValue* value);
void copy_stream_attributes(Stream* to, Stream* from);
void query_stream(Stream* stream);
void synchronize_stream(Stream* stream);
void synchronize_device();
void launch_host_function(Stream* stream, HostFunction function, void* data);
void add_stream_callback(Stream* stream, StreamCallback callback, void* data, unsigned flags);

}  // namespace gpusim::runtime
