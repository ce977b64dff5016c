#include "sim/api/runtime/core/connection.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "sim/api/runtime/core/handles.hpp"

namespace gpusim::runtime {
namespace {

struct Connection {
  int socket = -1, shared_file = -1;
  Error failure = Error::Success;  // why there is no socket
  protocol::DeviceInfo device;
  std::vector<std::byte> printed;
  std::size_t printed_before_last_launch = 0;
};

Connection& connection() { return process_wide<Connection>(); }

[[noreturn]] void leave(int status) {
  std::fflush(nullptr);
  _exit(status);
}

[[noreturn]] void lose_connection() { end_program("the program has lost its connection to the simulator"); }

void send_all(std::array<Bytes, 3> parts) {
  while (std::any_of(parts.begin(), parts.end(), [](Bytes part) { return !part.empty(); })) {
    std::array<iovec, 3> vectors{};
    std::transform(parts.begin(), parts.end(), vectors.begin(), [](Bytes part) {
      return iovec{const_cast<std::byte*>(part.data()), part.size()};
    });
    const msghdr message{.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
    const ssize_t sent = sendmsg(connection().socket, &message, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) lose_connection();
    std::size_t left = std::max<ssize_t>(sent, 0);
    for (Bytes& part : parts) {
      const std::size_t taken = std::min(left, part.size());
      part = part.subspan(taken);
      left -= taken;
    }
  }
}

void receive_all(std::span<std::byte> into) {
  while (!into.empty()) {
    iovec vector{into.data(), into.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{
        .msg_iov = &vector, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t received = recvmsg(connection().socket, &message, MSG_CMSG_CLOEXEC);
    if (received < 0 && errno == EINTR) continue;
    if (received <= 0) lose_connection();
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&message)) {
      std::memcpy(&connection().shared_file, CMSG_DATA(rights), sizeof(int));
    }
    into = into.subspan(received);
  }
}

void receive_appending(std::vector<std::byte>& to, std::size_t bytes) {
  to.resize(to.size() + bytes);
  receive_all(std::span(to).last(bytes));
}

// -1 if nothing listens.
int open_socket(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const int opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(opened, reinterpret_cast<sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + 1 + length) == 0) {
    return opened;
  }
  close(opened);
  return -1;
}

// As with a real GPU, the child of a process that has used it cannot.
void disown_in_child() {
  Connection& self = connection();
  close(self.socket);
  self.socket = -1;
  self.failure = Error::NotInitialized;
  self.printed.clear();
  replace_lock();
}

// CUDA flushes when a launch starts, but not when the program ends.
void flush_all_but_last_launch() {
  const auto lock = lock_runtime();
  Connection& self = connection();
  self.printed.resize(std::min(self.printed.size(), self.printed_before_last_launch));
  flush_printed();
}

}  // namespace

void connect_once(protocol::Vendor vendor) {
  Connection& self = connection();
  if (self.socket >= 0) return;
  require(self.failure == Error::Success, self.failure);

  const char* name = std::getenv(protocol::kSocketVariable);
  if (name != nullptr) self.socket = open_socket(name);
  if (self.socket < 0) {
    tell_user("this program has loaded gpusim's stand-in runtime, which works only under `gpusim exec -- PROGRAM`");
    fail(self.failure = Error::NoDevice);
  }
  if (try_asking(protocol::Open{.vendor = vendor}, self.device) != protocol::Status::Ok) leave(2);
  pthread_atfork(nullptr, nullptr, disown_in_child);
  std::atexit(vendor == protocol::Vendor::Nvidia ? flush_all_but_last_launch : flush_printed);
}

const protocol::DeviceInfo& device_info() { return connection().device; }

int shared_file() { return connection().shared_file; }

protocol::Status exchange(protocol::Call call, Bytes request, Bytes payload, std::span<std::byte> reply,
                          std::vector<std::byte>* reply_payload) {
  const protocol::RequestHeader header{call, payload.size()};
  send_all({std::as_bytes(std::span(&header, 1)), request, payload});

  protocol::ReplyHeader answer;
  receive_all(std::as_writable_bytes(std::span(&answer, 1)));
  receive_all(reply);
  std::vector<std::byte> unwanted;
  receive_appending(reply_payload != nullptr ? *reply_payload : unwanted, answer.payload_bytes);
  if (call == protocol::Call::Launch) connection().printed_before_last_launch = connection().printed.size();
  receive_appending(connection().printed, answer.printed_bytes);
  if (answer.status == protocol::Status::Stop) {
    flush_printed();
    leave(0);
  }
  return answer.status;
}

Error error_of(protocol::Status status) {
  using protocol::Status;
  switch (status) {
    case Status::Ok:
    case Status::Stop: return Error::Success;
    case Status::InvalidValue: return Error::InvalidValue;
    case Status::OutOfMemory: return Error::OutOfMemory;
    case Status::NoCode: return Error::NoKernelImage;
    case Status::NotFound: return Error::NotFound;
    case Status::NotSupported: return Error::NotSupported;
    case Status::OutOfResources: return Error::OutOfResources;
    case Status::IllegalAddress: return Error::IllegalAddress;
    case Status::MisalignedAddress: return Error::MisalignedAddress;
    case Status::Assertion: return Error::Assertion;
    case Status::Endless: return Error::LaunchTimeout;
    case Status::OtherFault: break;
  }
  return Error::LaunchFailure;
}

void flush_printed() {
  const auto lock = lock_runtime();
  std::vector<std::byte>& printed = connection().printed;
  if (!printed.empty()) std::fwrite(printed.data(), 1, printed.size(), stdout);
  printed.clear();
  connection().printed_before_last_launch = 0;
}

void tell_user(const std::string& sentence) { std::fprintf(stderr, "gpusim: %s\n", sentence.c_str()); }

void end_program(const std::string& sentence) {
  tell_user(sentence);
  leave(2);
}

}  // namespace gpusim::runtime
