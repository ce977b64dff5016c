#include "sim/api/runtime/cuda/errors.hpp"

#include <algorithm>
#include <array>

namespace gpusim::runtime::cuda {
namespace {

struct ErrorInfo {
  int code = 0;
  const char *runtime_name = nullptr, *driver_name = nullptr, *text = nullptr;
};

constexpr std::array kErrors{
#define ERROR(...) ErrorInfo{__VA_ARGS__},
#include "sim/api/runtime/cuda/errors.def"
#undef ERROR
};

ErrorInfo info_of(Error error) {
  constexpr const char* kUnknown = "unrecognized error code";
  const auto* found = std::find_if(kErrors.begin(), kErrors.end(),
                                   [&](const ErrorInfo& info) { return info.code == static_cast<int>(error); });
  return found != kErrors.end() ? *found : ErrorInfo{0, kUnknown, nullptr, kUnknown};
}

}  // namespace

const char* runtime_error_name(Error error) { return info_of(error).runtime_name; }

const char* runtime_error_text(Error error) { return info_of(error).text; }

void get_driver_error_name(Error error, const char** name) {
  at(name) = info_of(error).driver_name;
  require(*name != nullptr);
}

void get_driver_error_text(Error error, const char** text) {
  get_driver_error_name(error, text);
  *text = info_of(error).text;
}

}  // namespace gpusim::runtime::cuda
