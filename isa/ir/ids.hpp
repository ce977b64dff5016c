// Typed indices of a function's blocks and values, ranges of them, and tables indexed by them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace gpusim::isa {

// A virtual register: an index into Function::values.
enum class ValueId : std::uint32_t {};
inline constexpr ValueId kNoValue{~std::uint32_t{0}};
constexpr std::uint32_t index_of(ValueId value) { return static_cast<std::uint32_t>(value); }

// A basic block: an index into Function::blocks. Comparing two tells which comes first in the function.
enum class BlockId : std::uint32_t {};
inline constexpr BlockId kEntryBlock{0};
inline constexpr BlockId kNoBlock{~std::uint32_t{0}};
constexpr std::uint32_t index_of(BlockId block) { return static_cast<std::uint32_t>(block); }

// Neighbours in the function's order, which need not be joined by an edge.
constexpr BlockId next_block(BlockId block) { return BlockId{index_of(block) + 1}; }
constexpr BlockId previous_block(BlockId block) { return BlockId{index_of(block) - 1}; }

// Consecutive ids, for a range-based for.
template <class Id>
class IdRange {
 public:
  struct Iterator {
    std::int64_t index;
    std::int64_t step;

    Id operator*() const { return static_cast<Id>(index); }
    void operator++() { index += step; }
    bool operator==(const Iterator& other) const { return index == other.index; }
  };

  // From `first` up to, but without, `past`.
  IdRange(Id first, Id past) : IdRange(index_of(first), index_of(past), 1) {}

  Iterator begin() const { return {first_, step_}; }
  Iterator end() const { return {past_, step_}; }
  IdRange reversed() const { return {past_ - step_, first_ - step_, -step_}; }

 private:
  IdRange(std::int64_t first, std::int64_t past, std::int64_t step) : first_(first), past_(past), step_(step) {}

  std::int64_t first_;
  std::int64_t past_;
  std::int64_t step_;
};

// A vector that only one type of id can index.
template <class Id, class T>
class IdMap {
 public:
  IdMap() = default;
  IdMap(std::initializer_list<T> rows) : rows_(rows) {}
  IdMap(std::vector<T> rows) : rows_(std::move(rows)) {}  // NOLINT(google-explicit-constructor)
  explicit IdMap(std::size_t count) : rows_(count) {}
  IdMap(std::size_t count, const T& initial) : rows_(count, initial) {}

  decltype(auto) operator[](Id id) { return rows_[index_of(id)]; }
  decltype(auto) operator[](Id id) const { return rows_[index_of(id)]; }
  bool operator==(const IdMap& other) const { return rows_ == other.rows_; }

  // The ids that it has now; a loop over them does not reach rows that the loop adds.
  IdRange<Id> ids() const { return {Id{0}, end_id()}; }
  // The id that the next row will get.
  Id end_id() const { return static_cast<Id>(rows_.size()); }
  void push_back(T row) { rows_.push_back(std::move(row)); }

  std::size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  auto begin() { return rows_.begin(); }
  auto begin() const { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto end() const { return rows_.end(); }
  decltype(auto) front() { return rows_.front(); }
  decltype(auto) front() const { return rows_.front(); }
  decltype(auto) back() { return rows_.back(); }
  decltype(auto) back() const { return rows_.back(); }

 private:
  std::vector<T> rows_;
};

template <class T>
using BlockMap = IdMap<BlockId, T>;

}  // namespace gpusim::isa
