// Writes a struct of device properties field by field, each at its natural alignment.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>

namespace gpusim::runtime {

template <class Attribute, int (*kValueOf)(int)>
class FieldWriter {
 public:
  explicit FieldWriter(std::byte* first) : first_(first) {}

  template <class T>
  void put(const T& value) {
    zeros((alignof(T) - offset_ % alignof(T)) % alignof(T), 1);
    std::memcpy(first_ + offset_, &value, sizeof value);
    offset_ += sizeof value;
  }

  void ints(std::initializer_list<Attribute> attributes) {
    for (const Attribute attribute : attributes) put(kValueOf(attribute));
  }

  void size(Attribute attribute) { put<std::size_t>(kValueOf(attribute)); }

  void zeros(std::size_t count, std::size_t bytes_each = sizeof(int)) {
    std::memset(first_ + offset_, 0, count * bytes_each);
    offset_ += count * bytes_each;
  }

 private:
  std::byte* first_;
  std::size_t offset_ = 0;
};

}  // namespace gpusim::runtime
