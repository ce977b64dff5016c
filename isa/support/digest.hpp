// A checksum that is the same on every host: XXH3.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpusim {

using Digest = std::uint64_t;
Digest digest_of(std::string_view bytes);

// Of 128 bits, in hexadecimal: for where equal digests are taken to mean equal contents.
std::string long_digest_of(std::string_view bytes);

}  // namespace gpusim
