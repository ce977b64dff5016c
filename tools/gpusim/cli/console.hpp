// Where a command writes: its report to one stream, and logs and progress to the other.
#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include "isa/support/interruption.hpp"
#include "tools/gpusim/report/format.hpp"

namespace spdlog {
class logger;
}

namespace gpusim::cli {

// The first Ctrl-C then ends the command at its next step of progress, and a second at once.
void stop_cleanly_on_interrupt();

enum class Verbosity : std::uint8_t { Quiet, Normal, Verbose };

// What a command found.
struct Report {
  std::string text;  // as the options ask for it
  std::function<std::string(report::Format)> render;
  std::function<std::string()> chart;  // as SVG, if there is one
};

// Python has a console of its own, which overrides what is virtual.
class Console {
 public:
  Console(std::ostream& out, std::ostream& log, bool log_is_terminal = false);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  virtual ~Console() = default;

  void set_verbosity(Verbosity verbosity);

  // Throws InputError if it cannot be written.
  virtual void print(std::string_view text);
  virtual void show(const Report& report) { print(report.text); }
  void show(report::Format format, const std::function<std::string(report::Format)>& render,
            std::function<std::string()> chart = {}) {
    show({render(format), render, std::move(chart)});
  }
  // To the log, as it stands.
  virtual void print_aside(std::string_view text);
  virtual void error(std::string_view message);
  virtual void note(std::string_view message);
  // Only if verbose, with the time since the start.
  void detail(std::string_view message);

  // `done` runs from 0 to 1. A terminal shows it, with the time left, after the first second. Throws Interrupted.
  virtual void progress(double done);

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
