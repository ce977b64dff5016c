// wave_limit GPU FILE: whether L1 gains if only the oldest few waves of each SIMD may issue.
#include <gpusim/gpusim.hpp>
#include <iostream>

namespace {

// Greedy-then-oldest among the `limit` oldest waves. Those at a barrier do not count, since they wait for the others.
class WaveLimit final : public gpusim::WaveScheduler {
 public:
  explicit WaveLimit(int limit) : limit_(limit) {}

  std::optional<std::size_t> choose(const gpusim::SimdState& simd) const override {
    std::optional<std::size_t> chosen;
    int room = limit_;
    for (std::size_t i = 0; i < simd.waves.size() && room > 0; ++i) {
      if (simd.waves[i].is_ready && (!chosen || i == simd.last)) chosen = i;
      if (!simd.waves[i].is_at_barrier) --room;
    }
    return chosen;  // nothing holds the ready waves back for this cycle
  }

 private:
  int limit_;
};

}  // namespace

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "Usage: wave_limit GPU FILE\n";
    return 2;
  }
  try {
    const gpusim::Gpu gpu(words[1]);
    const gpusim::Kernel kernel({words[2]});
    for (const int limit : {8, 4, 2, 1}) {
      const auto make = [limit](const gpusim::SimdPlace&) { return std::make_unique<WaveLimit>(limit); };
      const gpusim::Result result = kernel.run(gpu, {.scheduler = make});
      std::cout << "limit " << limit << ": " << result.cycles << " cycles, "
                << static_cast<int>(100 * result.numbers.at("timing.memory.l1_hit_rate")) << "% L1 hits\n";
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
