// Which of a program's memory a captured launch may need.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "sim/driver/launch_record.hpp"

namespace gpusim::sim {

struct Reach {
  std::map<std::uint64_t, const Buffer*> buffers;  // by address
  std::set<std::uint64_t> pointed_to;              // the same
  bool points_into_constant_bank = false;
};

// What the launch touched, all textures and variables, and whatever a word among those or the arguments points to. An
// edited kernel may read more than this one did.
Reach find_reach(const LaunchRecord& record);

// The buffer that an address lies in, or ends. Null if there is none.
const Buffer* buffer_pointed_to(const DeviceMemory& memory, std::uint64_t address);

}  // namespace gpusim::sim
