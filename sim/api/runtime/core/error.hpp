// The error codes that CUDA and HIP share.
#pragma once

namespace gpusim::runtime {

enum class Error : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidConfiguration = 9,
  InvalidPitch = 12,
  InvalidSymbol = 13,
  InvalidChannelFormat = 20,
  InvalidDirection = 21,
  InvalidFilter = 26,
  InvalidNormalization = 27,
  DeviceUnavailable = 46,
  MissingConfiguration = 52,
  InvalidDeviceFunction = 98,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidContext = 201,
  NoKernelImage = 209,
  UnsupportedLimit = 215,
  PeerAccessUnsupported = 217,
  InvalidHandle = 400,
  IllegalState = 401,
  LossyQuery = 402,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  OutOfResources = 701,
  LaunchTimeout = 702,
  PeerAccessNotEnabled = 705,
  Assertion = 710,
  AlreadyRegistered = 712,
  NotRegistered = 713,
  MisalignedAddress = 716,
  LaunchFailure = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  NotSupported = 801,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureMerge = 902,
  CaptureUnmatched = 903,
  CaptureUnjoined = 904,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CapturedEvent = 907,
  CaptureWrongThread = 908,
  GraphUpdateFailure = 910,
  InvalidClusterSize = 912
};

// Ends a call of the API, which returns the error.
struct Failure {
  Error error{};
};

[[noreturn]] inline void fail(Error error) { throw Failure{error}; }

inline void require(bool condition, Error otherwise = Error::InvalidValue) {
  if (!condition) fail(otherwise);
}

// What a pointer argument points to, if it may not be null.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <class T, class Value>
void set_if_wanted(T* result, const Value& value) {
  if (result != nullptr) *result = value;
}

}  // namespace gpusim::runtime
