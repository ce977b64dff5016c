// Division that rounds up, for counts and sizes that are not negative.
#pragma once

#include <concepts>
#include <type_traits>

namespace gpusim {

template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
  return divide_up(value, step) * step;
}

}  // namespace gpusim
