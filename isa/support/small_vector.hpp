// For the short lists that the compiler keeps for each value or instruction, which would otherwise each be allocated.
#pragma once

#include <cstdint>
#include <type_traits>

#include "isa/support/inline_vector.hpp"

// GCC cannot see that a list which is moved from its own storage is short enough for that storage.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace gpusim::isa {

template <class T, std::uint32_t InPlace>
using SmallVector = std::conditional_t<std::is_trivially_copyable_v<T>, InlineVector<T, InPlace>,
                                       boost::container::small_vector<T, InPlace>>;

}  // namespace gpusim::isa
