// hot_lines GPU FILE: at each register budget, the source line at which waves wait longest, and for what.
#include <algorithm>
#include <gpusim/gpusim.hpp>
#include <iostream>
#include <map>

namespace {

class Waits final : public gpusim::Observer {
 public:
  void on_wave(const gpusim::WaveEvent& event) override {
    all_ += event.until - event.from;
    if (event.state != "issue") cycles_[{event.instruction, event.state}] += event.until - event.from;
  }

  void print_longest(const gpusim::Result& result) const {
    std::map<std::string, std::uint64_t> by_line;
    for (const auto& [wait, cycles] : cycles_)
      by_line[std::string(wait.second) + " at " + result.code.at(wait.first).source] += cycles;
    const auto longest = std::ranges::max_element(by_line, {}, [](const auto& line) { return line.second; });
    if (longest != by_line.end()) std::cout << ", " << 100 * longest->second / all_ << "% " << longest->first;
  }

 private:
  std::map<std::pair<std::uint32_t, std::string_view>, std::uint64_t> cycles_;  // by instruction and state
  std::uint64_t all_ = 0;
};

}  // namespace

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "Usage: hot_lines GPU FILE\n";
    return 2;
  }
  try {
    const gpusim::Gpu gpu(words[1]);
    const gpusim::Kernel kernel({words[2]});
    for (const std::uint32_t budget : kernel.budgets(gpu)) {
      Waits waits;
      const gpusim::Result result = kernel.run(gpu, {.max_regs = budget, .observer = &waits});
      std::cout << budget << " registers: " << result.cycles << " cycles";
      waits.print_longest(result);
      std::cout << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
