#include "sim/exec/hostcalls.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstring>

#include "isa/ir/hsa_buffers.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/printf_format.hpp"

namespace gpusim::sim {
namespace {

using isa::kHostcallBuffer;

// A wave holds one packet at a time, and none may find the free stack empty. The MI300X has 9,728 resident waves.
constexpr std::uint64_t kPackets = 1 << 15;
constexpr std::uint64_t kLaneSlotBytes = 64, kPayloadBytes = 64 * kLaneSlotBytes;

enum class Service : std::uint32_t { Printf = 2, DeviceMemory = 3 };

struct PacketHeader {
  std::uint64_t next = 0;
  LaneMask lanes = 0;
  Service service{};
  std::uint32_t is_waiting = 0;
};

// amd_signal_t. A wave interrupts the host only if the signal has a mailbox.
struct Doorbell {
  std::uint64_t kind = 1, value = 0, mailbox = 0, event = 0;
};

// A stack holds the index of a packet, with a tag above it, and 0 when it is empty.
struct HostcallTables {
  std::uint64_t headers = 0, payloads = 0, doorbell = 0;
  std::uint64_t free_stack = 1, ready_stack = 0, index_mask = kPackets - 1;
  Doorbell bell;
  std::uint64_t mailbox = 0;
};

constexpr std::uint64_t kHeadersAt = kHostcallBuffer + 256;
constexpr std::uint64_t kPayloadsAt = kHostcallBuffer + round_up(256 + kPackets * sizeof(PacketHeader), kPayloadBytes);

// The allocator has sixteen sizes of block. It cuts each from slabs, which it finds by their alignment, and tells a
// larger block by its alignment to a page.
constexpr std::uint64_t kSlabBytes = 2 << 20, kLargeBlockAlignment = 4096, kBlockSizes = 16;
constexpr std::uint64_t kHeapTableBytes = 128 << 10;

template <class T>
void write_to(Context& context, std::uint64_t address, const T& value) {
  std::memcpy(context.bytes_to_write(address, sizeof value).data(), &value, sizeof value);
}

void create_hostcall_buffer(Context& context) {
  context.memory().place(
      BufferKind::Runtime,
      {.name = "the hostcall buffer", .count = kPayloadsAt - kHostcallBuffer + kPackets * kPayloadBytes},
      kHostcallBuffer);
  write_to(context, kHostcallBuffer,
           HostcallTables{.headers = kHeadersAt,
                          .payloads = kPayloadsAt,
                          .doorbell = kHostcallBuffer + offsetof(HostcallTables, bell),
                          .bell = {.mailbox = kHostcallBuffer + offsetof(HostcallTables, mailbox)}});
  std::uint8_t* headers = context.bytes_to_write(kHeadersAt, kPackets * sizeof(PacketHeader)).data();
  for (std::uint64_t next = 2; next < kPackets; ++next)
    std::memcpy(headers + (next - 1) * sizeof(PacketHeader), &next, sizeof next);
}

// An object of the hostcall buffer, in place.
template <class T>
T& hostcall_part(Wave& wave, std::uint64_t address) {
  Execution& execution = wave.block->execution();
  Pages& pages = execution.pages_to_write(*execution.memory().find(kHostcallBuffer));
  pages.touch(address - kHostcallBuffer);
  pages.touch(address - kHostcallBuffer + sizeof(T) - 1);
  return *reinterpret_cast<T*>(pages.data() + (address - kHostcallBuffer));
}

[[noreturn]] void refuse_hostcall(const Wave& wave, std::string_view what) {
  fault(wave, wave.exec == 0 ? 0 : std::countr_zero(wave.exec), what);
}

// The address to free, or else 0 and the bytes that are wanted.
void serve_memory(Wave& wave, std::uint64_t& address, std::uint64_t bytes) {
  Execution& execution = wave.block->execution();
  if (!execution.uses_heap()) refuse_hostcall(wave, "asks the host for memory, but has no hidden_heap_v1 argument");
  if (address == 0)
    address = execution.heap().allocate(bytes, bytes == kSlabBytes ? kSlabBytes : kLargeBlockAlignment);
  else if (!execution.heap().release(address))
    refuse_hostcall(wave, fmt::format("frees {:#x}, which malloc did not give or is free already", address));
}

// Every argument takes a word, and a string as many as hold it with its zero.
class MessageReader {
 public:
  explicit MessageReader(std::span<const std::uint64_t> words) : rest_(words) {}

  std::uint64_t bits() {
    const std::uint64_t word = rest_.empty() ? 0 : rest_.front();
    skip(1);
    return word;
  }

