#include "sim/exec/ops/cross_lane.hpp"

#include "sim/exec/ops/combine.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/ops/row_moves.hpp"

namespace gpusim::sim {
namespace {

using isa::Mode;
using isa::Opcode;
using Flagged = std::pair<Word, Truth>;

// Makes a handler of `Warp(op, wave, half, mask)`, which gives a function from a lane's number to its results.
template <auto Warp>
Step across_warp(const Op& op, Wave& wave, LaneMask lanes) {
  for_each_half(lanes, [&](int half, Word mask) {
    auto result_of = Warp(op, wave, half, mask);
    LaneWriter<decltype(result_of(0))> results;
    for (int lane = 0; lane < kWarpLanes; ++lane) results.set(lane, result_of(lane));
    results.write(wave, op.results.data(), half, mask);
  });
  return Step::Plain;
}

struct ShuffleSource {
  int lane;
  bool in_range;
};

ShuffleSource shuffle_source(Mode kind, int lane, Word selector_word, Word control) {
  const int selector = static_cast<int>(selector_word % kWarpLanes);
  const int segment = static_cast<int>((control >> 8) % kWarpLanes);
  const int bound = (lane & segment) | (static_cast<int>(control % kWarpLanes) & ~segment);
  const int wanted = kind == Mode::Up     ? lane - selector
                     : kind == Mode::Down ? lane + selector
                     : kind == Mode::Xor  ? lane ^ selector
                                          : (lane & segment) | (selector & ~segment);
  const bool in_range = kind == Mode::Up ? wanted >= bound : wanted <= bound;
  return {in_range ? wanted : lane, in_range};
}

// The lanes' sources are found first, since only that loop vectorises.
template <Mode Kind>
struct Shuffle {
  template <HostSimd Simd>
  struct On {
    static Step run(const Op& op, Wave& wave, LaneMask lanes) {
      for_each_half(lanes, [&](int half, Word mask) {
        const Word* values = wave.row(op.sources[0], half);
        const Word* selectors = wave.row(op.sources[1], half);
        const Word* controls = wave.row(op.sources[2], half);
        Row from, in_range;
        for (int lane = 0; lane < kWarpLanes; ++lane) {
          const ShuffleSource source = shuffle_source(Kind, lane, selectors[lane], controls[lane]);
          from.lanes[lane] = source.lane;
          in_range.lanes[lane] = truth(source.in_range).bit;
        }
        Row got;
        RowMoves<Simd>::template gather<Word, 1>({got.lanes.data()}, [&](int lane) {
          return reinterpret_cast<const std::uint8_t*>(values + from.lanes[lane]);
        });
        for (int lane = 0; lane < kWarpLanes; ++lane) got.lanes[lane] &= -(mask >> from.lanes[lane] & 1);
        write_row(wave.row(op.results[0], half), got, mask);
        write_row(wave.row(op.results[1], half), in_range, mask);
      });
      return Step::Plain;
    }
  };
};

auto ballot(const Op& op, const Wave& wave, int half, Word mask) {
  const Word votes = truth_mask(wave, op.sources[0], half) & mask;
  const Word* members = wave.row(op.sources[1], half);
  return [=](int lane) { return votes & members[lane]; };
}

template <Mode Kind>
auto vote(const Op& op, const Wave& wave, int half, Word mask) {
  const Word* members = wave.row(op.sources[1], half);
  return [=, votes_of = ballot(op, wave, half, mask)](int lane) {
    const Truth none = truth(votes_of(lane) == 0);
    const Truth all = truth(votes_of(lane) == (mask & members[lane]));
    return Truth{Kind == Mode::Any ? none.bit ^ 1 : Kind == Mode::All ? all.bit : none.bit | all.bit};
  };
}

template <class T>
auto match(const Op& op, const Wave& wave, int half, Word mask) {
  const LaneReader<T> values(wave, op.sources[0], half);
  const Word* members = wave.row(op.sources[1], half);
  return [=, all = op.operation.mode == Mode::All](int lane) -> Flagged {
    Word same = 0;
    for (int other = 0; other < kWarpLanes; ++other) same |= values[other] == values[lane] ? kLaneBits.lanes[other] : 0;
    const Word group = mask & members[lane];
    const bool agree = (same & group) == group;
    return {all && !agree ? 0 : same & group, truth(agree)};
  };
}

template <class T>
auto reduce(const Op& op, const Wave& wave, int half, Word mask) {
  const LaneReader<T> values(wave, op.sources[0], half);
  const Word* members = wave.row(op.sources[1], half);
  // Neighbours nearly always name the same group, whose total is then kept.
  return [=, &op, group = Word{0}, total = T{0}](int lane) mutable {
    const Word wanted = mask & members[lane];
    if (wanted != group && wanted != 0) {
      group = wanted;
      total = values[std::countr_zero(group)];
      for_each_lane(group & (group - 1), [&](int other) {
        if constexpr (std::is_integral_v<T>) {
          total = static_cast<T>(combine_integers(op.operation, total, values[other]));
        } else {
          total = combine_reals(op.operation.mode, total, values[other]);
        }
      });
    }
    return total;
  };
}

Handler reduce_handler(const isa::Operation& operation) {
  if (isa::is_float(operation.type) && operation.mode > Mode::Max) return nullptr;
  if (operation.type == isa::Type::F32) return across_warp<reduce<float>>;
  if (operation.type == isa::Type::F64) return across_warp<reduce<double>>;
  if (!isa::is_integer(operation.type) || bits_of(operation.type) < 32) return nullptr;
  return bits_of(operation.type) == 64 ? across_warp<reduce<std::uint64_t>> : across_warp<reduce<Word>>;
}

Step read_first_lane(const Op& op, Wave& wave, LaneMask lanes) {
  const int lane = first_lane(wave.exec);
  const SourceRef& source = op.sources[0];
  const std::uint64_t value = op.outputs.size() == 2 ? wave.pair(source, lane) : wave.word(source, lane);
  broadcast(op, wave, lanes, op.operation.type == isa::Type::Pred ? truth(value != 0).bit ^ source.flip : value);
  return Step::Plain;
}

Step wave_ballot(const Op& op, Wave& wave, LaneMask lanes) {
  const LaneMask voters = op.masking >= Masking::Scalar ? wave.exec : lanes;
  broadcast(op, wave, lanes, lanes_where(wave, op.sources[0]) & voters);
  return Step::Plain;
}

// Where several lanes push to one, the highest wins.
template <Mode Kind>
Step wave_permute(const Op& op, Wave& wave, LaneMask lanes) {
  std::array<Word, kMaxLanes> values{}, found{};
  const Word last = wave.warps * kWarpLanes - 1;
  for_each_lane(lanes, [&](int lane) {
    const auto other = static_cast<int>(wave.word(op.sources[1], lane) & last);
    const int from = Kind == Mode::Push ? lane : other, to = Kind == Mode::Push ? other : lane;
    found[to] = lanes >> from & 1;
    values[to] = Kind == Mode::Any || found[to] != 0 ? wave.word(op.sources[0], from) : 0;
  });
  for_each_half(lanes, [&](int half, Word mask) {
    write_row(wave.row(op.results[0], half), &values[half * kWarpLanes], mask);
    write_row(wave.row(op.results[1], half), &found[half * kWarpLanes], mask);
  });
  return Step::Plain;
}

int chosen_lane(const Op& op, const Wave& wave) {
  return static_cast<int>(wave.word(op.sources[1], 0) % (wave.warps * kWarpLanes));
}

Step read_lane(const Op& op, Wave& wave, LaneMask lanes) {
  broadcast(op, wave, lanes, wave.word(op.sources[0], chosen_lane(op, wave)));
  return Step::Plain;
}

Step write_lane(const Op& op, Wave& wave, LaneMask) {
  wave.word(op.results[0], chosen_lane(op, wave)) = wave.word(op.sources[0], 0);
  return Step::Plain;
}

}  // namespace

LaneMask lanes_shuffled_from(const Op& op, const Wave& wave, LaneMask lanes) {
  LaneMask read = 0;
  for_each_lane(lanes, [&](int lane) {
    const int own = lane % kWarpLanes;
    const ShuffleSource from =
        shuffle_source(op.operation.mode, own, wave.word(op.sources[1], lane), wave.word(op.sources[2], lane));
    read |= LaneMask{1} << (lane - own + from.lane);
  });
  return read;
}

Handler cross_lane_handler(const isa::Instruction& instruction, HostSimd simd) {
  const Mode mode = instruction.mode;
  switch (instruction.opcode) {
    case Opcode::Shuffle:
      if (mode == Mode::Up) return specialised_for<Shuffle<Mode::Up>::On>(simd);
      if (mode == Mode::Down) return specialised_for<Shuffle<Mode::Down>::On>(simd);
      if (mode == Mode::Xor) return specialised_for<Shuffle<Mode::Xor>::On>(simd);
      return specialised_for<Shuffle<Mode::Index>::On>(simd);
    case Opcode::Vote:
      if (mode == Mode::Any) return version_for<across_warp<vote<Mode::Any>>>(simd);
      if (mode == Mode::All) return version_for<across_warp<vote<Mode::All>>>(simd);
      return version_for<across_warp<vote<Mode::Same>>>(simd);
    case Opcode::Ballot: return version_for<across_warp<ballot>>(simd);
    case Opcode::Match:
      return bits_of(instruction.type) == 64 ? across_warp<match<std::uint64_t>>
                                             : version_for<across_warp<match<Word>>>(simd);
    case Opcode::Reduce: return reduce_handler(instruction);
    case Opcode::WaveBallot: return version_for<wave_ballot>(simd);
    case Opcode::WavePermute:
      if (mode == Mode::Push) return wave_permute<Mode::Push>;
      return mode == Mode::Any ? wave_permute<Mode::Any> : wave_permute<Mode::Index>;
    case Opcode::ReadFirstLane: return version_for<read_first_lane>(simd);
    case Opcode::ReadLane: return version_for<read_lane>(simd);
    case Opcode::WriteLane: return write_lane;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
