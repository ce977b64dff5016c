// A block is its waves in order. A wave has a header, with its accesses and the bytes that follow, and then its groups.
// A group is the consecutive lines of one access that are updated alike:
//
//   small     1 + the accesses since the group before; 0 ends the wave
//   1 bit     whether it is other than a plain read; then the direction, is_partial, is_sparse, and a small for repeats
//   small     the lines, less 1
//   2 bits    the SectorCode; then the sectors, if the lines share them
//   3 bits    the eighth of the ids that holds the lowest line
//   sized     how far that line is from the eighth's latest, with the sign in the lowest bit
//   6 bits    with several lines: the width of their offsets
//   each line its offset from the lowest, and its sectors
//
// A "small" is a gamma code, and a "sized" is a width of 6 bits and then so many bits.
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
constexpr int kEighthBits = std::bit_width(std::tuple_size_v<LatestLines> - 1);
constexpr int kBitsWithinEighth = std::numeric_limits<LineId>::digits - kEighthBits;

int width_of(std::uint32_t number) { return static_cast<int>(std::bit_width(number)); }

int sector_bits_of(SectorCode code) {
  return code == SectorCode::Shared ? 0 : code == SectorCode::Index ? kSectorIndexBits : kMostSectors;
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

void put_lowest(BitWriter& bits, LatestLines& latest, LineId line) {
  const std::uint32_t eighth = line >> kBitsWithinEighth;
  const std::uint32_t step = fold_sign(line - std::exchange(latest[eighth], line));
  bits.put(eighth, kEighthBits);
  bits.put(width_of(step), kWidthBits);
  bits.put(step, width_of(step));
}

LineId take_lowest(BitReader& bits, LatestLines& latest) {
  LineId& line = latest[bits.take(kEighthBits)];
  const auto width = static_cast<int>(bits.take(kWidthBits));
  return line += unfold_sign(static_cast<std::uint32_t>(bits.take(width)));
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
  latest_ = {};
  accesses_ = traced_accesses_ = 0;
  lines_ = 0;
}

void WaveTraceWriter::add_group(Direction direction, std::span<const LineAccess> lines) {
  LineId lowest = lines[0].line, highest = lowest;
  bool share_sectors = true, have_one_sector = true;
  for (const LineAccess& line : lines) {
    lowest = std::min(lowest, line.line);
    highest = std::max(highest, line.line);
    share_sectors &= line.sectors == lines[0].sectors;
    have_one_sector &= count_of(line.sectors) == 1;
  }
  const SectorCode code = share_sectors ? SectorCode::Shared : have_one_sector ? SectorCode::Index : SectorCode::Mask;
  bits_.put_small(std::uint64_t{1} + accesses_ - std::exchange(traced_accesses_, accesses_));
  put_update(bits_, direction, lines[0]);
  bits_.put_small(lines.size() - 1);
  bits_.put(static_cast<std::uint64_t>(code), kSectorCodeBits);
  if (code == SectorCode::Shared) bits_.put(lines[0].sectors, kMostSectors);
  put_lowest(bits_, latest_, lowest);
  const int offset_bits = width_of(highest - lowest), sector_bits = sector_bits_of(code);
  if (lines.size() > 1) bits_.put(offset_bits, kWidthBits);
  const unsigned sector_mask = (1U << sector_bits) - 1;
  for (const LineAccess& line : lines) {
    const unsigned sectors = code == SectorCode::Index ? std::countr_zero(line.sectors) : line.sectors & sector_mask;
    bits_.put(std::uint64_t{line.line - lowest} << sector_bits | sectors, offset_bits + sector_bits);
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

Direction WaveTraceReader::take(std::vector<LineAccess>& lines) {
  BitReader bits = bits_;  // a local stays in registers
  LineAccess common{};
  const Direction direction = take_update(bits, common);
  const auto count = static_cast<std::size_t>(bits.take_small() + 1);
  const auto code = static_cast<SectorCode>(bits.take(kSectorCodeBits));
  if (code == SectorCode::Shared) common.sectors = static_cast<Sectors>(bits.take(kMostSectors));
  const LineId lowest = take_lowest(bits, latest_);
  const int offset_bits = count > 1 ? static_cast<int>(bits.take(kWidthBits)) : 0, sector_bits = sector_bits_of(code);
  const unsigned sector_mask = (1U << sector_bits) - 1;
  lines.assign(count, common);
  for (LineAccess& line : lines) {
    const std::uint64_t field = bits.take(offset_bits + sector_bits);
    const unsigned sectors = field & sector_mask;
    line.line = lowest + static_cast<LineId>(field >> sector_bits);
    line.sectors = static_cast<Sectors>(code == SectorCode::Index ? 1U << sectors : common.sectors | sectors);
  }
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