  std::string string() {
    const std::string_view all(reinterpret_cast<const char*>(rest_.data()), rest_.size_bytes());
    const std::string_view text = all.substr(0, all.find('\0'));
    skip(text.size() / sizeof(std::uint64_t) + 1);
    return std::string(text);
  }

 private:
  void skip(std::size_t words) { rest_ = rest_.subspan(std::min(words, rest_.size())); }

  std::span<const std::uint64_t> rest_;
};

}  // namespace

void prepare_hsa_buffers(const isa::ImportedLayout& layout, const Launch& launch, Context& context) {
  DeviceMemory& memory = context.memory();
  if (layout.calls_host && memory.find(kHostcallBuffer) == nullptr) create_hostcall_buffer(context);
  if (!layout.syncs_grid) return;
  if (memory.find(isa::kGridSyncBuffer) == nullptr)
    memory.place(BufferKind::Runtime, {.name = "the grid's barrier", .count = sizeof(isa::GridSyncBuffer)},
                 isa::kGridSyncBuffer);
  // Another thread may be running the launch already.
  const std::uint64_t address = isa::kGridSyncBuffer + offsetof(isa::GridSyncBuffer, blocks);
  const auto blocks = static_cast<std::uint32_t>(launch.grid.count());
  if (std::memcmp(context.bytes_to_read(address, sizeof blocks).data(), &blocks, sizeof blocks) != 0)
    write_to(context, address, blocks);
}

// ROCm's heap grows on demand, so its limit does not pay for the slabs that are begun, or for their alignment.
std::uint64_t hsa_heap_tables(Context& context) {
  Heap& heap = context.heap(2 * kBlockSizes * kSlabBytes);
  if (heap.taken().empty()) heap.allocate(kHeapTableBytes);
  return heap.address();
}

void Hostcalls::serve(Wave& wave) {
  std::uint64_t top = std::exchange(hostcall_part<HostcallTables>(wave, kHostcallBuffer).ready_stack, 0);
  for (std::uint64_t served = 0; top != 0 && served < kPackets; ++served) {
    const std::uint64_t index = top % kPackets;
    auto& header = hostcall_part<PacketHeader>(wave, kHeadersAt + index * sizeof(PacketHeader));
    for_each_lane(header.lanes, [&](int lane) {
      auto& slots = hostcall_part<Slots>(wave, kPayloadsAt + index * kPayloadBytes + lane * kLaneSlotBytes);
      switch (header.service) {
        case Service::Printf: return continue_message(wave, slots);
        case Service::DeviceMemory: return serve_memory(wave, slots[0], slots[1]);
      }
      refuse_hostcall(wave, fmt::format("asks the host for service {}; gpusim has those of printf and malloc",
                                        static_cast<std::uint32_t>(header.service)));
    });
    top = header.next;
    header.is_waiting = 0;
  }
}

// The first slot describes the rest: two flags, the count of words from bit 5, and the message's number from bit 8.
void Hostcalls::continue_message(Wave& wave, Slots& slots) {
  constexpr std::uint64_t kBegins = 1, kEnds = 2;
  constexpr int kCountShift = 5, kNumberShift = 8;
  const std::uint64_t descriptor = slots[0];
  const auto message = (descriptor & kBegins) != 0 ? messages_.try_emplace(next_message_++).first
                                                   : messages_.find(descriptor >> kNumberShift);
  if (message == messages_.end()) refuse_hostcall(wave, "continues a message to the host that was not begun");
  std::copy_n(slots.begin() + 1, descriptor >> kCountShift & 7, std::back_inserter(message->second));
  slots[0] = message->first << kNumberShift;
  if ((descriptor & kEnds) != 0) slots[0] = print_message(wave, messages_.extract(message).mapped());
}

std::uint64_t Hostcalls::print_message(Wave& wave, std::span<const std::uint64_t> words) {
  MessageReader message(words);
  const bool is_for_errors = message.bits() != 0;
  const std::string pattern = message.string();
  if (is_for_errors && pattern.starts_with("%s:%u: %s: Device-side assertion")) {
    const std::string file = message.string();
    const auto line = static_cast<std::uint32_t>(message.bits());
    message.string();
    failed_assertions_.insert(fmt::format("'{}' at {}:{}", message.string(), file, line));
    return 0;
  }
  const std::string text =
      format_printf(pattern, {[&](std::uint32_t) { return message.bits(); }, [&] { return message.string(); }});
  if (const auto& sink = wave.block->execution().options().print) sink(text);
  return text.size();
}

}  // namespace gpusim::sim
