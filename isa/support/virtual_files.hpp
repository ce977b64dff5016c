// Text that is read as a file but lies in memory, such as source that a Python script holds in a string.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace gpusim {

// While one of them lives, read_text_file and is_readable find the text under a name that ends in `extension`.
class VirtualFile {
 public:
  VirtualFile(std::string text, const std::string& extension);
  VirtualFile(const VirtualFile&) = delete;
  VirtualFile& operator=(const VirtualFile&) = delete;
  ~VirtualFile();

  // It depends on the text alone, so that cached builds are found again.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// Null if no such file lives.
std::shared_ptr<const std::string> find_virtual_file(const std::filesystem::path& path);

}  // namespace gpusim
