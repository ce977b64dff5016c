#include "sim/config/settings.hpp"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kMostKeys = 4096;
constexpr std::size_t kLongestKey = 1024;

enum class KeyCase : std::uint8_t { Lower, AsWritten };

// Turns nested maps into dotted keys.
class Flattener {
 public:
  Flattener(YamlSource source, KeyCase key_case)
      : source_(std::make_shared<const YamlSource>(std::move(source))), key_case_(key_case) {}

  Settings read_file(std::string_view example, std::initializer_list<std::string_view> format_keys) && {
    YamlNode root = parse_yaml(*source_);
    if (root.kind != Kind::Map)
      source_->refuse(root.at, fmt::format("expected keys and values, such as '{}'", example));
    take_format(*source_, root, format_keys);
    for (const YamlNode& item : root.items) add("", item);
    return std::move(settings_);
  }

  Settings read_assignment(std::size_t equals) && {
    YamlNode value = parse_yaml(*source_, equals + 1);
    value.key = source_->text.substr(0, equals);
    value.key_at = {1, 1};
    add("", value);
    return std::move(settings_);
  }

 private:
  void add(const std::string& prefix, const YamlNode& node) {
    const std::string key = prefix + (key_case_ == KeyCase::Lower ? lower_case(node.key) : node.key);
    if (seen_.size() == kMostKeys || key.size() > kLongestKey) {
      source_->refuse(node.key_at, fmt::format("too many or too long keys; the limit is {} keys of {} characters",
                                               kMostKeys, kLongestKey));
    }
    if (const auto [first, is_new] = seen_.emplace(key, node.key_at.line); !is_new)
      source_->refuse(node.key_at, fmt::format("'{}' is given twice, first on line {}", key, first->second));
    if (node.kind == Kind::Nothing) refuse_missing_value(*source_, node);
    if (node.kind == Kind::Map && !node.items.empty()) {
      nesting_.push_back(key.size());
      for (const YamlNode& item : node.items) add(key + ".", item);
      nesting_.pop_back();
      return;
    }
    Setting setting{{}, node.kind != Kind::Scalar, source_, node.key_at, node.at, {}, nesting_};
    for (const YamlNode& item : setting.is_list ? std::span(node.items) : std::span(&node, 1)) {
      if (item.kind != Kind::Scalar)
        source_->refuse(item.at, fmt::format("the items of '{}' must be plain values", key));
      setting.items.push_back(item.text);
      setting.items_at.push_back(item.at);
    }
    settings_.emplace(key, std::move(setting));
  }

  std::shared_ptr<const YamlSource> source_;
  KeyCase key_case_;
  std::vector<std::size_t> nesting_;
  std::map<std::string, std::uint32_t> seen_;  // with the line of each
  Settings settings_;
};

}  // namespace

Settings parse_arch_settings(YamlSource source) {
  return Flattener(std::move(source), KeyCase::Lower).read_file("extends: h100", {"format"});
}

Settings parse_study_settings(YamlSource source) {
  return Flattener(std::move(source), KeyCase::AsWritten).read_file("workload: kernel.isa", {"format", "version"});
}

Settings parse_arch_settings(const FieldOverride& change) {
  // Errors quote the key beside the value.
  YamlSource source{std::string(kOverrideOption), change.key + "=" + change.value};
  return Flattener(std::move(source), KeyCase::Lower).read_assignment(change.key.size());
}

}  // namespace gpusim::sim
