// Each block's instructions are allocated apart. Once a function outgrows the cache, a plain walk would wait at the
// start of every block.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// For a range-based for: the ids of all blocks, as blocks.ids() gives them, with the next few on their way to the
// cache.
class Prefetched {
 public:
  struct Iterator {
    const BlockMap<Block>* blocks;
    IdRange<BlockId>::Iterator at;

    BlockId operator*() const { return *at; }
    void operator++() {
      ++at;
      if (blocks->size() > kCachedBlocks) fetch_ahead();
    }
    bool operator==(const Iterator& other) const { return at == other.at; }
    void fetch_ahead() const;
  };

  explicit Prefetched(const BlockMap<Block>& blocks) : Prefetched(blocks, blocks.ids()) {}

  Iterator begin() const { return {&blocks_, ids_.begin()}; }
  Iterator end() const { return {&blocks_, ids_.end()}; }
  Prefetched reversed() const { return {blocks_, ids_.reversed()}; }

 private:
  // A function with no more blocks than this gains nothing.
  static constexpr std::size_t kCachedBlocks = 1024;

  Prefetched(const BlockMap<Block>& blocks, IdRange<BlockId> ids) : blocks_(blocks), ids_(ids) {}

  const BlockMap<Block>& blocks_;
  IdRange<BlockId> ids_;
};

}  // namespace gpusim::isa
