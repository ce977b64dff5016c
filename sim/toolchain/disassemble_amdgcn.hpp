// From a code object to the assembly that gpusim imports, through LLVM's tools and the cache.
#pragma once

#include <string>

namespace gpusim::sim {

// `name` is for messages. Throws InputError.
std::string disassemble_code_object(const std::string& bytes, const std::string& name);

}  // namespace gpusim::sim
