// What surrounds every call of the API: the lock, the last error and the sticky one.
#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "sim/api/runtime/core/error.hpp"
#include "sim/driver/protocol.hpp"

namespace gpusim::runtime {

namespace protocol = sim::protocol;

// A stand-in.
struct Library {
  protocol::Vendor vendor{};
  Error bad_shape = Error::InvalidConfiguration;  // of a grid or a block that no kernel can have
  bool sets_last_error = true;
  Error (*own_error)(Error) = nullptr;  // if given, it sees the result of each call and gives the one to return
};

enum class CallKind {
  Plain,
  PerThread,  // the null stream is the calling thread's own
  Query,      // works after a kernel's fault too
  Local       // needs no GPU at all
};

struct Entry {
  const char* name = "";
  Library library;
  CallKind kind{};
};

// Runs a call's body, which throws Failure.
Error enter(const Entry& entry, const std::function<void()>& body);
const Entry& current_entry();
// For the few exported functions that do not go through `enter`.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_runtime();
// After a fork, since the thread that held the lock may not exist in the child.
void replace_lock();

// These tell the user that gpusim lacks the current call, or a feature of it such as "a layered array".
[[noreturn]] void refuse_call();
[[noreturn]] void refuse(const std::string& feature);

Error peek_last_error();
Error take_last_error();

// A kernel's fault is held back until the host waits for the GPU. From then on it is the result of nearly every call.
void hold_fault(Error fault);
Error held_fault();
void raise_fault();
void clear_fault();
void lose_device();

// Calls of the API fail within it.
void run_callback(const std::function<void()>& callback);

}  // namespace gpusim::runtime
