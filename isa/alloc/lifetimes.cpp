#include "isa/alloc/lifetimes.hpp"

#include <algorithm>
#include <boost/iterator/function_output_iterator.hpp>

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
  const auto first = std::ranges::lower_bound(into, other.front().from, {}, &Span::to) - into.begin();
  const Lifetime tail(into.begin() + first, into.end());
  into.resize(first);
  // Spans that touch become one, or a value that passes through many copies would have a span for each.
  const auto append = [&](Span span) {
    if (into.empty() || into.back().to != span.from) return into.push_back(span);
    into.back().to = span.to;
  };
  std::merge(tail.begin(), tail.end(), other.begin(), other.end(), boost::make_function_output_iterator(append),
             [](Span a, Span b) { return a.from < b.from; });
}

GrowingLifetime::GrowingLifetime(Lifetime first) {
  if (!first.empty()) parts_.push_back(std::move(first));
}

bool GrowingLifetime::overlaps(const Lifetime& other) const {
  return std::ranges::any_of(parts_, [&](const Lifetime& part) { return overlap(part, other); });
}

bool GrowingLifetime::overlaps(const GrowingLifetime& other) const {
  return std::ranges::any_of(other.parts_, [&](const Lifetime& part) { return overlaps(part); });
}

void GrowingLifetime::absorb(GrowingLifetime& other) {
  if (empty() || (!other.empty() && parts_[0].size() < other.parts_[0].size())) parts_.swap(other.parts_);
  for (Lifetime& part : other.parts_) {
    for (; !empty() && parts_.back().size() <= 2 * part.size(); parts_.pop_back()) isa::absorb(part, parts_.back());
    parts_.push_back(std::move(part));
  }
  other.parts_.clear();
}

ValueMap<Lifetime> lifetimes_of(const Function& function, const Liveness& liveness) {
  ValueMap<Lifetime> lifetimes(function);
  ValueMap<Point> live_until(function);  // 0 while dead
  LiveSet live;
  // Only the values that differ between two neighbours in the order start or end a span between them.
  const auto cross_to = [&](const LiveSet& earlier, Point boundary) {
    if (live == earlier) return;
    const auto start = [&](ValueId value) {
      prepend(lifetimes[value], {boundary, std::exchange(live_until[value], 0)});
    };
    std::set_difference(live.begin(), live.end(), earlier.begin(), earlier.end(),
                        boost::make_function_output_iterator(start));
    for (const ValueId value : earlier) live_until[value] = std::max(live_until[value], boundary);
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
  for (const ValueId value : value_ids(function)) std::ranges::reverse(lifetimes[value]);
  return lifetimes;
}

Lifetimes compute_lifetimes(const Function& function, const ValueFilter& tracked) {
  Liveness liveness = compute_liveness(function, tracked);
  ValueMap<Lifetime> lifetimes = lifetimes_of(function, liveness);
  return {std::move(liveness), std::move(lifetimes)};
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
