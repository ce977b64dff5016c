#include "tools/gpusim/cli/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ostream>

#include "isa/support/error.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
constexpr std::string_view kSaveCursor = "\0337", kRestoreCursor = "\0338";

std::atomic<bool> interrupted = false;

void on_interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

std::string time_left(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", std::ceil(seconds)) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

void stop_cleanly_on_interrupt() {
  // A shell starts background jobs with Ctrl-C ignored, and so it stays.
  if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

Console::Console(std::ostream& out, std::ostream& log, bool log_is_terminal)
    : out_(out),
      log_(log),
      logger_(std::make_shared<spdlog::logger>("gpusim", std::make_shared<spdlog::sinks::ostream_sink_mt>(log, true))),
      may_show_progress_(log_is_terminal) {
  logger_->set_pattern("%n: %v");
}

void Console::set_verbosity(Verbosity verbosity) {
  constexpr std::array kLevels{spdlog::level::err, spdlog::level::info, spdlog::level::debug};
  logger_->set_level(kLevels.at(static_cast<std::size_t>(verbosity)));
  may_show_progress_ &= verbosity != Verbosity::Quiet;
}

void Console::print(std::string_view text) {
  erase_progress();
  if (!(out_ << text << std::flush)) throw InputError("cannot write to standard output");
}

void Console::print_aside(std::string_view text) {
  erase_progress();
  log_ << text << std::flush;
}

void Console::error(std::string_view message) {
  erase_progress();
  logger_->error(message);
}

void Console::note(std::string_view message) {
  erase_progress();
  logger_->info("note: {}", message);
}

void Console::detail(std::string_view message) {
  erase_progress();
  logger_->debug("{:.3f} s: {}", std::chrono::duration<double>(Clock::now() - started_).count(), message);
}

bool Console::is_time_to_draw() {
  if (interrupted) throw Interrupted();
  if (!may_show_progress_ || Clock::now() < next_progress_) return false;
  next_progress_ = Clock::now() + std::chrono::milliseconds(200);
  return true;
}

// The terminal scrolls only the rows above the last. A step down and up first makes sure that the cursor is among them.
void Console::status(const std::function<std::string()>& text) {
  winsize size{};
  if (!is_time_to_draw() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 3) return;
  if (size.ws_row != status_row_) {
    end_status();
    status_row_ = size.ws_row;
    log_ << fmt::format("\033D\033[A{}\033[1;{}r{}", kSaveCursor, status_row_ - 1, kRestoreCursor);
  }
  log_ << fmt::format("{}\033[{};1H\033[K{:.{}}{}", kSaveCursor, status_row_, text(), std::max(size.ws_col - 1, 0),
                      kRestoreCursor)
       << std::flush;
}

void Console::end_status() {
  if (const int row = std::exchange(status_row_, 0); row != 0)
    log_ << fmt::format("{}\033[r\033[{};1H\033[K{}", kSaveCursor, row, kRestoreCursor) << std::flush;
}

void Console::progress(double done) {
  if (!is_time_to_draw()) return;
  constexpr int kWidth = 30;
  const double elapsed = std::chrono::duration<double>(Clock::now() - started_).count();
  const std::string left = done > 0 ? fmt::format(", {} left", time_left(elapsed * (1 - done) / done)) : "";
  const std::string bar(static_cast<std::size_t>(done * kWidth), '#');
  log_ << fmt::format("{}[{:<{}}] {:.0f}%{}", kEraseLine, bar, kWidth, 100 * done, left) << std::flush;
  shows_progress_ = true;
}

void Console::erase_progress() {
  if (std::exchange(shows_progress_, false)) log_ << kEraseLine << std::flush;
}

}  // namespace gpusim::cli
