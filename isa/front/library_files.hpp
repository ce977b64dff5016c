// Which source files are not the user's own.
#pragma once

#include <string_view>

namespace gpusim::isa {

// Code that is inlined from a toolkit's header is attributed to the user's line that called it.
bool is_library_file(std::string_view path);

}  // namespace gpusim::isa
