// libFuzzer's entry. GPUSIM_FUZZ_TARGET names the target.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

namespace {

const gpusim::test::FuzzTarget& chosen_target() {
  using gpusim::test::kFuzzTargets;
  const char* name = std::getenv("GPUSIM_FUZZ_TARGET");
  const auto* found = std::ranges::find(kFuzzTargets, name == nullptr ? "" : name, &gpusim::test::FuzzTarget::name);
  if (found != kFuzzTargets.end()) return *found;
  std::fputs("set GPUSIM_FUZZ_TARGET to isa, ptx, npy, yaml or program\n", stderr);
  std::exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const gpusim::test::FuzzTarget& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
