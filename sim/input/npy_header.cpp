#include "sim/input/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "isa/support/error.hpp"

namespace gpusim::sim {
namespace {

class HeaderReader {
 public:
  HeaderReader(std::string_view text, std::string_view name) : rest_(text), length_(text.size()), name_(name) {}

  NpyHeader read() {
    NpyHeader header;
    std::set<std::string> missing{"descr", "fortran_order", "shape"};
    expect("{");
    read_items("}", [&] {
      const std::string key = quoted();
      if (missing.erase(key) == 0) unexpected("each of 'descr', 'fortran_order' and 'shape' once");
      expect(":");
      if (key == "descr") header.descriptor = descriptor();
      if (key == "fortran_order") header.fortran_order = truth();
      if (key == "shape") header.shape = shape();
    });
    if (!missing.empty()) unexpected(fmt::format("the key '{}'", *missing.begin()));
    return header;
  }

 private:
  [[noreturn]] void unexpected(std::string_view wanted) const {
    throw InputError(fmt::format("{}: expected {} at byte {} of the .npy header; write the file again with numpy.save",
                                 name_, wanted, length_ - rest_.size()));
  }

  bool accept(std::string_view text) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(fmt::format("'{}'", text));
  }

  template <class ReadItem>
  void read_items(std::string_view close, const ReadItem& read_item) {
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string quoted() {
    const std::size_t end = accept("'") ? rest_.find('\'') : accept("\"") ? rest_.find('"') : std::string_view::npos;
    if (end == std::string_view::npos) unexpected("a name in quotes");
    std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::string descriptor() {
    if (accept("[")) throw InputError(fmt::format("{}: holds records; save array.view(numpy.uint8)", name_));
    return quoted();
  }

  bool truth() {
    if (accept("True")) return true;
    if (!accept("False")) unexpected("True or False");
    return false;
  }

  std::vector<std::uint64_t> shape() {
    std::vector<std::uint64_t> lengths;
    expect("(");
    read_items(")", [&] {
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), lengths.emplace_back());
      if (error != std::errc()) unexpected("the length of an axis");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // as Python 2 wrote it
    });
    return lengths;
  }

  std::string_view rest_;
  std::size_t length_;
  std::string_view name_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text, std::string_view name) { return HeaderReader(text, name).read(); }

}  // namespace gpusim::sim
