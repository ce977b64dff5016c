#include "isa/alloc/lifetimes.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::isa {
namespace {

Lifetime::const_iterator first_ending_after(const Lifetime& lifetime, Point point) {
  return std::ranges::upper_bound(lifetime, point, {}, &Span::to);
}

// Spans arrive from the last to the first.
[[gnu::always_inline]] inline void prepend(Lifetime& reversed, Span span) {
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

bool overlap(const Lifetime& a, const Lifetime& b) {
  if (a.size() > b.size()) return overlap(b, a);
  if (a.empty() || a.front().from >= b.back().to || b.front().from >= a.back().to) return false;
  return std::ranges::any_of(a, [&](const Span& span) {
    const auto other = first_ending_after(b, span.from);
    return other != b.end() && other->from < span.to;
  });
}

void absorb(Lifetime& into, const Lifetime& other) {
  if (other.empty()) return;
  const std::size_t own = into.size();
  into.resize(own + other.size());
  // Merges from the back. Spans that touch become one, or a value that passes through many copies would have a span for
  // each.
  Span* const first = into.data();
  Span* const end = first + into.size();
  Span* unread = first + own;
  Span* merged = end;
  const auto put = [&](Span span) {
    if (merged != end && merged->from == span.to) {
      merged->from = span.from;
    } else {
      *--merged = span;
    }
  };
  for (auto span = other.rbegin(); span != other.rend(); ++span) {
    while (unread != first && unread[-1].from > span->from) put(*--unread);
    put(*span);
  }
  if (unread != first && unread[-1].to == merged->from) put(*--unread);
  if (unread != merged) into.resize(static_cast<std::size_t>(std::copy(merged, end, unread) - first));
}

bool GrowingLifetime::overlaps(const Lifetime& other) const {
  return overlap(latest_, other) ||
         std::ranges::any_of(earlier_, [&](const Lifetime& part) { return overlap(part, other); });
}

bool GrowingLifetime::overlaps(const GrowingLifetime& other) const {
  return overlaps(other.latest_) ||
         std::ranges::any_of(other.earlier_, [&](const Lifetime& part) { return overlaps(part); });
}

void GrowingLifetime::absorb(GrowingLifetime& other) {
  if (longest_part() < other.longest_part()) std::swap(*this, other);
  for (Lifetime& part : other.earlier_) absorb(part);
  absorb(other.latest_);
  other.earlier_.clear();
}

void GrowingLifetime::absorb(Lifetime& other) {
  if (other.empty()) return;
  // Merging moves the spans behind the first of `other`, which costs little if they are few.
  constexpr std::size_t kFewSpans = 16;
  const std::size_t affordable = kFewSpans + 2 * other.size();
  if (latest_.size() <= affordable || latest_[latest_.size() - affordable].from < other.front().from) {
    isa::absorb(latest_, other);
  } else {
    earlier_.push_back(std::exchange(latest_, other));
  }
  other.clear();
  for (; !earlier_.empty() && earlier_.back().size() <= 2 * latest_.size(); earlier_.pop_back()) {
    isa::absorb(earlier_.back(), latest_);
    latest_ = std::move(earlier_.back());
  }
}

ValueMap<Lifetime> lifetimes_of(const Function& function, const Liveness& liveness) {
  ValueMap<Lifetime> lifetimes(function);
  FixedValueMap<Point> live_until(function);  // 0 while dead
  LiveSet live;
  // Only the values that differ between two neighbours in the order start or end a span between them.
  const auto cross_to = [&](LiveSet earlier, Point boundary) {
    const auto start = [&](ValueId value) {
      prepend(lifetimes[value], {boundary, std::exchange(live_until[value], 0)});
    };
    for_each_difference(live, earlier, start, [&](ValueId value) { live_until[value] = boundary; });
  };
  for (const BlockId block : function.blocks.ids().reversed()) {
    cross_to(liveness.out[block], liveness.occurrences.end_of(block));
    const std::span<const Occurrence> occurrences = liveness.occurrences.in(block);
    for (auto at = occurrences.rbegin(); at != occurrences.rend(); ++at) {
      Point& until = live_until[at->value];
      until = std::max(until, at->point + 1);
      if (at->is_write()) prepend(lifetimes[at->value], {at->point, std::exchange(until, 0)});
    }
    live = liveness.in[block];
  }
  cross_to({}, 0);
  for (const ValueId value : value_ids(function)) {
    if (Lifetime& lifetime = lifetimes[value]; lifetime.size() > 1) std::ranges::reverse(lifetime);
  }
  return lifetimes;
}

bool Timeline::is_free(Register reg, const Lifetime& lifetime) const {
  const auto cell = static_cast<std::size_t>(index_of(reg));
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

void Timeline::take(Register reg, const Lifetime& lifetime) {
  const auto cell = static_cast<std::size_t>(index_of(reg));
  if (lifetime.empty()) return;
  if (cell >= rows_.size()) rows_.resize(cell + 1);
  std::vector<std::uint64_t>& row = rows_[cell];
  row.resize(std::max<std::size_t>(row.size(), lifetime.back().to / 64 + 1));
  for (const Span& span : lifetime) {
    for (std::size_t word = span.from / 64; word <= (span.to - 1) / 64; ++word) row[word] |= bits_in_word(span, word);
  }
}

}  // namespace gpusim::isa
