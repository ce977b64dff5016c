// Many lists in one allocation, for the tables that have a list for each block, value or node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gpusim::isa {

template <class Id, class T>
class FlatLists {
 public:
  FlatLists() = default;

  // `count` lists, each with the items that are paired with its id, in their order.
  FlatLists(std::size_t count, const std::vector<std::pair<Id, T>>& pairs) : items_(pairs.size()), ends_(count + 1) {
    for (const auto& pair : pairs) ++ends_[static_cast<std::size_t>(pair.first) + 1];
    std::uint32_t start = 0;
    for (std::uint32_t& end : ends_) start += std::exchange(end, start);
    for (const auto& [id, item] : pairs) items_[ends_[static_cast<std::size_t>(id) + 1]++] = item;
  }

  std::span<T> operator[](Id id) { return {items_.data() + start_of(id), items_.data() + end_of(id)}; }
  std::span<const T> operator[](Id id) const { return {items_.data() + start_of(id), items_.data() + end_of(id)}; }
  // The items of all lists, one list after another.
  std::span<const T> all() const { return items_; }
  // The place in all() of the list's first item, and that past its last.
  std::uint32_t start_of(Id id) const { return ends_[static_cast<std::size_t>(id)]; }
  std::uint32_t end_of(Id id) const { return ends_[static_cast<std::size_t>(id) + 1]; }
  std::size_t size() const { return ends_.size() - 1; }

  // Lists are built in the order of their ids: the items of one are added, and then it is closed.
  void reserve(std::size_t items) { items_.reserve(items); }
  [[gnu::always_inline]] void add(T item) { items_.emplace_back(std::move(item)); }
  void add(std::size_t count, const T& item) { items_.insert(items_.end(), count, item); }
  std::span<T> close_list() {
    ends_.push_back(static_cast<std::uint32_t>(items_.size()));
    return (*this)[static_cast<Id>(size() - 1)];
  }

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> ends_{0};
};

}  // namespace gpusim::isa
