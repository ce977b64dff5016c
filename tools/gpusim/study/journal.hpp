// The finished points of a study on disk: a folder of files that only grow, each with one writer. An entry carries a
// checksum, so one that was cut short counts as never written.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/digest.hpp"

namespace gpusim::study {

struct PointKey {
  Digest parameters = 0;
  Digest inputs = 0;  // of the files that the parameters name, and of the gpusim program
};

// An index of the entries in a folder. Their text stays on disk until it is read.
class Journal {
 public:
  explicit Journal(const std::filesystem::path& folder);

  bool has(PointKey key) const { return find(key) != nullptr; }
  // Whether the point ran, with these inputs or others.
  bool knows(Digest parameters) const;
  // Throws InputError.
  std::string read(PointKey key) const;

 private:
  struct Entry {
    PointKey key;
    std::uint32_t file = 0;
    std::uint64_t offset = 0;
  };

  const Entry* find(PointKey key) const;

  std::vector<std::filesystem::path> files_;
  std::vector<Entry> entries_;  // sorted by key
};

// Appends to one file of a journal, which it locks. Every member may throw InputError.
class JournalWriter {
 public:
  JournalWriter(const std::filesystem::path& folder, std::string_view name);
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;
  ~JournalWriter();

  // Thread-safe. `text` is one line, without its end.
  void append(PointKey key, std::string_view text);

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  int descriptor_ = -1;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_sync_;
};

}  // namespace gpusim::study
