#include "sim/api/runtime/core/managed.hpp"

#include <algorithm>
#include <utility>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/step_function.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

constexpr int kHostDevice = -1, kNoDevice = -2;

struct PageAdvice {
  bool is_read_mostly = false, is_accessed_by_device = false, is_accessed_by_host = false;
  Location preferred, prefetched;
};

using AdviceByAddress = StepFunction<Address, PageAdvice>;
AdviceByAddress& page_advice() { return process_wide<AdviceByAddress>(); }

std::pair<Address, Address> pages_around(Address first, size_t bytes) {
  return {first - first % page_bytes(), round_up(first + bytes, page_bytes())};
}

std::pair<Address, Address> managed_pages(const void* pointer, size_t bytes) {
  const Allocation allocation = allocation_at(address_of(pointer));
  require(bytes != 0 && allocation.kind == MemoryKind::Managed && allocation.holds(address_of(pointer), bytes));
  return pages_around(address_of(pointer), bytes);
}

Location location_of(int device) {
  return device == kHostDevice ? Location{LocationKind::Host} : Location{LocationKind::Device, device};
}

int device_of(Location location) {
  if (location.kind == LocationKind::None) return kNoDevice;
  return location.kind == LocationKind::Device ? location.id : kHostDevice;
}

Location checked_location(Location location, Error if_no_such_device) {
  require(location.kind >= LocationKind::Device && location.kind <= LocationKind::NearestHostNuma);
  require(location.kind != LocationKind::Device || location.id == 0, if_no_such_device);
  return location.kind == LocationKind::Host ? Location{LocationKind::Host} : location;
}

// What holds for every page.
PageAdvice common_advice(const void* pointer, size_t bytes) {
  const auto [first, end] = managed_pages(pointer, bytes);
  auto step = page_advice().step_at(first);
  PageAdvice common = step->second;
  for (; step != page_advice().end() && step->first < end; ++step) {
    const PageAdvice& page = step->second;
    common.is_read_mostly &= page.is_read_mostly;
    common.is_accessed_by_device &= page.is_accessed_by_device;
    common.is_accessed_by_host &= page.is_accessed_by_host;
    if (common.preferred != page.preferred) common.preferred = {};
    if (common.prefetched != page.prefetched) common.prefetched = {};
  }
  return common;
}

}  // namespace

void forget_advice(const Allocation& allocation) {
  const auto [first, end] = pages_around(allocation.address, allocation.bytes);
  page_advice().update(first, end, [](PageAdvice& page) { page = {}; });
}

void advise(const void* pointer, size_t bytes, Advice advice, Location location) {
  require(advice >= Advice::SetReadMostly && advice <= Advice::UnsetAccessedBy);
  const auto [first, end] = managed_pages(pointer, bytes);
  if (advice == Advice::SetPreferredLocation || advice >= Advice::SetAccessedBy)
    location = checked_location(location, Error::InvalidValue);
  page_advice().update(first, end, [&](PageAdvice& page) {
    if (advice <= Advice::UnsetReadMostly) {
      page.is_read_mostly = advice == Advice::SetReadMostly;
    } else if (advice <= Advice::UnsetPreferredLocation) {
      page.preferred = advice == Advice::SetPreferredLocation ? location : Location{};
    } else {
      bool& is_accessed = location.kind == LocationKind::Device ? page.is_accessed_by_device : page.is_accessed_by_host;
      is_accessed = advice == Advice::SetAccessedBy;
    }
  });
}

void prefetch(const void* pointer, size_t bytes, Location location, unsigned flags, Stream* stream) {
  require(flags == 0);
  forbid_in_capture(find_stream(stream));
  const auto [first, end] = managed_pages(pointer, bytes);
  location = checked_location(location, Error::InvalidDevice);
  page_advice().update(first, end, [&](PageAdvice& page) { page.prefetched = location; });
}

void advise_for_device(const void* pointer, size_t bytes, Advice advice, int device) {
  advise(pointer, bytes, advice, location_of(device));
}

void prefetch_to_device(const void* pointer, size_t bytes, int device, Stream* stream) {
  prefetch(pointer, bytes, location_of(device), 0, stream);
}

void attach_to_stream(Stream* stream, void* pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kGlobal = 1, kHost = 2, kSingle = 4;
  const bool is_legacy = find_stream(stream).is_legacy;
  require(flags == kGlobal || flags == kHost || (flags == kSingle && !is_legacy));
  const Allocation allocation = allocation_at(address_of(pointer));
  require(allocation.kind == MemoryKind::Managed && allocation.address == address_of(pointer));
  require(bytes == 0 || bytes == allocation.bytes);
}

void get_range_attribute(int* values, size_t value_bytes, RangeAttribute attribute, const void* pointer, size_t bytes) {
  const PageAdvice common = common_advice(pointer, bytes);
  const size_t count = value_bytes / sizeof(int);
  require(values != nullptr && count != 0 && value_bytes % sizeof(int) == 0);
  require(count == 1 || attribute == RangeAttribute::AccessedBy);
  const auto id_of = [](Location location) {
    return location.kind == LocationKind::HostNuma ? location.id : device_of(location);
  };
  switch (attribute) {
    case RangeAttribute::ReadMostly: *values = common.is_read_mostly; return;
    case RangeAttribute::PreferredDevice: *values = device_of(common.preferred); return;
    case RangeAttribute::LastPrefetchDevice: *values = device_of(common.prefetched); return;
    case RangeAttribute::PreferredLocationKind: *values = static_cast<int>(common.preferred.kind); return;
    case RangeAttribute::PreferredLocationId: *values = id_of(common.preferred); return;
    case RangeAttribute::LastPrefetchLocationKind: *values = static_cast<int>(common.prefetched.kind); return;
    case RangeAttribute::LastPrefetchLocationId: *values = id_of(common.prefetched); return;
    case RangeAttribute::AccessedBy: {
      std::fill_n(values, count, kNoDevice);
      size_t next = 0;
      if (common.is_accessed_by_device) values[next++] = 0;
      if (common.is_accessed_by_host && next < count) values[next] = kHostDevice;
      return;
    }
  }
  fail(Error::InvalidValue);
}

void get_range_attributes(int** values, const size_t* value_bytes, const RangeAttribute* attributes, size_t count,
                          const void* pointer, size_t bytes) {
  require(values != nullptr && value_bytes != nullptr && attributes != nullptr);
  for (size_t i = 0; i < count; ++i) get_range_attribute(values[i], value_bytes[i], attributes[i], pointer, bytes);
}

}  // namespace gpusim::runtime
