// What the tests of the public interface share.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <gpusim/gpusim.hpp>
#include <iterator>

namespace gpusim {

inline Kernel workload(const std::string& file, const KernelOptions& options = {}) {
  return Kernel({GPUSIM_SOURCE_DIR "/workloads/" + file}, options);
}

inline Kernel gather() { return workload("gather.isa", {.defines = {{"THREADS", "1024"}, {"STEPS", "4"}}}); }

// A name in the working folder that no other test uses.
inline std::filesystem::path own_file(const std::string& extension) {
  return ::testing::UnitTest::GetInstance()->current_test_info()->name() + extension;
}

inline Kernel from_isa(const std::string& text) {
  const std::filesystem::path file = own_file(".isa");
  std::ofstream(file) << text;
  Kernel kernel({file});
  std::filesystem::remove(file);
  return kernel;
}

// The bytes of the .npy file that the run makes of a buffer.
inline std::string dump_of(const Kernel& kernel, const Gpu& gpu, RunOptions options, const std::string& buffer) {
  const std::filesystem::path file = options.dumps[buffer] = own_file(".npy");
  kernel.run(gpu, options);
  std::ifstream stream(file, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(stream), {});
  std::filesystem::remove(file);
  return bytes;
}

template <class Work>
std::string message_of(Error::Kind kind, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace gpusim
