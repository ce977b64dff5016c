#include "sim/input/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "sim/input/npy_header.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kHeaderAlignment = 64;

[[noreturn]] void refuse(std::string_view name, std::string_view why) {
  throw InputError(fmt::format("{}: {}", name, why));
}

Type element_type(std::string_view descriptor, std::string_view name) {
  const auto is_among = [&](std::size_t at, std::string_view letters) {
    return letters.find(descriptor[at]) != std::string_view::npos;
  };
  const bool well_formed = descriptor.size() == 3 && is_among(0, "<>|=") && is_among(1, "biuf") && is_among(2, "1248");
  const auto type =
      well_formed
          ? isa::find_type(fmt::format("{}{}", descriptor[1] == 'b' ? 'u' : descriptor[1], (descriptor[2] - '0') * 8))
          : std::nullopt;
  if (!type) refuse(name, fmt::format("holds '{}'; expected integers, float16, float32 or float64", descriptor));
  return *type;
}

// Leaves the data in `content`.
std::string_view take_header(std::string_view& content, std::string_view name) {
  if (content.starts_with("PK")) refuse(name, "this is a .npz archive, so its name must end in .npz");
  if (!content.starts_with(kMagic) || content.size() < 12) refuse(name, "not a .npy file; write one with numpy.save");
  const int version = static_cast<std::uint8_t>(content[kMagic.size()]);
  if (version < 1 || version > 3) refuse(name, fmt::format("this is .npy format {}; expected 1, 2 or 3", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  content.copy(reinterpret_cast<char*>(&length), length_bytes, 8);
  content.remove_prefix(8 + length_bytes);
  if (length > content.size()) refuse(name, "the file ends inside its header");
  const std::string_view header = content.substr(0, length);
  content.remove_prefix(length);
  return header;
}

// The data stays where it was read, so that a large array is not held twice.
NpyArray take_array(std::string content, std::string_view name) {
  std::string_view data = content;
  const NpyHeader header = parse_npy_header(take_header(data, name), name);
  const Type type = element_type(header.descriptor, name);
  if (header.fortran_order && std::ranges::count_if(header.shape, [](std::uint64_t n) { return n > 1; }) > 1) {
    refuse(name, "the array is in Fortran order; save numpy.ascontiguousarray of it");
  }
  const int size = bytes_of(type);
  WideInt promised = size;
  for (const std::uint64_t length : header.shape) {
    promised *= length;
    if (promised > kMaxArrayBytes)
      refuse(name, fmt::format("its shape is over the limit of {} GiB", kMaxArrayBytes >> 30));
  }
  if (promised != data.size()) {
    refuse(name, fmt::format("the header promises {} bytes of data, and there are {}", promised, data.size()));
  }
  content.erase(0, content.size() - data.size());
  if (header.descriptor[0] == '>') {
    for (auto at = content.begin(); at != content.end(); at += size) std::reverse(at, at + size);
  }
  return {type, std::move(content)};
}

}  // namespace

NpyArray parse_npy(std::string_view content, std::string_view name) { return take_array(std::string(content), name); }

NpyArray read_npy(const std::filesystem::path& file) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(file, error);
  if (error) refuse(file.string(), error.message() + suggest_file(file));
  if (size > kMaxArrayBytes)
    refuse(file.string(), fmt::format("larger than the limit of {} GiB", kMaxArrayBytes >> 30));
  std::string content(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
    refuse(file.string(), "cannot be read");
  }
  return take_array(std::move(content), file.string());
}

std::string format_npy_header(Type type, std::uint64_t bytes) {
  const char kind = is_unknown_to_numpy(type) ? 'u' : isa::is_float(type) ? 'f' : is_signed(type) ? 'i' : 'u';
  const int size = bytes_of(type);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                   size == 1 ? '|' : '<', kind, size, bytes / size);
  const std::size_t before = kMagic.size() + 4;
  header.append(kHeaderAlignment - 1 - (before + header.size()) % kHeaderAlignment, ' ') += '\n';
  std::string content(kMagic);
  content += {'\1', '\0', static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return content + header;
}

std::string format_npy(Type type, std::span<const std::uint8_t> bytes) {
  return format_npy_header(type, bytes.size()).append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

}  // namespace gpusim::sim
