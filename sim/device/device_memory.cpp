#include "sim/device/device_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "isa/support/files.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"
#include "sim/input/contents.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/npy.hpp"

namespace gpusim::sim {
namespace {

// Huge pages spare the host most of its page faults, but a sampled run over vast buffers must touch little.
constexpr std::uint64_t kMostBytesInHugePages = std::uint64_t{768} << 20;
constexpr std::uint64_t kHugePageBytes = 2 << 20;

// The variable's initial bytes, of which the launch may replace the first.
void initialise(std::span<std::uint8_t> bytes, const isa::Variable& variable, const BufferPlan* given) {
  std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), bytes.size()), bytes.begin());
  if (given == nullptr) return;
  std::ranges::fill(bytes.first(given->bytes()), 0);
  fill_contents(*given, 0, bytes.first(given->bytes()));
}

}  // namespace

Buffer::Buffer(BufferPlan plan, bool huge_pages) : bytes_(plan.bytes()), plan_(std::move(plan)) {
  if (bytes_ == 0) return;
  void* mapping = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    throw InputError(fmt::format("this computer has no room for the {} bytes of '{}'", bytes_, plan_.name));
  }
  data_ = static_cast<std::uint8_t*>(mapping);
#ifdef MADV_HUGEPAGE
  madvise(mapping, bytes_, huge_pages && bytes_ >= kHugePageBytes ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
  if (std::holds_alternative<Zeros>(plan_.contents)) return;
  filled_ = std::vector<std::atomic<bool>>(divide_up(bytes_, kPageBytes));
  unfilled_pages_ = filled_.size();
}

Buffer::~Buffer() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

void Buffer::fill(std::uint64_t page) {
  const std::scoped_lock lock(filling_);
  if (filled_[page]) return;
  const std::uint64_t offset = page * kPageBytes;
  fill_contents(plan_, offset, {data_ + offset, std::min(kPageBytes, bytes_ - offset)});
  filled_[page].store(true, std::memory_order_release);
  --unfilled_pages_;
}

std::span<std::uint8_t> Buffer::whole() {
  for (std::uint64_t offset = 0; offset < bytes_; offset += kPageBytes) touch(offset);
  return {data_, bytes_};
}

DeviceMemory::DeviceMemory(const isa::Program& program, const Launch& launch, bool touches_little)
    : parameters_(launch.parameters) {
  std::uint64_t total = 0;
  for (const BufferPlan& plan : launch.buffers) total += plan.bytes();
  for (const BufferPlan& plan : launch.buffers) {
    buffers_.push_back(std::make_unique<Buffer>(plan, !touches_little && total <= kMostBytesInHugePages));
  }
  for (const isa::Variable& variable : program.variables) {
    const auto found = std::ranges::find(launch.globals, variable.name, &BufferPlan::name);
    const BufferPlan* given = found == launch.globals.end() ? nullptr : &*found;
    if (variable.space == isa::Space::Constant) {
      if (variable.address + variable.bytes > isa::kConstantBytes) {
        throw error_at(program, variable.location,
                       fmt::format("'{}' does not fit in the {} bytes of constant memory", plain_name(variable.name),
                                   isa::kConstantBytes));
      }
      constants_.resize(std::max(constants_.size(), variable.address + variable.bytes));
      initialise(std::span(constants_).subspan(variable.address, variable.bytes), variable, given);
    } else if (variable.space == isa::Space::Global) {
      const isa::Type type =
          given != nullptr && variable.bytes % bytes_of(given->type) == 0 ? given->type : isa::Type::U8;
      const BufferPlan plan{variable.name, type, variable.bytes / bytes_of(type), variable.address};
      initialise(variables_.emplace_back(std::make_unique<Buffer>(plan, false))->whole(), variable, given);
    }
  }
  std::ranges::sort(variables_, {}, &Buffer::address);
}

Buffer* DeviceMemory::variable_before(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(variables_, address, {}, &Buffer::address);
  return after == variables_.begin() ? nullptr : std::prev(after)->get();
}

std::vector<Buffer*> DeviceMemory::everything() const {
  std::vector<Buffer*> all;
  for (const auto* list : {&buffers_, &variables_}) {
    for (const auto& buffer : *list) all.push_back(buffer.get());
  }
  return all;
}

Buffer& DeviceMemory::named(std::string_view name) const {
  const std::vector<Buffer*> all = everything();
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Buffer* buffer : all) names.push_back(buffer->plan().name);
  if (const auto found = match_symbol(name, names)) return *all[*found];
  std::ranges::transform(names, names.begin(), plain_name);
  throw InputError(
      fmt::format("the launch has no buffer named '{}'{}", name, names.empty() ? "" : "; " + suggest(name, names)));
}

Buffer& DeviceMemory::add_buffer(const std::string& name, std::uint64_t bytes) {
  const std::uint64_t address = isa::kBufferBase + (std::uint64_t{buffers_.size()} << kBufferSlotBits);
  return *buffers_.emplace_back(std::make_unique<Buffer>(BufferPlan{name, isa::Type::U8, bytes, address}, false));
}

std::string DeviceMemory::describe_nearest(std::uint64_t address) const {
  const std::vector<Buffer*> all = everything();
  if (address < Buffer::kPageBytes) return "through a null pointer";
  if (all.empty()) return "but the launch has no buffers";
  const auto distance = [&](const Buffer* buffer) {
    if (address < buffer->address()) return buffer->address() - address;
    return std::max(address - buffer->address(), buffer->bytes()) - buffer->bytes();
  };
  const Buffer* nearest = *std::ranges::min_element(all, {}, distance);
  const BufferPlan& plan = nearest->plan();
  const std::string buffer = fmt::format("'{}' ({} x {}, {} bytes at {:#x})", plain_name(plan.name), plan.count,
                                         name_of(plan.type), plan.bytes(), plan.address);
  if (address < plan.address) return fmt::format("{} bytes before the start of {}", distance(nearest), buffer);
  if (nearest->holds(address, 1)) return fmt::format("at byte {} of {}", address - plan.address, buffer);
  if (distance(nearest) == 0) return "just past the end of " + buffer;
  return fmt::format("{} bytes past the end of {}", distance(nearest), buffer);
}

void DeviceMemory::dump(std::string_view name, const std::filesystem::path& file) const {
  Buffer& buffer = named(name);
  write_file(file, format_npy(buffer.plan().type, buffer.whole()));
}

}  // namespace gpusim::sim
