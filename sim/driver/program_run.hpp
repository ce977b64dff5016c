// What all the processes of one program share: the user's wishes, and what has happened so far.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sim/driver/program_profile.hpp"

namespace gpusim::sim {

struct CaptureRequest {
  std::string kernel;
  std::uint64_t launch = 1;  // among those of the kernels that answer to that name
  bool stops = false;
  std::filesystem::path folder;
};

struct ProgramOptions {
  std::shared_ptr<const Arch> arch;
  BuildOptions build;
  SimulateOptions simulation;  // in the full mode, every launch is timed
  bool keeps_launches = false;
  std::vector<Sources> sources;  // for sweeps; each is one file
  std::optional<CaptureRequest> capture;
};

struct ProgramProgress {
  std::string_view verb;  // such as "timing"
  std::string_view symbol;
  double done = 0;  // of that step
  std::uint64_t launches = 0;
};

class ProgramListener {
 public:
  virtual ~ProgramListener() = default;
  virtual void on_error(std::string_view message) = 0;
  virtual void on_note(std::string_view message) = 0;
  virtual void on_progress(const ProgramProgress& progress) = 0;
};

struct ProgramRun {
  ProgramRun(ProgramOptions given, ProgramListener& told) : options(std::move(given)), listener(told) {}

  // Each message is passed on once.
  void error(const std::string& message) {
    if (said.insert(message).second) listener.on_error(errors.emplace_back(message));
  }
  void note(const std::string& message) {
    if (said.insert(message).second) listener.on_note(message);
  }

  ProgramOptions options;
  ProgramListener& listener;
  ProgramProfile profile;
  std::set<std::string> said;
  std::vector<std::string> errors;
  std::uint64_t processes = 0;  // that used the GPU
  std::uint64_t launches = 0;
  std::uint64_t launches_of_wanted = 0;  // of the kernel to capture
  std::optional<std::string> captured;   // its symbol
};

}  // namespace gpusim::sim
