#include "sim/api/runtime/hip/errors.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {
namespace {

struct ErrorInfo {
  int code = 0;
  const char *name = nullptr, *text = nullptr;
};

constexpr std::array kErrors{
#define ERROR(...) ErrorInfo{__VA_ARGS__},
#include "sim/api/runtime/hip/errors.def"
#undef ERROR
};

thread_local Error last_result = Error::Success;

// The last stands for those that are not listed.
const ErrorInfo& info_of(Error error) {
  return *std::find_if(kErrors.begin(), kErrors.end() - 1,
                       [&](const ErrorInfo& info) { return info.code == static_cast<int>(error); });
}

// The core has some codes that only CUDA has.
Error in_hips_terms(Error error) {
  switch (error) {
    case Error::InvalidChannelFormat:
    case Error::InvalidFilter:
    case Error::InvalidNormalization:
    case Error::LossyQuery:
    case Error::InvalidClusterSize: return Error::InvalidValue;
    case Error::MisalignedAddress: return Error::IllegalAddress;
    case Error::NotPermitted: return Error::IllegalState;
    default: return error;
  }
}

}  // namespace

Error note_result(Error error) { return last_result = in_hips_terms(error); }

Error take_error() { return major_version() >= 7 ? in_hips_terms(take_last_error()) : take_last_result(); }

Error peek_error() { return major_version() >= 7 ? in_hips_terms(peek_last_error()) : last_result; }

Error take_last_result() { return std::exchange(last_result, Error::Success); }

const char* error_name(Error error) { return info_of(error).name; }

const char* error_text(Error error) { return info_of(error).text; }

void get_error_name(Error error, const char** name) {
  require(info_of(error).code == static_cast<int>(error));
  at(name) = error_name(error);
}

void get_error_text(Error error, const char** text) {
  get_error_name(error, text);
  *text = error_text(error);
}

}  // namespace gpusim::runtime::hip
