// Numbers of any width, packed without gaps, the lowest bit first.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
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
  // `value` must fit the width, which is from 0 to kWidestField.
  void put(std::uint64_t value, int width) {
    if (room_.size() < whole_bytes_ + sizeof pending_) grow();
    const std::uint64_t word = pending_ | value << pending_bits_;
    const unsigned bits = pending_bits_ + width;
    std::uint8_t* const to = &room_[whole_bytes_];
    whole_bytes_ += bits / 8;
    pending_ = word >> (bits / 8 * 8);
    pending_bits_ = bits % 8;
    std::memcpy(to, &word, sizeof word);
  }
  // Elias's gamma code of one more than the number: 0 takes one bit, 1 and 2 three, and 3 to 6 five.
  void put_small(std::uint64_t number) {
    const int width = static_cast<int>(std::bit_width(number + 1)) - 1;
    put(std::uint64_t{1} << width, width + 1);
    put(number + 1 - (std::uint64_t{1} << width), width);
  }

  // The last is filled up with zeros.
  std::span<const std::uint8_t> bytes() const { return {room_.data(), whole_bytes_ + (pending_bits_ > 0 ? 1 : 0)}; }
  void clear() {
    whole_bytes_ = 0;
    pending_ = 0;
    pending_bits_ = 0;
  }

 private:
  [[gnu::noinline]] void grow() { room_.resize(2 * room_.size() + sizeof pending_); }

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
