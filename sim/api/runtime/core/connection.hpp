// The socket to the driver, which is opened by the first call that needs it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/api/runtime/core/entry.hpp"

namespace gpusim::runtime {

using Bytes = std::span<const std::byte>;
inline Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void connect_once(protocol::Vendor vendor);
const protocol::DeviceInfo& device_info();
// Holds the memory that the host shares with the GPU.
int shared_file();

protocol::Status exchange(protocol::Call call, Bytes request, Bytes payload, std::span<std::byte> reply,
                          std::vector<std::byte>* reply_payload);
Error error_of(protocol::Status status);

template <class Request>
protocol::Status try_asking(const Request& request, typename Request::Reply& reply, Bytes payload = {},
                            std::vector<std::byte>* reply_payload = nullptr) {
  return exchange(Request::kCall, std::as_bytes(std::span(&request, 1)), payload,
                  std::as_writable_bytes(std::span(&reply, 1)), reply_payload);
}

template <class Request>
typename Request::Reply ask(const Request& request, Bytes payload = {},
                            std::vector<std::byte>* reply_payload = nullptr) {
  typename Request::Reply reply{};
  const protocol::Status status = try_asking(request, reply, payload, reply_payload);
  require(status == protocol::Status::Ok, error_of(status));
  return reply;
}

// Passes what kernels have printed to the program's stdout.
void flush_printed();

// With status 2, after the sentence.
void tell_user(const std::string& sentence);
[[noreturn]] void end_program(const std::string& sentence);

}  // namespace gpusim::runtime
