// What a program's kernels did.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/driver/launch_class.hpp"
#include "sim/driver/module.hpp"
#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// Also by a name that a report has shortened with dots.
bool is_kernel_named(const std::string& symbol, std::string_view wanted);

// A launch with the memory and the cache that it found.
struct KeptLaunch {
  std::shared_ptr<Module> module;
  Launch launch;
  std::string arguments;  // with no padding
  std::vector<std::uint32_t> parameter_bytes;
  Context memory;
  SimulateOptions simulation;
};

struct ClassProfile {
  LaunchClass estimate;
  double microseconds = 0;  // of all its launches
  // Of the first.
  Launch shape;
  std::shared_ptr<const Build> build;
  isa::Usage usage;
  isa::Occupancy occupancy;
  std::optional<Timing> timing;    // of the latest that was timed
  std::optional<KeptLaunch> kept;  // for a sweep
};

struct KernelProfile {
  std::string symbol;
  std::deque<ClassProfile> classes;  // never empty
  std::uint64_t launches = 0;
  std::uint64_t timed_launches = 0;
  double microseconds = 0;

  // The class that took most of the time.
  const ClassProfile& main_class() const;
  // With that class's usage and occupancy.
  Build main_build() const;
  // Drops kept launches beyond a few, but not that of `newest`.
  void thin_kept(const ClassProfile& newest);
};

class ProgramProfile {
 public:
  // Processes that run the same code share an entry.
  KernelProfile& of(Digest module, const std::string& symbol);

  // The longest first.
  std::vector<const KernelProfile*> kernels() const;
  std::uint64_t launches() const;
  double microseconds() const;

 private:
  std::deque<KernelProfile> kernels_;  // by their first launch
  std::map<std::pair<Digest, std::string>, KernelProfile*> by_name_;
};

}  // namespace gpusim::sim
