#include "isa/support/virtual_files.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

#include "isa/support/digest.hpp"

namespace gpusim {
namespace {

struct VirtualFolder {
  std::mutex mutex;
  std::multimap<std::string, std::shared_ptr<const std::string>> files;
};

// Never destroyed, since a file may outlive static objects.
VirtualFolder& virtual_folder() {
  static auto* const kFolder = new VirtualFolder;
  return *kFolder;
}

}  // namespace

VirtualFile::VirtualFile(std::string text, const std::string& extension)
    : name_(fmt::format("source-{:.12}{}", long_digest_of(text), extension)) {
  const std::scoped_lock lock(virtual_folder().mutex);
  virtual_folder().files.emplace(name_, std::make_shared<const std::string>(std::move(text)));
}

VirtualFile::~VirtualFile() {
  const std::scoped_lock lock(virtual_folder().mutex);
  virtual_folder().files.erase(virtual_folder().files.find(name_));
}

// Compilers may have put the working folder before the name.
std::shared_ptr<const std::string> find_virtual_file(const std::filesystem::path& path) {
  const std::scoped_lock lock(virtual_folder().mutex);
  const auto found = virtual_folder().files.find(path.filename().string());
  return found == virtual_folder().files.end() ? nullptr : found->second;
}

}  // namespace gpusim
