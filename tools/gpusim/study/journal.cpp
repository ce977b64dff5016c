#include "tools/gpusim/study/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

#include "isa/support/error.hpp"

namespace gpusim::study {
namespace {

namespace fs = std::filesystem;

// A line is "CHECKSUM PARAMETERS INPUTS TEXT".
constexpr std::size_t kFieldWidth = 17;
constexpr std::size_t kTextStart = 3 * kFieldWidth;
constexpr std::string_view kExtension = ".log";

// Nothing if the checksum is wrong.
std::optional<PointKey> key_of(std::string_view line) {
  if (line.size() < kTextStart) return std::nullopt;
  std::array<Digest, 3> fields{};
  for (std::size_t i = 0; i < fields.size(); ++i)
    std::from_chars(&line[i * kFieldWidth], &line[(i + 1) * kFieldWidth - 1], fields[i], 16);
  if (fields[0] != digest_of(line.substr(kFieldWidth))) return std::nullopt;
  return PointKey{fields[1], fields[2]};
}

std::pair<Digest, Digest> sort_key(PointKey key) { return {key.parameters, key.inputs}; }

}  // namespace

Journal::Journal(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
    if (file.path().extension() != kExtension) continue;
    std::ifstream stream(file.path(), std::ios::binary);
    if (!stream) throw InputError(fmt::format("cannot read {}", file.path().string()));
    std::uint64_t offset = 0;
    for (std::string line; std::getline(stream, line); offset += line.size() + 1) {
      if (const std::optional<PointKey> key = key_of(line))
        entries_.push_back({*key, static_cast<std::uint32_t>(files_.size()), offset});
    }
    files_.push_back(file.path());
  }
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return sort_key(entry.key); });
}

const Journal::Entry* Journal::find(PointKey key) const {
  const auto found =
      std::ranges::lower_bound(entries_, sort_key(key), {}, [](const Entry& entry) { return sort_key(entry.key); });
  return found != entries_.end() && sort_key(found->key) == sort_key(key) ? &*found : nullptr;
}

bool Journal::knows(Digest parameters) const {
  return std::ranges::binary_search(entries_, parameters, {}, [](const Entry& entry) { return entry.key.parameters; });
}

std::string Journal::read(PointKey key) const {
  std::string line;
  if (const Entry* entry = find(key))
    std::getline(std::ifstream(files_[entry->file], std::ios::binary).seekg(static_cast<std::streamoff>(entry->offset)),
                 line);
  if (!key_of(line)) throw InputError("the study's journal changed while it was read; run the study again");
  return line.substr(kTextStart);
}

JournalWriter::JournalWriter(const fs::path& folder, std::string_view name)
    : file_(folder / fmt::format("{}{}", name, kExtension)) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  descriptor_ = open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
  // Some cluster file systems have no locks at all.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(fmt::format("another gpusim is running this study, and writing {}", file_.string()));
  }
}

JournalWriter::~JournalWriter() {
  fsync(descriptor_);
  close(descriptor_);
}

void JournalWriter::append(PointKey key, std::string_view text) {
  const std::string body = fmt::format("{:016x} {:016x} {}", key.parameters, key.inputs, text);
  // The line break comes first, so that an entry never continues one that was cut short.
  const std::string entry = fmt::format("\n{:016x} {}", digest_of(body), body);
  const std::lock_guard lock(mutex_);
  for (std::string_view rest = entry; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail();
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  const auto now = std::chrono::steady_clock::now();
  if (now < next_sync_) return;
  next_sync_ = now + std::chrono::seconds(5);
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void JournalWriter::fail() const {
  throw InputError(fmt::format("cannot write {}: {}; finished points are kept, and the same command goes on from them",
                               file_.string(), std::generic_category().message(errno)));
}

}  // namespace gpusim::study
