// Independent pieces of work on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace gpusim::sim {

// The cores that this process may use.
unsigned available_threads();

// Calls `work` for each index below `count`, in rising order. After an exception no more start, and the one with the
// lowest index is thrown again, so the outcome does not depend on `threads`.
void for_each_index(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace gpusim::sim
