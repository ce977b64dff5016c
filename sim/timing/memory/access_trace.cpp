// A block is its waves in order. A wave has a header, with its accesses and the bytes that follow, and then its groups.
// A group is the consecutive lines of one access that are updated alike:
//
//   small     1 + the accesses since the group before; 0 ends the wave
//   1 bit     whether it is one line with no partial write or repeats; then only its direction, sectors and a jump
//   1 bit     whether it is other than a plain read; then the direction, is_partial, is_sparse, and a small for repeats
//   small     the lines, less 1
//   2 bits    the SectorCode; then the sectors, if the lines share them
//   1 bit     whether the lines are anchored; then the lines
//
// Lines that are not anchored have the lowest as a jump, 6 bits for the width of their offsets from it if there are
// several, and then each one's offset and sectors. If they are scattered, they become the anchors.
//
// Lanes that gather structures come back for other sectors of the same lines, or of the next ones. So an anchored line
// has a set bit, a small for the anchors that it skips and a small for its distance past the next; or else a clear bit
// and a jump. Its sectors follow.
//
// A "small" is a gamma code. A "jump" has 3 bits for the line's eighth of the ids, 6 bits for a width, and in so many
// bits the distance from that eighth's latest line.
#include "sim/timing/memory/access_trace.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>

namespace gpusim::sim {
namespace {

// How a group's lines give their sectors.
enum class SectorCode : std::uint8_t { Shared, Index, Mask };

constexpr int kSectorCodeBits = 2;
constexpr int kSectorIndexBits = std::bit_width(unsigned{kMostSectors} - 1);
constexpr int kDirectionBits = 2;
constexpr int kWidthBits = 6;
constexpr int kEighthBits = std::bit_width(std::tuple_size_v<decltype(TraceHistory::latest)> - 1);
constexpr int kBitsWithinEighth = std::numeric_limits<LineId>::digits - kEighthBits;
constexpr LineId kFurthestPastAnchor = 2;
// A group is scattered if it has so many lines, and their offsets so many bits.
constexpr std::size_t kFewestAnchors = 4;
constexpr int kNarrowestScatter = 8;

int width_of(std::uint32_t number) { return static_cast<int>(std::bit_width(number)); }

// A line's own part of its sectors.
class SectorField {
 public:
  explicit SectorField(SectorCode code)
      : is_index_(code == SectorCode::Index),
        width_(code == SectorCode::Shared ? 0
               : is_index_                ? kSectorIndexBits
                                          : kMostSectors),
        mask_((1U << width_) - 1) {}

  int width() const { return width_; }
  unsigned of(const LineAccess& line) const {
    return is_index_ ? std::countr_zero(line.sectors) : line.sectors & mask_;
  }
  // From the low bits of `field`.
  void add_to(LineAccess& line, std::uint64_t field) const {
    line.sectors |= static_cast<Sectors>(is_index_ ? 1U << (field & mask_) : field & mask_);
  }

