#include "sim/api/runtime/core/host_process.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <sstream>
#include <vector>

#include "sim/api/runtime/core/connection.hpp"

namespace gpusim::runtime {
namespace {

struct HostMapping {
  Address first = 0, end = 0, offset = 0;
  std::string access, name;
};

// From proc_pid_maps(5), cut to the range.
std::vector<HostMapping> mappings_within(protocol::Range range) {
  std::vector<HostMapping> found;
  std::ifstream lines("/proc/self/maps");
  for (std::string line; std::getline(lines, line);) {
    HostMapping mapping;
    char dash = 0;
    std::string device, inode;
    std::istringstream(line) >> std::hex >> mapping.first >> dash >> mapping.end >> mapping.access >> mapping.offset >>
        device >> inode >> mapping.name;
    const Address first = std::max(mapping.first, range.address);
    mapping.offset += first - mapping.first;
    mapping.first = first;
    mapping.end = std::min(mapping.end, range.address + range.bytes);
    if (mapping.first < mapping.end) found.push_back(mapping);
  }
  return found;
}

void map_file_over(protocol::Range pages, Address offset, int sharing) {
  if (mmap(pointer_to(pages.address), pages.bytes, PROT_READ | PROT_WRITE, MAP_FIXED | sharing, shared_file(),
           static_cast<off_t>(offset)) == MAP_FAILED)
    end_program("the host has no room to map registered memory");
}

}  // namespace

// The folder has two links, and one for each thread.
bool has_other_threads() {
  struct stat threads {};
  return stat("/proc/self/task", &threads) != 0 || threads.st_nlink != 3;
}

bool can_share_pages(protocol::Range pages) {
  const std::vector<HostMapping> mappings = mappings_within(pages);
  const auto is_plain = [](const HostMapping& mapping) {
    return mapping.access == "rw-p" && mapping.name != "[stack]" && !mapping.name.starts_with("/anon_hugepage");
  };
  return !has_other_threads() && !mappings.empty() && std::all_of(mappings.begin(), mappings.end(), is_plain);
}

void share_pages(protocol::Range pages, Address on_device) {
  for (size_t done = 0; done < pages.bytes;) {
    const ssize_t written = pwrite(shared_file(), pointer_to(pages.address + done), pages.bytes - done,
                                   static_cast<off_t>(on_device + done));
    if (written <= 0) end_program("the host has no room to share registered memory");
    done += written;
  }
  map_file_over(pages, on_device, MAP_SHARED);
}

// A private view loses no write of another thread, as copying would. Writing each page then parts it from the file.
void unshare_pages(protocol::Range pages) {
  for (const HostMapping& mapping : mappings_within(pages)) {
    if (mapping.access != "rw-s" || mapping.name != "/memfd:gpusim") continue;
    map_file_over({mapping.first, mapping.end - mapping.first}, mapping.offset, MAP_PRIVATE);
    for (Address page = mapping.first; page < mapping.end; page += page_bytes()) {
      const std::atomic_ref first_byte(*pointer_to(page));
      std::byte seen = first_byte.load();
      while (!first_byte.compare_exchange_weak(seen, seen)) continue;
    }
  }
}

}  // namespace gpusim::runtime
