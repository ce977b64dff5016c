// How the driver turns a request down.
#pragma once

#include <stdexcept>
#include <string>

#include "sim/driver/protocol.hpp"

namespace gpusim::sim {

// The message is for the user. It is empty where the program is to blame, and a real GPU would refuse too.
class Refusal : public std::runtime_error {
 public:
  explicit Refusal(protocol::Status status, const std::string& message = "")
      : std::runtime_error(message), status_(status) {}
  protocol::Status status() const { return status_; }

 private:
  protocol::Status status_;
};

}  // namespace gpusim::sim
