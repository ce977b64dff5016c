// spill_choice GPU FILE BUDGET: what two rules for choosing spills cost, beside the allocator's own.
#include <algorithm>
#include <gpusim/gpusim.hpp>
#include <iostream>

namespace {

using gpusim::SpillCandidate;

// Spills the candidate that costs least.
class Cheapest final : public gpusim::SpillPolicy {
 public:
  using Cost = double (*)(const SpillCandidate&);
  explicit Cheapest(Cost cost) : cost_(cost) {}

  std::size_t choose(const gpusim::SpillChoice& choice) const override {
    return std::ranges::min_element(choice.candidates, {}, cost_) - choice.candidates.begin();
  }

 private:
  Cost cost_;
};

double cycles_of_reloads(const SpillCandidate& value) { return value.weighted_reads * value.reload_cycles; }
double nearness_of_end(const SpillCandidate& value) { return -static_cast<double>(value.range_left); }

}  // namespace

int main(int count, char** words) {
  if (count != 4) {
    std::cerr << "Usage: spill_choice GPU FILE BUDGET\n";
    return 2;
  }
  try {
    const gpusim::Gpu gpu(words[1]);
    const gpusim::Kernel kernel({words[2]});
    const auto report = [&](const char* name, const gpusim::SpillPolicy* policy) {
      const gpusim::Result result = kernel.run(
          gpu, {.max_regs = std::stoi(words[3]), .compiler = gpusim::Compiler::BuiltIn, .spill_policy = policy});
      std::cout << name << ": " << result.cycles << " cycles, "
                << static_cast<long>(result.numbers.at("timing.memory.spill.loads")) << " reloads\n";
    };
    const Cheapest by_cycles(cycles_of_reloads), by_end(nearness_of_end);
    report("built-in", nullptr);
    report("fewest reload cycles", &by_cycles);
    report("lives longest", &by_end);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
