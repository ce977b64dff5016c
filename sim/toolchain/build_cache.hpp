// Keeps what the vendor's tools made, by the contents that they made it from. Any number of runs may share it.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gpusim::sim {

// Names the folder, in place of gpusim's in the user's cache.
inline constexpr const char* kCacheVariable = "GPUSIM_CACHE";

// What `make` gave for this key before, or else gives now. An entry that is damaged, or a folder that cannot be
// written, costs only the time to make it again.
std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& make);

}  // namespace gpusim::sim