 private:
  bool is_index_;
  int width_;
  unsigned mask_;
};

SectorCode sector_code_for(std::span<const LineAccess> lines) {
  bool share_sectors = true, have_one_sector = true;
  for (const LineAccess& line : lines) {
    share_sectors &= line.sectors == lines[0].sectors;
    have_one_sector &= count_of(line.sectors) == 1;
  }
  return share_sectors ? SectorCode::Shared : have_one_sector ? SectorCode::Index : SectorCode::Mask;
}

// Zigzag coding, so that a small difference of either sign has few bits.
std::uint32_t fold_sign(std::uint32_t difference) { return difference << 1 ^ -(difference >> 31); }
std::uint32_t unfold_sign(std::uint32_t folded) { return folded >> 1 ^ -(folded & 1); }

bool are_updated_alike(const LineAccess& a, const LineAccess& b) {
  return a.is_partial == b.is_partial && a.is_sparse == b.is_sparse && a.repeats == b.repeats;
}

void put_update(BitWriter& bits, Direction direction, const LineAccess& line) {
  const bool is_plain_read = direction == Direction::Read && are_updated_alike(line, {});
  bits.put(is_plain_read ? 0 : 1, 1);
  if (is_plain_read) return;
  bits.put(static_cast<std::uint64_t>(direction), kDirectionBits);
  bits.put(line.is_partial ? 1 : 0, 1);
  bits.put(line.is_sparse ? 1 : 0, 1);
  bits.put_small(std::min(line.repeats, kMostTracedRepeats));
}

Direction take_update(BitReader& bits, LineAccess& line) {
  if (bits.take(1) == 0) return Direction::Read;
  const auto direction = static_cast<Direction>(bits.take(kDirectionBits));
  line.is_partial = bits.take(1) != 0;
  line.is_sparse = bits.take(1) != 0;
  line.repeats = static_cast<std::uint16_t>(bits.take_small());
  return direction;
}

// It follows a `prefix` of so many bits.
void put_jump(BitWriter& bits, TraceHistory& history, LineId line, std::uint64_t prefix = 0, int prefix_bits = 0) {
  const std::uint32_t eighth = line >> kBitsWithinEighth;
  const std::uint32_t step = fold_sign(line - std::exchange(history.latest[eighth], line));
  const std::uint64_t jump = (std::uint64_t{step} << kWidthBits | width_of(step)) << kEighthBits | eighth;
  bits.put(jump << prefix_bits | prefix, prefix_bits + kEighthBits + kWidthBits + width_of(step));
}

LineId take_jump(BitReader& bits, TraceHistory& history) {
  LineId& line = history.latest[bits.take(kEighthBits)];
  const auto width = static_cast<int>(bits.take(kWidthBits));
  return line += unfold_sign(static_cast<std::uint32_t>(bits.take(width)));
}

void anchor_if_scattered(TraceHistory& history, std::span<const LineAccess> lines, int offset_bits) {
  if (lines.size() < kFewestAnchors || offset_bits < kNarrowestScatter) return;
  history.anchors.resize(lines.size());
  std::ranges::transform(lines, history.anchors.begin(), &LineAccess::line);
}

void put_offsets(BitWriter& bits, TraceHistory& history, SectorField sectors, std::span<const LineAccess> lines) {
  LineId lowest = lines[0].line, highest = lowest;
  for (const LineAccess& line : lines) {
    lowest = std::min(lowest, line.line);
    highest = std::max(highest, line.line);
  }
  const int offset_bits = width_of(highest - lowest);
  put_jump(bits, history, lowest);
  if (lines.size() > 1) bits.put(offset_bits, kWidthBits);
  bits.put_each(lines, offset_bits + sectors.width(), [=](const LineAccess& line) {
    return std::uint64_t{line.line - lowest} << sectors.width() | sectors.of(line);
  });
  anchor_if_scattered(history, lines, offset_bits);
}

void take_offsets(BitReader& bits, TraceHistory& history, SectorField sectors, std::span<LineAccess> lines) {
  const LineId lowest = take_jump(bits, history);
  const int offset_bits = lines.size() > 1 ? static_cast<int>(bits.take(kWidthBits)) : 0;
  for (LineAccess& line : lines) {
    const std::uint64_t field = bits.take(offset_bits + sectors.width());
    line.line = lowest + static_cast<LineId>(field >> sectors.width());
    sectors.add_to(line, field);
  }
  anchor_if_scattered(history, lines, offset_bits);
}

// Lanes keep their order, so a line's anchor lies after that of the line before. Gives the anchors' size if it has
// none.
std::size_t find_anchor(std::span<const LineId> anchors, LineId line) {
  return std::ranges::find_if(anchors, [&](LineId anchor) { return line - anchor <= kFurthestPastAnchor; }) -
         anchors.begin();
}

// Whether most of the lines have an anchor. It gives up early on those of a new gather.
bool are_anchored(std::span<const LineId> anchors, std::span<const LineAccess> lines) {
  int lead = 0;
  for (const LineAccess& line : lines) {
    const std::size_t skipped = find_anchor(anchors, line.line);
    lead += skipped < anchors.size() ? 1 : -1;
    if (lead < -1) return false;
    if (skipped < anchors.size()) anchors = anchors.subspan(skipped + 1);
  }
  return lead > 0;
}

void put_anchored(BitWriter& bits, TraceHistory& history, SectorField sectors, std::span<const LineAccess> lines) {
  std::span<const LineId> anchors = history.anchors;
  for (const LineAccess& line : lines) {
    if (const std::size_t skipped = find_anchor(anchors, line.line); skipped < anchors.size()) {
      bits.put(1, 1);
      bits.put_small(skipped);
      bits.put_small(line.line - anchors[skipped]);
      anchors = anchors.subspan(skipped + 1);
    } else {
      put_jump(bits, history, line.line, 0, 1);
    }
    bits.put(sectors.of(line), sectors.width());
  }
}

void take_anchored(BitReader& bits, TraceHistory& history, SectorField sectors, std::span<LineAccess> lines) {
  const LineId* anchor = history.anchors.data();
  for (LineAccess& line : lines) {
    if (bits.take(1) != 0) {
      anchor += bits.take_small();
      line.line = *anchor++ + static_cast<LineId>(bits.take_small());
    } else {
      line.line = take_jump(bits, history);
    }
    sectors.add_to(line, bits.take(sectors.width()));
  }
}

Direction take_lone_line(BitReader& bits, TraceHistory& history, std::vector<LineAccess>& lines) {
  const auto direction = static_cast<Direction>(bits.take(kDirectionBits));
  lines.clear();
  LineAccess& line = lines.emplace_back();
  line.sectors = static_cast<Sectors>(bits.take(kMostSectors));
  line.line = take_jump(bits, history);
  return direction;
}

Direction take_group(BitReader& bits, TraceHistory& history, std::vector<LineAccess>& lines) {
  LineAccess common{};
  const Direction direction = take_update(bits, common);
  const auto count = static_cast<std::size_t>(bits.take_small() + 1);
  const auto code = static_cast<SectorCode>(bits.take(kSectorCodeBits));
  if (code == SectorCode::Shared) common.sectors = static_cast<Sectors>(bits.take(kMostSectors));
  lines.assign(count, common);
  if (bits.take(1) != 0) {
    take_anchored(bits, history, SectorField(code), lines);
  } else {
    take_offsets(bits, history, SectorField(code), lines);
  }
  return direction;
}

}  // namespace

void WaveTraceWriter::add(Direction direction, std::span<const LineAccess> lines) {
  ++accesses_;
  lines_ += lines.size();
  while (!lines.empty()) {
    std::size_t count = 1;
    while (count < lines.size() && are_updated_alike(lines[count], lines[0])) ++count;
    add_group(direction, lines.first(count));
    lines = lines.subspan(count);
  }
}

void WaveTraceWriter::clear() {
  bits_.clear();
  history_.latest = {};
  history_.anchors.clear();
  accesses_ = traced_accesses_ = 0;
  lines_ = 0;
}

[[gnu::flatten]] void WaveTraceWriter::add_group(Direction direction, std::span<const LineAccess> lines) {
  bits_.put_small(std::uint64_t{1} + accesses_ - std::exchange(traced_accesses_, accesses_));
  if (lines.size() == 1 && are_updated_alike(lines[0], {})) {
    const unsigned prefix = (lines[0].sectors << kDirectionBits | static_cast<unsigned>(direction)) << 1 | 1;
    return put_jump(bits_, history_, lines[0].line, prefix, 1 + kDirectionBits + kMostSectors);
  }
  bits_.put(0, 1);
  put_update(bits_, direction, lines[0]);
  bits_.put_small(lines.size() - 1);
  const SectorCode code = sector_code_for(lines);
  bits_.put(static_cast<std::uint64_t>(code), kSectorCodeBits);
  if (code == SectorCode::Shared) bits_.put(lines[0].sectors, kMostSectors);
  if (are_anchored(history_.anchors, lines)) {
    bits_.put(1, 1);
    put_anchored(bits_, history_, SectorField(code), lines);
  } else {
    bits_.put(0, 1);
    put_offsets(bits_, history_, SectorField(code), lines);
  }
}

WaveTraceReader::WaveTraceReader(const std::uint8_t* groups, std::uint32_t accesses)
    : bits_(groups), accesses_(accesses) {
  find_next_access();
}

void WaveTraceReader::find_next_access() {
  const std::uint64_t step = bits_.take_small();
  next_access_ = step == 0 ? 0 : static_cast<std::uint32_t>(next_access_ + step - 1);
}

[[gnu::flatten]] Direction WaveTraceReader::take(std::vector<LineAccess>& lines) {
  BitReader bits = bits_;  // a local stays in registers
  const Direction direction =
      bits.take(1) != 0 ? take_lone_line(bits, history_, lines) : take_group(bits, history_, lines);
  bits_ = bits;
  find_next_access();
  return direction;
}

void TracedBlocks::add(std::span<WaveTraceWriter> waves) {
  starts_.push_back(bytes_.size());
  for (WaveTraceWriter& wave : waves) {
    wave.bits_.put_small(0);
    header_.clear();
    header_.put_small(wave.accesses_);
    header_.put_small(wave.bits_.bytes().size());
    for (const auto bytes : {header_.bytes(), wave.bits_.bytes()})
      bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    lines_ += wave.lines_;
    wave.clear();
  }
}

void AccessTrace::append(const TracedBlocks& blocks) {
  std::vector<std::uint8_t>& piece = pieces_.emplace_back(blocks.bytes_.size() + kStreamPadding);
  std::ranges::copy(blocks.bytes_, piece.begin());
  for (const std::size_t start : blocks.starts_) blocks_.push_back(&piece[start]);
  lines_ += blocks.lines_;
}

std::uint64_t AccessTrace::bytes() const {
  std::uint64_t sum = 0;
  for (const std::vector<std::uint8_t>& piece : pieces_) sum += piece.size();
  return sum;
}

void AccessTrace::open(std::uint64_t block, std::vector<WaveTraceReader>& readers) const {
  const std::uint8_t* next = blocks_[block];
  for (std::uint32_t wave = 0; wave < waves_per_block_; ++wave) {
    BitReader header(next);
    const auto accesses = static_cast<std::uint32_t>(header.take_small());
    const auto bytes = static_cast<std::size_t>(header.take_small());
    readers.push_back({header.next_byte(), accesses});
    next = header.next_byte() + bytes;
  }
}

}  // namespace gpusim::sim
