// A capture's buffers, variables, textures and heap, as entries of its launch file and the arrays that those name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/driver/capture_reach.hpp"
#include "sim/input/kernel_description.hpp"

namespace gpusim::sim {

// Within the capture's folder.
inline constexpr const char* kCaptureData = "launch_data";

// The record and the description must outlive it. Everything throws InputError.
class CapturedMemory {
 public:
  CapturedMemory(const LaunchRecord& record, const KernelDescription& description, std::filesystem::path folder);

  // The allocation that an argument with this address can name; null if there is none.
  const Buffer* allocation_at(std::uint64_t address) const;
  // The keys of an argument that points into such an allocation. The first of them saves it.
  std::string pointer_keys(const std::string& name, std::uint64_t address, isa::Type element);

  const Reach& reach() const { return reach_; }

  std::string variable_lines();
  // Comes last, for whatever no argument or variable has saved.
  std::string other_lines();

 private:
  struct Owner {
    std::string name;
    isa::Type type = isa::Type::U8;
  };
  using Chunks = std::vector<std::span<const std::uint8_t>>;

  std::string write_array(const std::string& name, isa::Type type, const Chunks& chunks);
  std::string contents_keys(const std::string& name, isa::Type type, std::span<const std::uint8_t> bytes);
  std::string buffer_keys(const std::string& name, isa::Type type, const Buffer& buffer);
  std::string pieces_keys(const std::string& name, const Heap::Blocks& pieces);
  std::string heap_line();
  std::string texture_lines();

  const LaunchRecord& record_;
  const KernelDescription& description_;
  std::filesystem::path folder_;
  Reach reach_;
  std::map<std::uint64_t, Owner> owners_;  // of the buffers that are saved already, by address
  std::set<std::string> names_, files_;
};

}  // namespace gpusim::sim
