// Random .isa programs that are valid by construction, always stop, and give each thread memory of its own.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace gpusim::test {

// A block that ends in a partial wave of either size.
inline constexpr std::uint32_t kRandomThreads = 72;
// Each thread's share of the buffer `out`.
inline constexpr std::uint32_t kWordsPerThread = 64;

// Follows a fuzzer's bytes while they last, and then the seed.
class Choices {
 public:
  explicit Choices(std::uint64_t seed, std::string_view bytes = {}) : random_(seed), bytes_(bytes) {}

  std::uint64_t operator()() {
    if (bytes_.empty()) return random_();
    const auto choice = static_cast<std::uint8_t>(bytes_.front());
    bytes_.remove_prefix(1);
    return choice;
  }

 private:
  std::mt19937_64 random_;
  std::string_view bytes_;
};

std::string random_program(Choices& choices);

}  // namespace gpusim::test
