// Numbers of any width, packed without gaps, the lowest bit first.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

namespace gpusim::sim {

static_assert(std::endian::native == std::endian::little);

// With the bits before it in its first byte, a field fits one 64-bit word.
inline constexpr int kWidestField = 56;
// A reader loads whole words, so this many readable bytes must follow a stream.
inline constexpr std::size_t kStreamPadding = sizeof(std::uint64_t);

class BitWriter {
 public:
  // Puts `field_of(item)` for each. A field must fit the width, which is from 0 to kWidestField.
  template <class Items, class Field>
  void put_each(const Items& items, int width, const Field& field_of) {
    if (room_.size() < whole_bytes_ + items.size() * sizeof pending_) grow(items.size());
    // These are locals, since a store of bytes may alias any member.
    std::uint8_t* const first = room_.data();
    std::size_t whole_bytes = whole_bytes_;
    std::uint64_t pending = pending_;
    unsigned bits = pending_bits_;
    for (const auto& item : items) {
      pending |= std::uint64_t{field_of(item)} << bits;
      std::memcpy(first + whole_bytes, &pending, sizeof pending);
      bits += width;
      whole_bytes += bits / 8;
      pending >>= bits / 8 * 8;
      bits %= 8;
    }
    whole_bytes_ = whole_bytes;
    pending_ = pending;
    pending_bits_ = bits;
  }
  void put(std::uint64_t value, int width) { put_each(std::array{value}, width, std::identity()); }
  // Elias's gamma code of one more than the number: 0 takes one bit, 1 and 2 three, and 3 to 6 five.
  void put_small(std::uint64_t number) {
    const int width = static_cast<int>(std::bit_width(number + 1)) - 1;
    const std::uint64_t top = std::uint64_t{1} << width, rest = number + 1 - top;
    if (2 * width < kWidestField) return put(rest << (width + 1) | top, 2 * width + 1);
    put(top, width + 1);
    put(rest, width);
  }

  // The last is filled up with zeros.
  std::span<const std::uint8_t> bytes() const { return {room_.data(), whole_bytes_ + (pending_bits_ > 0 ? 1 : 0)}; }
  void clear() {
    whole_bytes_ = 0;
    pending_ = 0;
    pending_bits_ = 0;
  }

 private:
  [[gnu::noinline]] void grow(std::size_t fields) { room_.resize(2 * room_.size() + fields * sizeof pending_); }

  std::vector<std::uint8_t> room_;
  std::size_t whole_bytes_ = 0;
  std::uint64_t pending_ = 0;  // the bits of the byte that is not whole yet
  unsigned pending_bits_ = 0;
};

class BitReader {
 public:
  explicit BitReader(const std::uint8_t* bytes) : byte_(bytes) {}

  std::uint64_t take(int width) {
    const std::uint64_t value = peek() & ((std::uint64_t{1} << width) - 1);
    skip(width);
    return value;
  }
  std::uint64_t take_small() {
    const int width = std::countr_zero(peek());
    skip(width + 1);
    return (std::uint64_t{1} << width) + take(width) - 1;
  }

  // The first byte of which no bit has been taken.
  const std::uint8_t* next_byte() const { return byte_ + (bit_ > 0 ? 1 : 0); }

 private:
  std::uint64_t peek() const {
    std::uint64_t word;
    std::memcpy(&word, byte_, sizeof word);
    return word >> bit_;
  }
  void skip(int width) {
    byte_ += (bit_ + width) / 8;
    bit_ = (bit_ + width) % 8;
  }

  const std::uint8_t* byte_;
  unsigned bit_ = 0;
};

}  // namespace gpusim::sim
