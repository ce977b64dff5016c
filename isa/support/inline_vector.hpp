// A vector of plain items that holds the first few in place. It takes 8 bytes beside them, where Boost's small_vector
// takes 24, and it moves as plain bytes. Instructions are mostly such lists, and their size sets the compiler's speed.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpusim::isa {

// Unlike those of a std::vector, its items do not stay where they are when it is moved.
template <class T, std::uint32_t InPlace>
class InlineVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  InlineVector() = default;
  explicit InlineVector(std::size_t count, const T& item = T()) { resize(count, item); }
  template <std::forward_iterator Iterator>
  InlineVector(Iterator first, Iterator last) {
    reserve(static_cast<std::size_t>(std::distance(first, last)));
    for (T* place = data(); first != last; ++first, ++size_) std::construct_at(place++, *first);
  }
  [[gnu::always_inline]] InlineVector(std::initializer_list<T> items) {
    if (items.size() > InPlace) grow(items.size());
    T* place = data();
    for (const T& item : items) std::construct_at(place++, item);
    size_ = static_cast<std::uint32_t>(items.size());
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  InlineVector(const std::vector<T>& items) : InlineVector(items.data(), items.data() + items.size()) {}
  template <std::uint32_t Other>
  // NOLINTNEXTLINE(google-explicit-constructor)
  InlineVector(const InlineVector<T, Other>& items) : InlineVector(items.begin(), items.end()) {}

  InlineVector(const InlineVector& other) : size_(other.size_), storage_(other.storage_) {
    if (other.is_allocated()) copy_from_heap(other.storage_.heap);
  }
  InlineVector(InlineVector&& other) noexcept { take(other); }
  InlineVector& operator=(const InlineVector& other) {
    if (this != &other) *this = InlineVector(other);
    return *this;
  }
  InlineVector& operator=(InlineVector&& other) noexcept {
    if (this == &other) return *this;
    release();
    take(other);
    return *this;
  }
  [[gnu::always_inline]] ~InlineVector() { release(); }

  [[gnu::always_inline]] T* data() {
    return InPlace == 0 || is_allocated() ? storage_.heap : reinterpret_cast<T*>(&storage_);
  }
  [[gnu::always_inline]] const T* data() const {
    return InPlace == 0 || is_allocated() ? storage_.heap : reinterpret_cast<const T*>(&storage_);
  }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  [[gnu::always_inline]] T* begin() { return data(); }
  [[gnu::always_inline]] const T* begin() const { return data(); }
  [[gnu::always_inline]] T* end() { return data() + size_; }
  [[gnu::always_inline]] const T* end() const { return data() + size_; }
  auto rbegin() { return std::reverse_iterator(end()); }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() { return std::reverse_iterator(begin()); }
  auto rend() const { return std::reverse_iterator(begin()); }

  [[gnu::always_inline]] T& operator[](std::size_t index) { return data()[index]; }
  [[gnu::always_inline]] const T& operator[](std::size_t index) const { return data()[index]; }
  T& at(std::size_t index) { return data()[checked(index)]; }
  const T& at(std::size_t index) const { return data()[checked(index)]; }
  T& front() { return *begin(); }
  const T& front() const { return *begin(); }
  T& back() { return end()[-1]; }
  const T& back() const { return end()[-1]; }

  bool operator==(const InlineVector& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  [[gnu::always_inline]] void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }
  void resize(std::size_t count, T item = T()) {
    reserve(count);
    if (count > size_) std::uninitialized_fill(end(), begin() + count, item);
    size_ = static_cast<std::uint32_t>(count);
  }
  // Takes in the items that were written to reserved room.
  [[gnu::always_inline]] void extend_to(const T* last) { size_ = static_cast<std::uint32_t>(last - data()); }
  void clear() { size_ = 0; }
  template <std::forward_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    *this = InlineVector(first, last);
  }

  [[gnu::always_inline]] T& emplace_back(T item = T()) {
    if (size_ == capacity_) grow(size_ + 1);
    return *std::construct_at(data() + size_++, item);
  }
  [[gnu::always_inline]] void push_back(T item) { emplace_back(item); }
  void pop_back() { --size_; }

  T* insert(const T* place, T item) { return insert(place, &item, &item + 1); }
  T* insert(const T* place, std::initializer_list<T> items) { return insert(place, items.begin(), items.end()); }
  // The items must not be its own.
  template <std::forward_iterator Iterator>
  T* insert(const T* place, Iterator first, Iterator last) {
    const std::ptrdiff_t before = place - begin();
    const std::size_t old_size = size_;
    for (; first != last; ++first) push_back(*first);
    std::rotate(begin() + before, begin() + old_size, end());
    return begin() + before;
  }
  T* erase(const T* place) { return erase(place, place + 1); }
  T* erase(const T* first, const T* last) {
    T* const gap = begin() + (first - begin());
    if (first != last) std::copy(gap + (last - first), end(), gap);
    size_ -= static_cast<std::uint32_t>(last - first);
    return gap;
  }

 private:
  union Storage {
    alignas(T) std::array<std::byte, std::max(InPlace * sizeof(T), sizeof(void*))> in_place{};  // NOLINT(bugprone-*)
    T* heap;  // null while there is no room at all
  };

  [[gnu::always_inline]] bool is_allocated() const { return capacity_ > InPlace; }

  std::size_t checked(std::size_t index) const {
    if (index >= size_) throw std::out_of_range("InlineVector::at");
    return index;
  }

  [[gnu::always_inline]] void take(InlineVector& other) {
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, InPlace);
    storage_ = other.storage_;
    if (InPlace == 0) other.storage_.heap = nullptr;
  }

  [[gnu::always_inline]] void release() {
    if (is_allocated()) std::allocator<T>().deallocate(storage_.heap, capacity_);
  }

  // These two are out of line, so that their callers are small enough to inline.
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t capacity = std::max(count, std::size_t{2} * capacity_);
    T* const items = std::allocator<T>().allocate(capacity);
    std::uninitialized_copy_n(data(), size_, items);
    release();
    storage_.heap = items;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }
  [[gnu::noinline]] void copy_from_heap(const T* items) {
    const std::uint32_t count = std::exchange(size_, 0);
    storage_.heap = nullptr;
    reserve(count);
    std::uninitialized_copy_n(items, count, data());
    size_ = count;
  }

  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = InPlace;
  Storage storage_;
};

template <class T, std::uint32_t InPlace, class Predicate>
void erase_if(InlineVector<T, InPlace>& items, const Predicate& goes) {
  items.erase(std::remove_if(items.begin(), items.end(), goes), items.end());
}

}  // namespace gpusim::isa
