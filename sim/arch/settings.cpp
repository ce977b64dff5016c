#include "sim/arch/settings.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <set>

namespace gpusim::sim {
namespace {

// Far above any real file; they stop aliases from expanding without end.
constexpr int kDeepestNesting = 6;
constexpr std::size_t kMostKeys = 4096;

Position position_of(const YAML::Mark& mark) {
  if (mark.is_null()) return {};
  return {static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1)};
}

class Flattener {
 public:
  explicit Flattener(std::shared_ptr<const SettingSource> source) : source_(std::move(source)) {}

  YAML::Node parse(const std::string& text) const {
    try {
      return YAML::Load(text);
    } catch (const YAML::Exception& error) {
      throw InputError(source_->name, source_->text, position_of(error.mark), error.msg);
    }
  }

  void add_map(const YAML::Node& map, const std::string& prefix, int depth) {
    for (const auto& entry : map) {
      if (!entry.first.IsScalar()) refuse(entry.first, "expected a name as the key");
      add(prefix + entry.first.Scalar(), entry.first, entry.second, depth);
    }
  }

  void add(const std::string& key, const YAML::Node& key_node, const YAML::Node& value, int depth) {
    if (!seen_.insert(key).second) refuse(key_node, fmt::format("'{}' is given twice", key));
    if (depth > kDeepestNesting || seen_.size() > kMostKeys) refuse(key_node, "too many or too deeply nested keys");
    if (value.IsMap() && value.size() != 0) return add_map(value, key + ".", depth + 1);
    if (value.IsNull()) refuse(key_node, fmt::format("'{}' has no value", key));

    Setting setting{{}, !value.IsScalar(), source_, position_of(key_node.Mark()), position_of(value.Mark())};
    if (value.IsScalar()) setting.items.push_back(value.Scalar());
    for (const auto& item : value) {
      if (!item.IsScalar()) refuse(item, fmt::format("the items of '{}' must be plain values", key));
      setting.items.push_back(item.Scalar());
    }
    settings_.emplace(key, std::move(setting));
  }

  [[noreturn]] void refuse(const YAML::Node& node, std::string_view message) const {
    throw InputError(source_->name, source_->text, position_of(node.Mark()), message);
  }

  Settings take() { return std::move(settings_); }

 private:
  std::shared_ptr<const SettingSource> source_;
  std::set<std::string> seen_;
  Settings settings_;
};

}  // namespace

void Setting::refuse_key(std::string_view message) const {
  throw InputError(source->name, source->text, key_at, message);
}

void Setting::refuse_value(std::string_view message) const {
  throw InputError(source->name, source->text, value_at, message);
}

Settings parse_settings(std::string name, std::string text, std::string_view example) {
  const auto source = std::make_shared<const SettingSource>(SettingSource{std::move(name), std::move(text)});
  Flattener flattener(source);
  const YAML::Node root = flattener.parse(source->text);
  if (!root.IsMap()) flattener.refuse(root, fmt::format("expected keys and values, such as '{}'", example));
  flattener.add_map(root, "", 1);
  return flattener.take();
}

Settings parse_override(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE, such as l2.latency=300", assignment));
  }
  Flattener flattener(std::make_shared<const SettingSource>(SettingSource{"--set", assignment}));
  // The padding keeps the value's columns those of the whole assignment.
  const YAML::Node value = flattener.parse(std::string(equals + 1, ' ') + assignment.substr(equals + 1));
  flattener.add(assignment.substr(0, equals), flattener.parse("key"), value, 1);
  return flattener.take();
}

}  // namespace gpusim::sim
