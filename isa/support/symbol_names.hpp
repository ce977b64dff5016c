// C++ symbols as their authors wrote them. A name that is not mangled stays as it is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

// Under separate compilation, nvcc writes this, a length and that much of the file's identity before a private symbol.
inline constexpr std::string_view kStaticPrefix = "__nv_static_";

// "demo::scale<3>(float*)" for _ZN4demo5scaleILi3EEEvPf.
std::string demangled(const std::string& symbol);

// "demo::scale<3>" for the same.
std::string plain_name(const std::string& symbol);

// The plain name for a heading: "demo::scale<...>" if it would fill a line.
std::string short_name(const std::string& symbol);

// "float*" for the first; none if the name is not mangled.
std::vector<std::string> parameter_types(const std::string& symbol);

// "demo::scale" for that plain name.
std::string_view without_template_arguments(std::string_view name);

}  // namespace gpusim
