#include "sim/launch/launch_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "isa/support/words.hpp"
#include "sim/launch/input.hpp"
#include "sim/launch/launch.hpp"

namespace gpusim::sim {
namespace {

const std::vector<std::string> kKeys{"schema", "program", "kernel", "grid", "block", "shared_bytes", "args", "globals"};
// Far above any real file; it stops aliases from expanding without end.
constexpr std::size_t kMostBytesOfValues = std::size_t{64} << 20;

Position position_of(const YAML::Mark& mark) {
  if (mark.is_null()) return {};
  return {static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1)};
}

class LaunchReader {
 public:
  LaunchReader(const std::string& text, const std::filesystem::path& file) : text_(text), file_(file) {}

  LaunchFile read() {
    const YAML::Node root = load();
    for_each_entry(
        root, "a launch, starting with a line such as 'program: kernel.ptx'",
        [&](const std::string& key, const YAML::Node& at, const YAML::Node& value) { read_entry(key, at, value); });
    if (result_.programs.empty()) refuse(root, "a launch file needs 'program', the file that holds the kernel");
    return std::move(result_);
  }

 private:
  YAML::Node load() const {
    // YAML forbids tabs as indentation, but editors write them.
    std::string spaced = text_;
    std::ranges::replace(spaced, '\t', ' ');
    try {
      const std::vector<YAML::Node> documents = YAML::LoadAll(spaced);
      if (documents.size() > 1 && !documents[1].IsNull())
        refuse(documents[1], "a file holds one launch; remove the '---'");
      return documents.empty() ? YAML::Node() : documents[0];
    } catch (const YAML::Exception& error) {
      throw InputError(file_.string(), text_, position_of(error.mark), error.msg);
    }
  }

  [[noreturn]] void refuse(const YAML::Node& at, std::string_view message) const {
    throw InputError(file_.string(), text_, position_of(at.Mark()), message);
  }

  template <class Action>
  void for_each_entry(const YAML::Node& map, std::string_view expected, const Action& action) const {
    if (!map.IsMap()) refuse(map, fmt::format("expected {}", expected));
    std::set<std::string> seen;
    for (const auto& entry : map) {
      const std::string key = lower_case(entry.first.Scalar());
      if (!seen.insert(key).second) refuse(entry.first, fmt::format("'{}' is given twice", key));
      if (entry.second.IsNull() && key != "args" && key != "globals") {
        refuse(entry.first,
               fmt::format("'{}' has no value{}", key,
                           key.find(':') == std::string::npos ? "" : "; YAML needs a space after a colon"));
      }
      action(key, entry.first, entry.second);
    }
  }

  const std::string& scalar(const YAML::Node& node) {
    if (!node.IsScalar()) refuse(node, "expected a plain value");
    value_bytes_ += node.Scalar().size() + 1;
    if (value_bytes_ > kMostBytesOfValues) refuse(node, "the file holds too many values");
    return node.Scalar();
  }

  std::string joined(const YAML::Node& node) {
    if (!node.IsSequence()) return scalar(node);
    std::string text;
    for (const YAML::Node& item : node) text += (text.empty() ? "" : ",") + scalar(item);
    return text;
  }

  void read_entry(const std::string& key, const YAML::Node& at, const YAML::Node& value) {
    isa::LaunchSpec& launch = result_.launch;
    if (key == "schema") {
      if (scalar(value) != "1") refuse(value, "this gpusim reads launch files of schema 1");
    } else if (key == "program") {
      if (!value.IsSequence()) add_program(value);
      for (const YAML::Node& item : value) add_program(item);
    } else if (key == "kernel") {
      launch.kernel = scalar(value);
    } else if (key == "grid" || key == "block") {
      (key == "grid" ? launch.grid : launch.block) = read_dimensions(key, value);
    } else if (key == "shared_bytes") {
      const auto bytes = parse_integer(scalar(value));
      if (!bytes || *bytes < 0 || *bytes > INT32_MAX) refuse(value, "expected a number of bytes, such as 16 KiB");
      launch.shared_bytes = static_cast<std::uint32_t>(*bytes);
    } else if (key == "args" || key == "globals") {
      if (!value.IsSequence() && !value.IsNull()) refuse(value, "expected a list, with '- ' before each entry");
      if (value.size() > 4 * kMaxBuffers) refuse(value, "the list is too long");
      for (const YAML::Node& item : value)
        (key == "args" ? launch.arguments : launch.globals).push_back(read_data(item));
    } else {
      refuse(at, fmt::format("unknown key '{}'; {}", key, suggest(key, kKeys)));
    }
  }

  std::filesystem::path path_of(const YAML::Node& node) {
    std::string path = scalar(node);
    std::ranges::replace(path, '\\', '/');
    return file_.parent_path() / path;
  }

  void add_program(const YAML::Node& node) {
    std::error_code error;
    if (!std::filesystem::exists(result_.programs.emplace_back(path_of(node)), error)) {
      refuse(node, fmt::format("there is no file {}; paths start from the launch file's folder",
                               result_.programs.back().string()));
    }
  }

  isa::Dim3 read_dimensions(const std::string& key, const YAML::Node& value) {
    const std::string text = joined(value);
    try {
      return parse_dimensions(text, key);
    } catch (const InputError& error) {
      refuse(value, error.what());
    }
  }

  isa::DataSpec read_data(const YAML::Node& entry) {
    isa::DataSpec spec{.origin = file_.string(), .position = position_of(entry.Mark())};
    const auto add = [&](const std::string& key, const YAML::Node& at, const YAML::Node& value) {
      spec.fields.push_back({key, key == "file" ? path_of(value).string() : joined(value), position_of(at.Mark())});
    };
    for_each_entry(entry, "an entry such as {name: n, type: i32, value: 64}",
                   [&](const std::string& key, const YAML::Node& at, const YAML::Node& value) {
                     if (key == "name") {
                       spec.name = scalar(value);
                     } else if (key == "texture") {
                       for_each_entry(value, "a shape such as {width: 64, height: 64}",
                                      [&](const std::string& inner, const YAML::Node& inner_at,
                                          const YAML::Node& item) { add("texture." + inner, inner_at, item); });
                     } else {
                       add(key, at, value);
                     }
                   });
    return spec;
  }

  const std::string& text_;
  const std::filesystem::path& file_;
  LaunchFile result_;
  std::size_t value_bytes_ = 0;
};

}  // namespace

LaunchFile parse_launch_file(const std::string& text, const std::filesystem::path& file) {
  return LaunchReader(text, file).read();
}

}  // namespace gpusim::sim
