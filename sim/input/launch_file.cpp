#include "sim/input/launch_file.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "isa/front/data_fields.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/config/yaml/document.hpp"
#include "sim/input/dimensions.hpp"
#include "sim/input/input.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {
namespace {

using Kind = YamlNode::Kind;

const std::vector<std::string> kLaunchKeys{"schema", "program", "kernel", "grid",    "block",  "shared_bytes",
                                           "args",   "globals", "flags",  "cluster", "memory", "captured"};
const std::set<std::string_view> kKeysOfVersion2{"memory", "captured",       "address",        "handle",       "heap",
                                                 "pieces", "texture.border", "texture.layout", "texture.pitch"};
// The keys of an entry that hold further keys, and what they expect.
const std::map<std::string_view, std::string_view> kNestedKeys{
    {"texture", "a shape such as {width: 64, height: 64}"},
    {"tensor_map", "a map such as {shape: [256, 512], box: [64, 64], swizzle: 128}"},
    {"tensor_map.im2col", "corners such as {lower: [-1, -1], upper: [-1, -1]}"}};
constexpr std::size_t kMostEntries = 4 * kMaxBuffers;

class LaunchReader {
 public:
  LaunchReader(const std::string& text, const std::filesystem::path& file, std::vector<std::filesystem::path> programs)
      : source_{file.string(), text},
        folder_(file.parent_path()),
        has_other_programs_(!programs.empty()),
        result_{std::move(programs)} {}

  LaunchFile read() && {
    YamlNode root = parse_yaml(source_);
    version_ = take_format(source_, root, {"schema", "format"}, kLaunchFormat);
    result_.launch.origin = source_.name;
    result_.launch.position = root.at;
    for_each_entry(root, "a launch, starting with a line such as 'program: kernel.ptx'",
                   [&](const std::string& key, const YamlNode& value) { read_entry(key, value); });
    if (result_.programs.empty()) refuse(root, "a launch file needs 'program', the file that holds the kernel");
    return std::move(result_);
  }

 private:
  [[noreturn]] void refuse(const YamlNode& node, std::string_view message) const { source_.refuse(node.at, message); }

  template <class Action>
  void for_each_entry(const YamlNode& map, std::string_view expected, const Action& action) const {
    if (map.kind != Kind::Map) refuse(map, fmt::format("expected {}", expected));
    std::set<std::string> seen;
    for (const YamlNode& item : map.items) {
      const std::string key = lower_case(item.key);
      if (!seen.insert(key).second) source_.refuse(item.key_at, fmt::format("'{}' is given twice", key));
      if (item.kind == Kind::Nothing && key != "args" && key != "globals" && key != "memory")
        refuse_missing_value(source_, item);
      action(key, item);
    }
  }

  void require_version_for(const std::string& key, const YamlNode& value) const {
    if (version_ < kLaunchFormat && kKeysOfVersion2.contains(key))
      source_.refuse(value.key_at, fmt::format("'{}' is not in version {} of launch files; say 'schema: {}'", key,
                                               version_, kLaunchFormat));
  }

  const std::string& scalar(const YamlNode& node) const {
    if (node.kind != Kind::Scalar) refuse(node, "expected a plain value");
    return node.text;
  }

  std::string joined(const YamlNode& node) const {
    if (node.kind != Kind::List) return scalar(node);
    std::string text;
    for (const YamlNode& item : node.items) text += (text.empty() ? "" : ",") + scalar(item);
    return text;
  }

