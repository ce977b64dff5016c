// Many lists in one allocation, for the tables that have a list for each block, value or node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "isa/support/inline_vector.hpp"

namespace gpusim::isa {

template <class Id, class T>
class FlatLists {
 public:
  FlatLists() = default;

  // `count` lists, each with the items that are paired with its id, in their order.
  FlatLists(std::size_t count, const std::vector<std::pair<Id, T>>& pairs) : ends_(count + 1) {
    for (const auto& pair : pairs) ++ends_[static_cast<std::size_t>(pair.first) + 1];
    items_.reserve(pairs.size());
    items_.extend_to(items_.data() + pairs.size());
    std::uint32_t start = 0;
    for (std::uint32_t& end : ends_) start += std::exchange(end, start);
    for (const auto& [id, item] : pairs) items_[ends_[static_cast<std::size_t>(id) + 1]++] = item;
  }

  std::span<T> operator[](Id id) { return {items_.data() + start_of(id), end_of(id) - start_of(id)}; }
  std::span<const T> operator[](Id id) const { return {items_.data() + start_of(id), end_of(id) - start_of(id)}; }
  // The items of all lists, one list after another.
  std::span<const T> all() const { return items_; }
  // The place in all() of the list's first item, and that past its last.
  std::uint32_t start_of(Id id) const { return ends_[static_cast<std::size_t>(id)]; }
  std::uint32_t end_of(Id id) const { return ends_[static_cast<std::size_t>(id) + 1]; }
  std::size_t size() const { return ends_.size() - 1; }

  // Lists are built in the order of their ids: the items of one are added, and then it is closed.
  void reserve(std::size_t items) { items_.reserve(items); }
  [[gnu::always_inline]] void add(T item) { items_.push_back(item); }
  void add(std::size_t count, const T& item) { items_.resize(items_.size() + count, item); }
  // For inner loops: gives a place for that many items, and then adds those that were written there.
  [[gnu::always_inline]] T* room_for(std::size_t count) {
    items_.reserve(items_.size() + count);
    return items_.end();
  }
  [[gnu::always_inline]] void add_up_to(const T* end) { items_.extend_to(end); }
  std::span<T> close_list() {
    ends_.push_back(static_cast<std::uint32_t>(items_.size()));
    return (*this)[static_cast<Id>(size() - 1)];
  }

 private:
  InlineVector<T, 0> items_;
  std::vector<std::uint32_t> ends_{0};
};

}  // namespace gpusim::isa
