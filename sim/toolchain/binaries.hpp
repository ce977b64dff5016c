// The device code within a cubin, a fatbin, an executable or a library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

// By its first bytes.
bool is_binary(const std::filesystem::path& file);

// Whether machine code for `built` runs on `gpu`: both are numbers such as 86.
constexpr bool runs_on(int built, int gpu) { return built / 10 == gpu / 10 && built <= gpu; }

// PTX that a binary keeps for the driver, with the flags that the driver would give ptxas.
struct EmbeddedPtx {
  std::string text;
  std::string options;
  std::uint32_t first_line = 1;  // in the listing
};

// The modules in the output of `cuobjdump -ptx`.
std::vector<EmbeddedPtx> split_ptx_listing(std::string_view listing);
bool is_ptx_listing(std::string_view text);
// Those of a saved listing that the driver would choose, each after blank lines that keep its line numbers.
std::vector<EmbeddedPtx> ptx_for_gpu(std::string_view listing, std::optional<int> gpu);

// One of each for every source file that went into it, as far as it has them.
struct DeviceCode {
  std::vector<std::string> cubins;
  std::vector<EmbeddedPtx> ptx;
};

// The code that the driver would choose for that GPU, or with none given the newest that gpusim runs. Throws
// InputError.
DeviceCode extract_device_code(const std::filesystem::path& file, std::optional<int> gpu);

}  // namespace gpusim::sim