  void read_entry(const std::string& key, const YamlNode& value) {
    isa::LaunchSpec& launch = result_.launch;
    require_version_for(key, value);
    if (key == "program") {
      if (has_other_programs_) return;
      for (const YamlNode& item : value.kind == Kind::List ? std::span(value.items) : std::span(&value, 1))
        add_program(item);
    } else if (key == "flags") {
      if (value.kind == Kind::Scalar) result_.flags = split_command(value.text);
      if (value.kind == Kind::Map) refuse(value, "expected a list, such as [-O3, --use_fast_math]");
      for (const YamlNode& item : value.items) result_.flags.push_back(scalar(item));
    } else if (key == "kernel") {
      launch.kernel = scalar(value);
      launch.kernel_at = value.at;
    } else if (key == "grid") {
      launch.grid = read_dimensions(key, value);
      launch.grid_at = value.at;
    } else if (key == "block") {
      launch.block = read_dimensions(key, value);
      launch.block_at = value.at;
    } else if (key == "cluster") {
      launch.cluster = read_dimensions(key, value);
      launch.cluster_at = value.at;
    } else if (key == "shared_bytes") {
      const auto bytes = parse_integer(scalar(value));
      if (!bytes || *bytes < 0 || *bytes > INT32_MAX)
        refuse(value, "expected a number of bytes, such as 16 KiB" + number_hint(value.text));
      launch.shared_bytes = static_cast<std::uint32_t>(*bytes);
    } else if (key == "args") {
      launch.arguments = read_entries(value);
      launch.arguments_at = value.key_at;
    } else if (key == "globals") {
      launch.globals = read_entries(value);
    } else if (key == "memory") {
      launch.memory = read_entries(value);
    } else if (key == "captured") {
      launch.captured = scalar(value);
    } else {
      source_.refuse(value.key_at, fmt::format("unknown key '{}'; {}", key, suggest(key, kLaunchKeys)));
    }
  }

  void add_program(const YamlNode& node) {
    const std::filesystem::path& path = result_.programs.emplace_back(resolve_path(folder_, scalar(node)));
    if (std::error_code error; !std::filesystem::exists(path, error)) {
      refuse(node, fmt::format("there is no file {}; paths start from the launch file's folder{}", path.string(),
                               suggest_file(path)));
    }
    if (const auto problem = check_program_name(path)) refuse(node, *problem);
  }

  isa::Dim3 read_dimensions(const std::string& key, const YamlNode& value) const {
    const std::string text = joined(value);
    try {
      return parse_dimensions(text, key);
    } catch (const InputError& error) {
      refuse(value, error.what());
    }
  }

  std::vector<isa::DataSpec> read_entries(const YamlNode& list) const {
    if (list.kind != Kind::List && list.kind != Kind::Nothing)
      refuse(list, "expected a list, with '- ' before each entry");
    if (list.items.size() > kMostEntries)
      refuse(list, fmt::format("the list is too long; the limit is {} entries", kMostEntries));
    std::vector<isa::DataSpec> specs;
    specs.reserve(list.items.size());
    for (const YamlNode& item : list.items) specs.push_back(read_data(item));
    return specs;
  }

  isa::DataSpec read_data(const YamlNode& entry) const {
    isa::DataSpec spec{.origin = source_.name, .position = entry.at};
    // The name comes first, since messages about the other keys use it.
    for (const YamlNode& item : entry.items) {
      if (same_letters(item.key, "name") && item.kind != Kind::Nothing) spec.name = scalar(item);
    }
    for_each_entry(entry, "an entry such as {name: n, type: i32, value: 64}",
                   [&](const std::string& key, const YamlNode& value) {
                     if (key != "name") read_key(spec, key, value);
                   });
    return spec;
  }

  void read_key(isa::DataSpec& spec, const std::string& key, const YamlNode& value) const {
    require_version_for(key, value);
    if (const auto nested = kNestedKeys.find(key); nested != kNestedKeys.end()) {
      if (value.items.empty()) refuse(value, fmt::format("expected {}", nested->second));
      return for_each_entry(value, nested->second, [&](const std::string& inner, const YamlNode& item) {
        read_key(spec, key + "." + inner, item);
      });
    }
    read_replaceable_field(
        spec, key, isa::names_file(key) ? resolve_path(folder_, scalar(value)).string() : joined(value), value.key_at);
  }

  YamlSource source_;
  std::filesystem::path folder_;
  bool has_other_programs_;
  int version_ = kYamlFormat;
  LaunchFile result_;
};

}  // namespace

bool is_launch_file(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

LaunchFile parse_launch_file(const std::string& text, const std::filesystem::path& file,
                             std::vector<std::filesystem::path> programs) {
  return LaunchReader(text, file, std::move(programs)).read();
}

}  // namespace gpusim::sim
