// The errors that users see. Assertions are for our own bugs.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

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

// What an error says, whole and in parts, so that nobody has to take its text apart.
struct Diagnostic {
  // A message with no place, whose first line is its cause.
  template <std::convertible_to<std::string_view> Text>
  Diagnostic(const Text& message) : text(message), cause(line_of(text, 1)) {}
  // For a message whose first line only introduces a list, or another program's output.
  Diagnostic(std::string message, std::string one_line) : text(std::move(message)), cause(std::move(one_line)) {}

  // The place and the cause, for where there is room for one line.
  std::string summary() const;

  std::string text;
  std::string cause;  // one line, without the place
  std::string file;   // empty if it has no place
  Position at;        // its column counts characters, as editors do
};

// The input or the command line is wrong, or the kernel cannot launch: exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic)
      : std::runtime_error(diagnostic.text), diagnostic_(std::make_shared<const Diagnostic>(std::move(diagnostic))) {}
  // "file:line:column: message", then that line of `text` with a caret under the column, then `note`.
  InputError(std::string_view file, std::string_view text, Position at, const Diagnostic& message,
             std::string_view note = {});

  const Diagnostic& diagnostic() const { return *diagnostic_; }

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  // shared, since copying an exception must not throw
};

// What a GPU's runtime would tell apart.
enum class FaultKind : std::uint8_t { Other, Address, Alignment, Assertion, Endless };

// The simulated kernel went wrong (bad address, deadlock, limit reached): exit status 1.
class KernelFault : public std::runtime_error {
 public:
  explicit KernelFault(const std::string& message, FaultKind kind = FaultKind::Other)
      : std::runtime_error(message), kind_(kind) {}
  FaultKind kind() const { return kind_; }

 private:
  FaultKind kind_;
};

// One of gpusim's own checks failed, such as the verifier's.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& message) : std::logic_error(message) {}
};

}  // namespace gpusim
