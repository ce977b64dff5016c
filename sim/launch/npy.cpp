#include "sim/launch/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kHeaderAlignment = 64;
constexpr std::uint64_t kMaxFileBytes = std::uint64_t{16} << 30;

[[noreturn]] void refuse(std::string_view name, std::string_view why) {
  throw InputError(fmt::format("{}: {}", name, why));
}

// What follows 'key': in the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key, std::string_view name) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos) refuse(name, fmt::format("the .npy header has no '{}'", key));
  return header.substr(start);
}

Type element_type(std::string_view descriptor, std::string_view name) {
  const bool well_formed = descriptor.size() == 3 && descriptor[2] >= '1' && descriptor[2] <= '8';
  const auto type =
      well_formed
          ? isa::find_type(fmt::format("{}{}", descriptor[1] == 'b' ? 'u' : descriptor[1], (descriptor[2] - '0') * 8))
          : std::nullopt;
  if (!type) refuse(name, fmt::format("holds '{}'; expected integers, float16, float32 or float64", descriptor));
  return *type;
}

struct Shape {
  WideInt count = 1;
  int long_axes = 0;
};

Shape read_shape(std::string_view text, std::string_view name) {
  Shape shape;
  text = text.substr(0, text.find(')'));
  for (std::size_t at = 0; (at = text.find_first_not_of("(, L", at)) != std::string_view::npos;) {
    std::uint64_t length = 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), length);
    if (error != std::errc() || (shape.count *= length) > kMaxFileBytes)
      refuse(name, "the .npy header has a bad shape");
    shape.long_axes += length > 1 ? 1 : 0;
    at = end - text.data();
  }
  return shape;
}

}  // namespace

NpyArray parse_npy(std::string_view content, std::string_view name) {
  if (!content.starts_with(kMagic) || content.size() < 12) refuse(name, "not a .npy file; write one with numpy.save");
  const std::size_t length_bytes = content[kMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  content.copy(reinterpret_cast<char*>(&length), length_bytes, 8);
  content.remove_prefix(8 + length_bytes);
  if (length > content.size()) refuse(name, "the file ends inside its header");
  const std::string_view header = content.substr(0, length);
  content.remove_prefix(length);

  std::string_view descriptor = value_of(header, "descr", name).substr(1);
  descriptor = descriptor.substr(0, descriptor.find_first_of("'\""));
  NpyArray array{element_type(descriptor, name), {}};
  const Shape shape = read_shape(value_of(header, "shape", name), name);
  if (shape.long_axes > 1 && value_of(header, "fortran_order", name).starts_with("True")) {
    refuse(name, "the array is in Fortran order; save numpy.ascontiguousarray of it");
  }
  const int size = bytes_of(array.type);
  if (shape.count * size != content.size()) {
    refuse(name,
           fmt::format("the header promises {} bytes of data, and there are {}", shape.count * size, content.size()));
  }
  array.bytes = content;
  if (descriptor[0] == '>') {
    for (auto at = array.bytes.begin(); at != array.bytes.end(); at += size) std::reverse(at, at + size);
  }
  return array;
}

NpyArray read_npy(const std::filesystem::path& file) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(file, error);
  if (error) refuse(file.string(), error.message());
  if (size > kMaxFileBytes) refuse(file.string(), fmt::format("larger than the limit of {} GiB", kMaxFileBytes >> 30));
  std::string content(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
    refuse(file.string(), "cannot be read");
  }
  return parse_npy(content, file.string());
}

std::string format_npy(Type type, std::span<const std::uint8_t> bytes) {
  const char kind = type == Type::BF16 ? 'u' : isa::is_float(type) ? 'f' : is_signed(type) ? 'i' : 'u';
  const int size = bytes_of(type);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                   size == 1 ? '|' : '<', kind, size, bytes.size() / size);
  const std::size_t before = kMagic.size() + 4;
  header.append(kHeaderAlignment - 1 - (before + header.size()) % kHeaderAlignment, ' ') += '\n';
  std::string content(kMagic);
  content += {'\1', '\0', static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return (content + header).append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

}  // namespace gpusim::sim
