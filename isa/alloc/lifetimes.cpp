#include "isa/alloc/lifetimes.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

Lifetime::const_iterator first_ending_after(const Lifetime& lifetime, Point point) {
  return std::ranges::upper_bound(lifetime, point, {}, &Span::to);
}

// Spans arrive from the last to the first.
void prepend(Lifetime& reversed, Span span) {
  if (!reversed.empty() && reversed.back().from == span.to) {
    reversed.back().from = span.from;
  } else {
    reversed.push_back(span);
  }
}

std::uint64_t bits_in_word(Span span, std::size_t word) {
  const std::uint64_t all = ~std::uint64_t{0};
  return (word == span.from / 64 ? all << span.from % 64 : all) &
         (word == (span.to - 1) / 64 ? all >> (63 - (span.to - 1) % 64) : all);
}

}  // namespace

bool covers(const Lifetime& lifetime, Point point) {
  const auto span = first_ending_after(lifetime, point);
  return span != lifetime.end() && span->from <= point;
}

bool overlap(const Lifetime& a, const Lifetime& b) {
  if (a.size() > b.size()) return overlap(b, a);
  return std::ranges::any_of(a, [&](const Span& span) {
    const auto other = first_ending_after(b, span.from);
    return other != b.end() && other->from < span.to;
  });
}

void absorb(Lifetime& into, const Lifetime& other) {
  if (other.empty()) return;
  const auto first = first_ending_after(into, other.front().from) - into.begin();
  const auto middle = into.insert(into.end(), other.begin(), other.end());
  std::ranges::inplace_merge(into.begin() + first, middle, into.end(), {}, &Span::from);
}

Lifetimes compute_lifetimes(const Function& function, const ValueFilter& tracked) {
  Lifetimes result{compute_liveness(function, tracked), ValueMap<Lifetime>(function), {0}};
  for (const Block& block : function.blocks)
    result.block_start.push_back(result.block_start.back() + 2 * block.instructions.size());
  ValueMap<Point> live_until(function);  // 0 while dead
  for (const BlockId block : function.blocks.ids().reversed()) {
    Point point = result.block_start[next_block(block)];
    for (const ValueId value : result.liveness.out[block]) live_until[value] = point;
    const std::vector<Instruction>& instructions = function.blocks[block].instructions;
    for (auto instruction = instructions.rbegin(); instruction != instructions.rend(); ++instruction, point -= 2) {
      for_each_written(*instruction, [&](ValueId value) {
        if (tracked(value))
          prepend(result.of[value], {point - 1, std::max(std::exchange(live_until[value], 0), point)});
      });
      for_each_read(*instruction, [&](ValueId value) {
        if (live_until[value] == 0 && tracked(value)) live_until[value] = point - 1;
      });
    }
    for (const ValueId value : result.liveness.in[block])
      prepend(result.of[value], {point, std::exchange(live_until[value], 0)});
  }
  for (const ValueId value : value_ids(function)) std::ranges::reverse(result.of[value]);
  return result;
}

bool Timeline::is_free(std::uint32_t cell, const Lifetime& lifetime) const {
  if (cell >= rows_.size()) return true;
  const std::vector<std::uint64_t>& row = rows_[cell];
  for (const Span& span : lifetime) {
    for (std::size_t word = span.from / 64; word <= (span.to - 1) / 64; ++word) {
      if (word >= row.size()) return true;
      if ((row[word] & bits_in_word(span, word)) != 0) return false;
    }
  }
  return true;
}

void Timeline::take(std::uint32_t cell, const Lifetime& lifetime) {
  if (lifetime.empty()) return;
  if (cell >= rows_.size()) rows_.resize(cell + 1);
  std::vector<std::uint64_t>& row = rows_[cell];
  row.resize(std::max<std::size_t>(row.size(), lifetime.back().to / 64 + 1));
  for (const Span& span : lifetime) {
    for (std::size_t word = span.from / 64; word <= (span.to - 1) / 64; ++word) row[word] |= bits_in_word(span, word);
  }
}

}  // namespace gpusim::isa
