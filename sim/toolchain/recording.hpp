// A build as text: nvdisasm's output, after comments that say how the cubin was made. It is the form of a .sass file,
// and of an entry in the cache.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

// What the comments say. nvdisasm's own output has none of it, but may name the compiler in a note.
struct Provenance {
  std::string version;
  std::vector<std::string> flags;
  std::string kernel;
  std::string ptx_digest;
  std::string directives;  // that took the place of the kernel's own bounds
  // Of the kernel's own function, as `ptxas -v` reports them.
  std::optional<std::uint32_t> spill_store_bytes;
  std::optional<std::uint32_t> spill_load_bytes;
  std::vector<std::string> remarks;  // of ptxas, on what it did otherwise than the code asks
};

// Leaves out the sections for debuggers, and the padding of lines.
std::string make_recording(const Provenance& provenance, std::string_view disassembly);
Provenance provenance_of(std::string_view recording);

}  // namespace gpusim::sim
