// A file descriptor that closes itself.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "isa/support/error.hpp"

namespace gpusim::sim {

class Descriptor {
 public:
  // Takes what a system call returned, and throws an InputError that says "cannot <purpose>" if it failed.
  Descriptor(int number, const std::string& purpose) : number_(number) {
    if (number < 0) throw InputError("cannot " + purpose + ": " + std::generic_category().message(errno));
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace gpusim::sim
