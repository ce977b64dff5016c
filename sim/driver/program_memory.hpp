// The GPU's memory as a program uses it: allocations, copies and textures.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "sim/device/context.hpp"
#include "sim/driver/descriptor.hpp"
#include "sim/driver/protocol.hpp"
#include "sim/driver/recent_lines.hpp"

namespace gpusim::sim {

// Mistakes throw Refusal.
class ProgramMemory {
 public:
  explicit ProgramMemory(const Arch& arch);

  Context& context() { return context_; }
  RecentLines& recent_lines() { return recent_lines_; }
  int shared_file() const { return shared_file_.number(); }

  std::uint64_t allocate(const protocol::Allocate& request);
  void free(std::uint64_t address);
  void share_variable(std::uint64_t address);
  protocol::MemoryInfo query(std::uint64_t address) const;
  // Leaves only the modules' variables.
  void reset();

  void write(const protocol::Write& request, std::string_view packed);
  std::string read(const protocol::Read& request);
  void copy(const protocol::Copy& request);
  void fill(const protocol::Fill& request);

  void set_heap(std::uint64_t bytes);
  std::uint64_t add_texture(const protocol::AddTexture& request);

 private:
  void require_rows(protocol::Rows rows, protocol::Extent extent) const;
  // Calls `action(row, bytes)` with each row to write.
  template <class Action>
  void write_rows(protocol::Rows rows, protocol::Extent extent, const Action& action);
  void share(Buffer& buffer, bool keeps_contents);

  std::uint64_t capacity_;
  std::uint64_t used_ = 0;
  std::map<std::uint64_t, std::uint64_t> charged_;  // what each allocation adds to `used_`, by its address
  std::uint32_t last_texture_ = 0;
  Descriptor shared_file_;
  std::uint64_t shared_file_bytes_ = 0;
  Context context_;
  RecentLines recent_lines_;
};

// Makes a snapshot fit to keep while the program goes on.
void detach_from_host(const Context& live, Context& snapshot);

}  // namespace gpusim::sim
