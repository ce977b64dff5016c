#include "sim/api/runtime/cuda/registration.hpp"

#include <cstring>
#include <utility>

namespace gpusim::runtime::cuda {
namespace {

// From the toolkit's fatbinary_section.h.
constexpr std::uint32_t kWrapperMagic = 0x466243B1, kLinkedVersion = 2;
constexpr std::uint32_t kFatbinMagic = 0xBA55ED50;

struct FatbinHeader {
  std::uint32_t magic = 0;
  std::uint16_t version = 0, header_bytes = 0;
  std::uint64_t body_bytes = 0;
};

void check_magic(bool is_right, const void* where) {
  if (!is_right) end_program(path_of_object(where) + " registers GPU code that is not a fatbin");
}

Bytes fatbin_at(const std::byte* first) {
  FatbinHeader header;
  std::memcpy(&header, first, sizeof header);
  check_magic(header.magic == kFatbinMagic, first);
  return {first, header.header_bytes + header.body_bytes};
}

}  // namespace

Module* register_fatbin(const FatbinWrapper& wrapper) {
  check_magic(wrapper.magic == kWrapperMagic, &wrapper);
  std::vector<Bytes> images{fatbin_at(wrapper.fatbin)};
  if (wrapper.version == kLinkedVersion && wrapper.linked != nullptr) {
    for (const auto* linked = wrapper.linked; *linked != nullptr; ++linked) images.push_back(fatbin_at(*linked));
  }
  return register_module(std::move(images));
}

}  // namespace gpusim::runtime::cuda
