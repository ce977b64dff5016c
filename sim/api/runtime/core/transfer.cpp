#include "sim/api/runtime/core/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "sim/api/runtime/core/abi.hpp"
#include "sim/api/runtime/core/connection.hpp"

namespace gpusim::runtime {
namespace {

// Calls `move` with the two sides and the extent of each piece.
template <class Move>
void in_pieces(protocol::Rows to, protocol::Rows from, protocol::Extent extent, const Move& move) {
  const std::uint64_t width = std::min(extent.row_bytes, protocol::kMostCopyBytes);
  const std::uint64_t height = protocol::kMostCopyBytes / width;
  for (std::uint64_t y = 0; y < extent.rows; y += height) {
    for (std::uint64_t x = 0; x < extent.row_bytes; x += width) {
      const protocol::Extent piece{std::min(width, extent.row_bytes - x), std::min(height, extent.rows - y)};
      const auto part_of = [&](protocol::Rows rows) {
        return protocol::Rows{rows.address + y * rows.pitch + x, piece.rows == 1 ? piece.row_bytes : rows.pitch};
      };
      move(part_of(to), part_of(from), piece);
    }
  }
}

}  // namespace

void write_rows(protocol::Rows to_device, protocol::Rows from_host, protocol::Extent extent) {
  std::vector<std::byte> packed;
  in_pieces(to_device, from_host, extent, [&](protocol::Rows to, protocol::Rows from, protocol::Extent piece) {
    Bytes payload(pointer_to(from.address), piece.row_bytes * piece.rows);
    if (from.pitch != piece.row_bytes) {
      packed.resize(payload.size());
      move_host_rows({address_of(packed.data()), piece.row_bytes}, from, piece);
      payload = packed;
    }
    ask(protocol::Write{to, piece}, payload);
  });
}

void read_rows(protocol::Rows to_host, protocol::Rows from_device, protocol::Extent extent) {
  std::vector<std::byte> packed;
  in_pieces(to_host, from_device, extent, [&](protocol::Rows to, protocol::Rows from, protocol::Extent piece) {
    packed.clear();
    ask(protocol::Read{from, piece}, {}, &packed);
    move_host_rows(to, {address_of(packed.data()), piece.row_bytes}, piece);
  });
}

void move_host_rows(protocol::Rows to, protocol::Rows from, protocol::Extent extent) {
  for (std::uint64_t y = 0; y < extent.rows; ++y) {
    std::memmove(pointer_to(to.address + y * to.pitch), pointer_to(from.address + y * from.pitch), extent.row_bytes);
  }
}

}  // namespace gpusim::runtime
