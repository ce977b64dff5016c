// How the addresses of a warp's lanes lie, which decides how an access is checked and done.
#pragma once

#include "sim/exec/lanes.hpp"

namespace gpusim::sim {

struct LaneAddresses {
  const Word* lows;
  const Word* highs;     // null in a space with narrow addresses
  Word wrapping_offset;  // added to every low word
  Word mask;             // never empty
  Word bytes;            // that each lane accesses
  Word alignment;        // that the distances between lanes must have
};

// Of the low words.
struct LaneSpread {
  Word least, most;
  AddressPattern pattern;
};

}  // namespace gpusim::sim
