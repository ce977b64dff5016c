// The matrix products that a block's warpgroups have in flight, and the registers and shared memory that those hold.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/shared_matrix.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Vector registers, by number.
using RegisterSet = std::bitset<256>;

struct RegisterUse {
  RegisterSet reads;
  RegisterSet writes;

  // The registers of another use that cannot be touched so at the same time.
  RegisterSet clashes_with(const RegisterUse& other) const {
    return (writes & (other.reads | other.writes)) | (reads & other.writes);
  }
};

// One wave's part of a wgmma.
struct Product {
  const Op* op = nullptr;
  std::uint32_t pc = 0;
  SharedMatrix a;  // has no tiles if a is in registers
  SharedMatrix b;
  bool accumulates = true;
  std::uint32_t age = 0;  // the groups that its wave has closed since
};

class Warpgroups {
 public:
  void clear();

  // Oldest first: those that the wave has yet to wait for, and of them those that it has yet to commit.
  std::span<const Product> in_flight(const Wave& wave) const {
    return wave.index < waves_.size() ? std::span(waves_[wave.index].products) : std::span<const Product>();
  }
  std::span<const Product> uncommitted(const Wave& wave) const;
  // The registers of all the wave's products in flight.
  const RegisterUse& held_registers(const Wave& wave) const { return waves_[wave.index].held; }

  void issue(const Wave& wave, const Product& product);
  // Counts a wave that has come to a commit. With the last of its warpgroup, the products are due and must be closed.
  bool gather(const Wave& wave);
  void close(std::span<const Wave> warpgroup);
  void wait(const Wave& wave, std::uint32_t keeps);

  // A product that reads any of the bytes, if `wave` could know of it and no wave has seen it finish.
  const Product* find_reader(const Wave& wave, std::uint32_t first, std::uint32_t end) const;

 private:
  struct WaveProducts {
    std::vector<Product> products;
    RegisterUse held;
    std::uint32_t committed = 0;  // groups
  };
  struct Group {
    std::uint32_t gathered = 0;
    std::uint32_t finished = 0;  // the groups that any of its waves has waited for
  };

  void make_room(const Wave& wave);
  void hold_registers(const Wave& wave, const Product& product);

  std::vector<WaveProducts> waves_;
  std::vector<Group> groups_;
};

}  // namespace gpusim::sim
