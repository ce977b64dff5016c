// The driver's end of a process's socket.
#pragma once

#include <cstddef>
#include <exception>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "sim/driver/descriptor.hpp"

namespace gpusim::sim {

// The process has gone.
class Disconnected : public std::exception {};

// Everything here throws Disconnected.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket, "accept the program's connection") {}

  int socket() const { return socket_.number(); }
  void require_open() const;

  void receive(void* to, std::size_t bytes) const;
  template <class Plain>
  Plain receive() const {
    Plain value;
    receive(&value, sizeof value);
    return value;
  }
  // As one message, so that the process wakes once. A file goes with its first byte.
  void send(std::initializer_list<std::string_view> parts, std::optional<int> file) const;

 private:
  Descriptor socket_;
};

template <class Plain>
std::string_view bytes_in(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Where the processes of this user connect.
class ServerSocket {
 public:
  ServerSocket();

  const std::string& name() const { return name_; }
  int socket() const { return socket_.number(); }
  // Nothing for another user's process.
  std::optional<int> accept() const;

 private:
  Descriptor socket_;
  std::string name_;
};

}  // namespace gpusim::sim
