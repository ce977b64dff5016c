// Compiles a kernel and runs it with no timing, for tests of what it computes.
#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/compile.hpp"
#include "sim/exec/execution.hpp"
#include "sim/input/input.hpp"
#include "sim/input/staging.hpp"
#include "sim/run/build.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim::testing {

inline std::filesystem::path data_file(const std::string& name) {
  return std::filesystem::path(GPUSIM_SOURCE_DIR) / "tests" / "data" / name;
}

struct RunOptions {
  std::string arch = "h100";
  std::optional<std::uint32_t> max_regs = 64;
  HostSimd simd = best_host_simd();
  Compiler compiler = Compiler::BuiltIn;
  std::vector<std::string> settings;
};

class KernelRun {
 public:
  explicit KernelRun(const Input& input, const RunOptions& options = {});

  const isa::Compiled& compiled() const { return compiled_; }
  const std::string& printed() const { return printed_; }
  std::span<const std::uint8_t> bytes(const std::string& name) const {
    const Buffer& buffer = buffer_named(staged_.context, name);
    return staged_.context.bytes_to_read(buffer.address(), buffer.bytes());
  }
  const Buffer& buffer(const std::string& name) const { return buffer_named(staged_.context, name); }

  template <class T>
  std::vector<T> values(const std::string& name) const {
    const std::span<const std::uint8_t> raw = bytes(name);
    std::vector<T> all(raw.size() / sizeof(T));
    std::memcpy(all.data(), raw.data(), raw.size());
    return all;
  }

 private:
  isa::Compiled compiled_;
  std::string printed_;
  StagedBuffers staged_;
};

// A one-dimensional launch, with arguments as --arg takes them.
Input with_launch(isa::Program program, const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                  const std::vector<std::string>& arguments);

// The same for PTX that ptxas may compile.
Input ptx_with_launch(const std::string& ptx, const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                      const std::vector<std::string>& arguments);

// Whether the vendor's tools are installed. Where GPUSIM_TEST_CUDA is set, it is a failure if they are not.
bool has_cuda_tools();

std::uint32_t crc32(std::span<const std::uint8_t> bytes);

// Files that last as long as it does.
class Files {
 public:
  std::filesystem::path write(const std::string& name, std::string_view content) const;
  const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

// The message of the error that `action` throws.
template <class Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace gpusim::sim::testing
