// Where a command writes: its report to one stream, and logs and progress to the other.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;
}

namespace gpusim::cli {

class Interrupted : public std::exception {};

// The first Ctrl-C then ends the command at its next step of progress, and a second at once.
void stop_cleanly_on_interrupt();

enum class Verbosity : std::uint8_t { Quiet, Normal, Verbose };

class Console {
 public:
  Console(std::ostream& out, std::ostream& log, bool log_is_terminal = false);

  void set_verbosity(Verbosity verbosity);

  // Throws InputError if it cannot be written.
  void print(std::string_view text);
  // To the log, as it stands.
  void print_aside(std::string_view text);
  void error(std::string_view message);
  void note(std::string_view message);
  // Only if verbose, with the time since the start.
  void detail(std::string_view message);

  // `done` runs from 0 to 1. A terminal shows it, with the time left, after the first second. Throws Interrupted.
  void progress(double done);

  // Shows a line at the foot of a terminal, under what another program prints, after the first second. `text` is asked
  // only when it is time to draw. Throws Interrupted.
  void status(const std::function<std::string()>& text);
  void end_status();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_time_to_draw();
  void erase_progress();

  std::ostream& out_;
  std::ostream& log_;
  std::shared_ptr<spdlog::logger> logger_;
  bool may_show_progress_;
  bool shows_progress_ = false;
  int status_row_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_progress_ = started_ + std::chrono::seconds(1);
};

}  // namespace gpusim::cli
