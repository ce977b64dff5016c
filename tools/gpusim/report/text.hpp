// Numbers and tables for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::report {

std::string grouped(std::uint64_t count);                         // 1,234,567
std::string rough(double value);                                  // 0.123, 12.3, 1,234
std::string rough_count(std::uint64_t count);                     // 950, 12.3 M
std::string bytes(std::uint64_t count);                           // 512 B, 1.5 KiB
std::string duration(double microseconds);                        // 12.3 us, 1.23 ms
std::string percent(double share);                                // 12%, 0.4%
std::string counted(std::uint64_t count, std::string_view noun);  // 1 warp, 2 warps
std::string counted_launches(std::uint64_t count);
std::string listed(const std::vector<std::string>& items);  // a, b and c

// Without the control characters that a terminal would act on.
std::string printable(std::string_view name);

class Table {
 public:
  // A letter for each column: l or r.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  // A row may be short; its last cell then runs on over the rest.
  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::string str(std::string_view indent = "") const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gpusim::report
