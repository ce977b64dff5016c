#include "sim/api/runtime/core/streams.hpp"

#include <algorithm>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/pools.hpp"

namespace gpusim::runtime {
namespace {

constexpr Address kLegacyStream = 1, kPerThreadStream = 2;
constexpr unsigned kNonBlocking = 1;
// An H100's. Lower numbers come first.
constexpr int kGreatestPriority = -5;
// The host's own time is not simulated, so a query stands for some of it. A loop of them then ends.
constexpr Time kPollTime = std::chrono::milliseconds(1);

struct Streams {
  Handles<Stream> handles;
  Stream legacy{.id = 1, .is_legacy = true};
  std::uint64_t last_id = legacy.id;
  // These cover destroyed streams too.
  Time end_of_blocking{}, end_of_all{};
};

Streams& streams() { return process_wide<Streams>(); }

Stream& own_stream() {
  thread_local Stream* own = nullptr;
  thread_local std::uint64_t own_id = 0;
  // A reset destroys it, and its address may then be another's.
  if (!streams().handles.has(own) || own->id != own_id) {
    create_stream(&own);
    own_id = own->id;
  }
  return *own;
}

void check_stream_attribute(AttributeId id) {
  require(id == AttributeId::AccessPolicyWindow || id == AttributeId::SynchronizationPolicy ||
          id == AttributeId::Priority || id == AttributeId::SyncDomainMap || id == AttributeId::SyncDomain);
}

// The end of what the host waits for when it waits for the stream.
Time end_outside_capture(Stream* handle) {
  Stream& stream = find_stream(handle);
  forbid_in_capture(stream);
  const Time end = stream.is_legacy ? next_start(stream) : stream.end;
  forbid_during_capture();
  return end;
}

}  // namespace

Stream& find_stream(Stream* stream) {
  Address name = address_of(stream);
  if (name == 0) name = current_entry().kind == CallKind::PerThread ? kPerThreadStream : kLegacyStream;
  if (name == kLegacyStream) return streams().legacy;
  return name == kPerThreadStream ? own_stream() : *streams().handles.find(stream);
}

void reset_streams() { streams() = {.last_id = streams().last_id}; }

Time next_start(Stream& stream) {
  if (stream.is_legacy) forbid_implicit_dependency();
  const Time others = stream.is_legacy ? streams().end_of_blocking : stream.is_blocking ? streams().legacy.end : Time{};
  return std::max({host_time(), stream.end, others});
}

void set_end(Stream& stream, Time end) {
  stream.end = end;
  if (stream.is_blocking) streams().end_of_blocking = std::max(streams().end_of_blocking, end);
  streams().end_of_all = std::max(streams().end_of_all, end);
}

void submit(Stream* stream, const Operation& operation, bool host_waits) {
  Stream& found = find_stream(stream);
  if (found.capture) return capture_operation(found, operation);
  set_end(found, execute(operation, next_start(found)));
  if (host_waits) wait_until(found.end);
}

void submit_outside_capture(Stream* stream, const Operation& operation, bool host_waits) {
  forbid_in_capture(find_stream(stream));
  submit(stream, operation, host_waits);
}

void wait_for_all_streams() { wait_until(streams().end_of_all); }

void poll(Time time) {
  wait_until(std::min(time, host_time() + kPollTime));
  require(host_time() >= time, Error::NotReady);
}

HostCall host_call(const HostNodeParameters* parameters) {
  require(at(parameters).function != nullptr);
  return {*parameters};
}

void create_stream(Stream** stream) { create_stream_with_flags(stream, 0); }

void create_stream_with_flags(Stream** stream, unsigned flags) { create_stream_with_priority(stream, flags, 0); }

void create_stream_with_priority(Stream** stream, unsigned flags, int priority) {
  require(stream != nullptr && flags <= kNonBlocking);
  const Stream made{.id = ++streams().last_id,
                    .is_blocking = flags != kNonBlocking,
                    .priority = std::clamp(priority, kGreatestPriority, 0)};
  *stream = streams().handles.add(std::make_shared<Stream>(made));
}

void destroy_stream(Stream* stream) {
  leave_capture(*streams().handles.find(stream));
  streams().handles.remove(stream);
}

void get_priority_range(int* least, int* greatest) {
  set_if_wanted(least, 0);
  set_if_wanted(greatest, kGreatestPriority);
}

void get_stream_flags(Stream* stream, unsigned* flags) {
  at(flags) = find_stream(stream).is_blocking ? 0 : kNonBlocking;
}

void get_stream_priority(Stream* stream, int* priority) { at(priority) = find_stream(stream).priority; }

void get_stream_id(Stream* stream, std::uint64_t* id) { at(id) = find_stream(stream).id; }

void get_stream_device(Stream* stream, int* device) {
  find_stream(stream);
  at(device) = 0;
}

void get_stream_attribute(Stream* stream, AttributeId id, AttributeValue* value) {
  check_stream_attribute(id);
  Stream& found = find_stream(stream);
  at(value) = found.attributes[id];
  if (id == AttributeId::Priority) std::memcpy(value->bytes.data(), &found.priority, sizeof found.priority);
}

void set_stream_attribute(Stream* stream, AttributeId id, const AttributeValue* value) {
  check_stream_attribute(id);
  Stream& found = find_stream(stream);
  found.attributes[id] = at(value);
  if (id == AttributeId::Priority) found.priority = std::clamp(member_of<int>(*value), kGreatestPriority, 0);
}

void copy_stream_attributes(Stream* to, Stream* from) {
  find_stream(to).attributes = find_stream(from).attributes;
  find_stream(to).priority = find_stream(from).priority;
}

void query_stream(Stream* stream) { poll(end_outside_capture(stream)); }

void synchronize_stream(Stream* stream) {
  wait_until(end_outside_capture(stream));
  trim_pools();
}

void synchronize_device() {
  forbid_in_any_capture();
  wait_for_all_streams();
  trim_pools();
}

void launch_host_function(Stream* stream, HostFunction function, void* data) {
  const HostNodeParameters parameters{function, data};
  submit(stream, host_call(&parameters));
}

void add_stream_callback(Stream* stream, StreamCallback callback, void* data, unsigned flags) {
  require(callback != nullptr && flags == 0);
  submit_outside_capture(stream, Empty{}, false);
  // Unlike a host function, it is called after a fault too.
  flush_printed();
  run_callback([&] { callback(stream, held_fault(), data); });
}

}  // namespace gpusim::runtime
