// Brings Emscripten's libc++ 19 into line with the native build's library. Every file of the engine starts with it.
#pragma once

#include <version>

// The iterators of arrays and string views are pointers, as clang-tidy has us declare them.
#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY
#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

namespace std {

// libc++ 19 reads only integers.
inline from_chars_result from_chars(const char* first, const char* last, double& value) {
  // Unlike strtod it takes no space or plus sign in front, and no hexadecimal.
  string text(first, last);
  text.resize(min(text.size(), text.find_first_of("xX \t\n\v\f\r")));
  char* end = nullptr;
  errno = 0;
  const double read = strtod(text.c_str(), &end);
  if (end == text.data() || text.front() == '+') return {first, errc::invalid_argument};
  const char* rest = first + (end - text.data());
  if (errno == ERANGE && (read == 0 || isinf(read))) return {rest, errc::result_out_of_range};
  value = read;
  return {rest, errc()};
}

}  // namespace std
