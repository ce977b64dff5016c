// The errors that users see. Assertions are for our own bugs.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpusim {

// A place in a user's file. Lines, and bytes within one, count from 1; 0 means unknown.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

// A line of `text` without its end; empty if there is no such line.
std::string_view line_of(std::string_view text, std::uint32_t line);

// The line up to its first # or //.
std::string_view before_comment(std::string_view line);

// The input or the command line is wrong, or the kernel cannot launch: exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  // "file:line:column: message", then that line of `text` with a caret under the column, then `note`.
  InputError(std::string_view file, std::string_view text, Position at, std::string_view message,
             std::string_view note = {});
};

// The simulated kernel went wrong (bad address, deadlock, limit reached): exit status 1.
class KernelFault : public std::runtime_error {
 public:
  explicit KernelFault(const std::string& message) : std::runtime_error(message) {}
};

// One of gpusim's own checks failed, such as the verifier's.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& message) : std::logic_error(message) {}
};

}  // namespace gpusim
