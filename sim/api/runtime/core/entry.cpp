#include "sim/api/runtime/core/entry.hpp"

#include <chrono>
#include <future>
#include <new>
#include <utility>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"

namespace gpusim::runtime {
namespace {

struct CallState {
  // Recursive, since a callback may end the program, which unregisters its modules.
  std::recursive_mutex mutex;
  Entry entry;
  Error fault = Error::Success;
  bool is_fault_raised = false;
  bool is_in_callback = false;
};

CallState& calls() { return process_wide<CallState>(); }

thread_local Error last_error = Error::Success;

Error run_body(const Entry& entry, const std::function<void()>& body) {
  if (calls().is_in_callback) return Error::NotPermitted;
  calls().entry = entry;
  try {
    if (entry.kind != CallKind::Local) connect_once(entry.library.vendor);
    if (entry.kind < CallKind::Query && calls().is_fault_raised) return calls().fault;
    body();
    return Error::Success;
  } catch (const Failure& failure) {
    return failure.error;
  } catch (const std::bad_alloc&) {
    return Error::OutOfMemory;
  }
}

[[noreturn]] void complain(const std::string& sentence) {
  ask(protocol::Complain{}, bytes_of(sentence));
  fail(Error::NotSupported);
}

void explain_if_late(std::future<void> end_of_callback) {
  constexpr std::chrono::seconds kPatience(5);
  static bool is_explained = false;
  if (end_of_callback.wait_for(kPatience) == std::future_status::ready || std::exchange(is_explained, true)) return;
  tell_user(
      "a callback or host function has not returned. gpusim, unlike a GPU's runtime, runs it within the call that "
      "submits it, so it hangs if it waits for a lock that the caller holds, or for anything that the program does "
      "later");
}

}  // namespace

Error enter(const Entry& entry, const std::function<void()>& body) {
  const auto lock = lock_runtime();
  const Error error = run_body(entry, body);
  if (error != Error::Success && error != Error::NotReady && entry.library.sets_last_error) last_error = error;
  return entry.library.own_error != nullptr ? entry.library.own_error(error) : error;
}

const Entry& current_entry() { return calls().entry; }

std::unique_lock<std::recursive_mutex> lock_runtime() { return std::unique_lock(calls().mutex); }

void replace_lock() { new (&calls().mutex) std::recursive_mutex; }

void refuse_call() { complain(std::string(current_entry().name) + " is not supported"); }

void refuse(const std::string& feature) {
  complain(std::string(current_entry().name) + " is not supported with " + feature);
}

Error peek_last_error() { return last_error; }

Error take_last_error() { return std::exchange(last_error, Error::Success); }

void hold_fault(Error fault) { calls().fault = fault; }

Error held_fault() { return calls().fault; }

void raise_fault() {
  if (calls().fault == Error::Success) return;
  calls().is_fault_raised = true;
  fail(calls().fault);
}

void clear_fault() {
  calls().fault = Error::Success;
  calls().is_fault_raised = false;
}

void lose_device() {
  calls().fault = Error::DeviceUnavailable;
  calls().is_fault_raised = true;
}

void run_callback(const std::function<void()>& callback) {
  // The promise's end ends the watching thread. One that stayed would keep kernels on shared memory to one core.
  std::future<void> watch;
  std::promise<void> end;
  watch = std::async(std::launch::async | std::launch::deferred, explain_if_late, end.get_future());
  const Error callers_error = last_error;
  calls().is_in_callback = true;
  callback();
  calls().is_in_callback = false;
  last_error = callers_error;
}

}  // namespace gpusim::runtime
