#include "sim/input/npz.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(const std::string& file) {
  int code = 0;
  Archive archive(zip_open(file.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive) return archive;
  throw InputError(code == ZIP_ER_NOENT
                       ? fmt::format("{}: there is no such file{}", file, suggest_file(file))
                       : fmt::format("{}: not a whole .npz archive; write one with numpy.savez", file));
}

// It grows as the bytes come, since an archive may claim any size.
std::string read_member(const Archive& archive, std::size_t index, const std::string& name) {
  constexpr std::size_t kStep = 1 << 20;
  zip_stat_t claimed{};
  if (zip_stat_index(archive.get(), index, 0, &claimed) == 0 && claimed.size > kMaxArrayBytes)
    throw InputError(fmt::format("{}: larger than the limit of {} GiB", name, kMaxArrayBytes >> 30));
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!member) throw InputError(fmt::format("{}: {}", name, zip_strerror(archive.get())));
  std::string content;
  for (zip_int64_t got = 1; got > 0 && content.size() <= claimed.size;) {
    const std::size_t before = content.size();
    content.resize(before + kStep);
    got = zip_fread(member.get(), content.data() + before, kStep);
    if (got < 0) throw InputError(fmt::format("{}: {}", name, zip_file_strerror(member.get())));
    content.resize(before + got);
  }
  return content;
}

}  // namespace

NpyArray read_array(const std::filesystem::path& file, const std::string& entry) {
  const std::string text = file.string(), lower = lower_case(text);
  const std::size_t mark = lower.ends_with(".npz") ? lower.size() - 4 : lower.rfind(".npz:");
  if (mark == std::string::npos) return read_npy(file);
  const std::string path = text.substr(0, mark + 4), chosen = text.substr(std::min(mark + 5, text.size()));
  const Archive archive = open_archive(path);
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* name = zip_get_name(archive.get(), index, 0);
    std::string& array = names.emplace_back(name != nullptr ? name : "");
    if (array.ends_with(".npy")) array.resize(array.size() - 4);
  }
  const std::string wanted = !chosen.empty() ? chosen : names.size() == 1 ? names[0] : entry;
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end())
    throw InputError(
        fmt::format("{} has no array '{}'; {}, written as {}:NAME", path, wanted, suggest(wanted, names), path));
  const std::string name = fmt::format("{}:{}", path, wanted);
  return parse_npy(read_member(archive, found - names.begin(), name), name);
}

}  // namespace gpusim::sim
