#include "sim/driver/program_profile.hpp"

#include <algorithm>
#include <numeric>

#include "sim/input/kernel_names.hpp"

namespace gpusim::sim {

bool is_kernel_named(const std::string& symbol, std::string_view wanted) {
  if (wanted.find("...") == std::string_view::npos) return answers_in_any_case(symbol, wanted);
  const std::string name = plain_name(symbol);
  std::size_t at = 0;
  for (std::size_t dots = 0; dots != std::string_view::npos; wanted.remove_prefix(std::min(dots + 3, wanted.size()))) {
    dots = wanted.find("...");
    if ((at = name.find(wanted.substr(0, dots), at)) == std::string::npos) return false;
    at += wanted.substr(0, dots).size();
  }
  return true;
}

const ClassProfile& KernelProfile::main_class() const {
  return *std::ranges::max_element(classes, {}, &ClassProfile::microseconds);
}

Build KernelProfile::main_build() const {
  const ClassProfile& main = main_class();
  Build build = *main.build;
  build.usage = main.usage;
  build.occupancy = main.occupancy;
  return build;
}

// The largest block stays, since a launch bound must allow it.
void KernelProfile::thin_kept(const ClassProfile& newest) {
  constexpr std::size_t kMostForSweep = 5;
  std::vector<ClassProfile*> kept;
  for (ClassProfile& one : classes) {
    if (one.kept) kept.push_back(&one);
  }
  if (kept.size() <= kMostForSweep) return;
  std::ranges::stable_sort(kept, std::greater{}, &ClassProfile::microseconds);
  kept.erase(std::ranges::max_element(kept, {}, [](const ClassProfile* one) { return one->usage.block_threads; }));
  std::erase(kept, &newest);
  kept.back()->kept.reset();
}

KernelProfile& ProgramProfile::of(Digest module, const std::string& symbol) {
  KernelProfile*& entry = by_name_[{module, symbol}];
  if (entry == nullptr) entry = &kernels_.emplace_back(KernelProfile{symbol});
  return *entry;
}

std::vector<const KernelProfile*> ProgramProfile::kernels() const {
  std::vector<const KernelProfile*> all;
  all.reserve(kernels_.size());
  for (const KernelProfile& kernel : kernels_) all.push_back(&kernel);
  std::ranges::stable_sort(all, std::greater{}, &KernelProfile::microseconds);
  return all;
}

std::uint64_t ProgramProfile::launches() const {
  return std::transform_reduce(kernels_.begin(), kernels_.end(), std::uint64_t{0}, std::plus{},
                               std::mem_fn(&KernelProfile::launches));
}

double ProgramProfile::microseconds() const {
  return std::transform_reduce(kernels_.begin(), kernels_.end(), 0.0, std::plus{},
                               std::mem_fn(&KernelProfile::microseconds));
}

}  // namespace gpusim::sim
