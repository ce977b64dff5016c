#include "isa/support/digest.hpp"

#include <fmt/format.h>

// So that users of the library need not link to it.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gpusim {

Digest digest_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string long_digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace gpusim
