// For the short lists that the compiler keeps for each value or instruction, which would otherwise each be allocated.
#pragma once

#include <cstddef>

// GCC cannot see that a list which is moved from its own storage is short enough for that storage.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace gpusim::isa {

template <class T, std::size_t InPlace>
using SmallVector = boost::container::small_vector<T, InPlace>;

}  // namespace gpusim::isa
