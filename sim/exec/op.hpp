// An instruction, decoded for execution.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/ir/instruction.hpp"
#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

// What executing an instruction led to.
enum class Step : std::uint8_t {
  Plain,    // also a memory or barrier instruction in which no lane took part
  Memory,   // see ThreadBlock::access
  Barrier,  // the wave arrived at one: see Wave::state and ThreadBlock::released
  Ended,    // its last lane ended, which may have released others too
  Async,    // see ThreadBlock::effects and Wave::state
};

// Every operand is a row of 32 words, one for each lane of a warp; a pair's high words are the next row. Predicates
// are rows of 0 and 1, and scalars and constants are the same in every lane, so that one loop serves all of them.
enum class Area : std::uint8_t { PerLane, PerWave, Constants };
inline constexpr int kAreaCount = 3;

// Where an operand's row is.
struct RowRef {
  std::uint32_t offset = 0;  // in words
  Area area = Area::Constants;

  RowRef next() const { return {offset + kWarpLanes, area}; }
  bool operator==(const RowRef&) const = default;
};

// A float's top word is read as (word & keep) ^ flip, and a predicate as (word != 0) ^ flip.
struct SourceRef : RowRef {
  std::uint32_t keep = ~0U;
  std::uint32_t flip = 0;
};

// An operation's modifiers as masks of all or no bits and as shift counts, which loops can use without branching.
struct Modifiers {
  std::uint32_t flush = 0, saturate = 0, relu = 0, propagate_nan = 0, finite = 0;
  std::uint32_t toward_zero = 0, down = 0, up = 0;
  std::uint32_t if_less = 0, if_equal = 0, if_greater = 0, if_unordered = 0;  // what a comparison gives
  std::uint32_t spare_source_bits = 0, spare_result_bits = 0;  // by how much the type is narrower than its register
};

struct Op;
struct Wave;
using Handler = Step (*)(const Op&, Wave&, LaneMask);

// Which lanes an instruction's handler is given.
enum class Masking : std::uint8_t { Exec, Guarded, Scalar, GuardedScalar };

struct alignas(64) Op {
  Handler run = nullptr;
  Masking masking = Masking::Exec;
  std::array<RowRef, 2> results;
  std::array<SourceRef, 4> sources;
  SourceRef guard;
  std::int32_t offset = 0;
  // The pc of a branch, or behind a collective; the Special that a mov reads; 1 if a wgmma's predicate is negated.
  std::uint32_t target = 0;
  std::uint32_t bytes = 0;  // that each lane accesses
  isa::Operation operation;
  // A row for each word of every result, and of every source but an address.
  std::span<const RowRef> outputs;
  std::span<const RowRef> inputs;
  Handler inner = nullptr;  // what `run` wraps, if it only lets lanes meet or defers
  Modifiers modifiers;
  // Of a machine instruction that takes several: its steps. The rest of this record is that of the principal one.
  std::span<const Op> steps;
  std::uint16_t principal = 0;
};

}  // namespace gpusim::sim
