#include "sim/config/yaml/tree_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kMostExpandedBytes = std::size_t{64} << 20;
constexpr std::string_view kMergeKey = "<<";

}  // namespace

Position TreeBuilder::position_of(const YAML::Mark& mark) const {
  return mark.is_null() ? Position{1, 1} : text_.in_original(mark.line, mark.column);
}

std::optional<Position> TreeBuilder::innermost_open() const {
  if (open_.empty()) return std::nullopt;
  return open_.back().node.at;
}

// At a token that can start no value, such as a comma, yaml-cpp reports empty documents without end.
void TreeBuilder::OnDocumentStart(const YAML::Mark& mark) {
  if (std::exchange(document_offset_, mark.pos) == mark.pos)
    source_.refuse(position_of(mark), "no key or value can start with this character; remove it, or put it in quotes");
}

void TreeBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  add_leaf({Kind::Nothing, position_of(mark)}, anchor);
}

void TreeBuilder::OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                           const std::string& value) {
  add_leaf({Kind::Scalar, position_of(mark), value}, anchor);
}

void TreeBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const auto found = anchored_.find(anchor);
  if (found == anchored_.end()) source_.refuse(position_of(mark), "an alias cannot stand inside what it names");
  check_limits(found->second, open_.size(), position_of(mark));
  extend_flow(position_of(mark));
  add(found->second, YAML::NullAnchor);
}

void TreeBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                                  YAML::EmitterStyle::value style) {
  open(Kind::List, mark, anchor, style);
}

void TreeBuilder::OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                             YAML::EmitterStyle::value style) {
  open(Kind::Map, mark, anchor, style);
}

void TreeBuilder::open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
  YamlNode node{kind, position_of(mark)};
  check_limits(node, open_.size(), node.at);
  extend_flow(node.at);
  const bool within_flow = !open_.empty() && open_.back().is_flow;
  const bool is_flow = within_flow || style == YAML::EmitterStyle::Flow;
  if (is_flow && !within_flow) flows_.push_back({node.at.line, node.at.line});
  open_.push_back({std::move(node), anchor, is_flow, std::nullopt});
}

void TreeBuilder::close() {
  OpenCollection closed = std::move(open_.back());
  open_.pop_back();
  if (closed.node.kind == Kind::Map) merge_inherited(closed.node);
  add(std::move(closed.node), closed.anchor);
}

void TreeBuilder::add_leaf(YamlNode node, YAML::anchor_t anchor) {
  check_limits(node, open_.size(), node.at);
  extend_flow(node.at);
  add(std::move(node), anchor);
}

void TreeBuilder::add(YamlNode node, YAML::anchor_t anchor) {
  if (anchor != YAML::NullAnchor) {
    check_limits(node, 0, node.at);
    anchored_[anchor] = node;
  }
  if (open_.empty()) {
    if (node.kind == Kind::Nothing) return;
    if (root_.kind != Kind::Nothing)
      source_.refuse(node.at, "a file holds one launch, architecture or study; remove the '---' above");
    root_ = std::move(node);
    return;
  }
  OpenCollection& parent = open_.back();
  if (parent.node.kind == Kind::Map && !parent.key) {
    if (node.kind != Kind::Scalar) source_.refuse(node.at, "expected a name as the key");
    parent.key = std::move(node);
    return;
  }
  if (parent.key) {
    node.key = std::move(parent.key->text);
    node.key_at = parent.key->at;
    parent.key.reset();
  }
  parent.node.items.push_back(std::move(node));
}

void TreeBuilder::extend_flow(Position at) {
  if (!open_.empty() && open_.back().is_flow) flows_.back().last = std::max(flows_.back().last, at.line);
}

// Counts the node, and all below it, towards the limits.
void TreeBuilder::check_limits(const YamlNode& node, std::size_t depth, Position blamed) {
  if (depth > kMaxYamlDepth)
    source_.refuse(blamed, fmt::format("this is too deeply nested; the limit is {} levels", kMaxYamlDepth));
  bytes_ += node.text.size() + node.key.size();
  if (++values_ > kMaxYamlValues || bytes_ > kMostExpandedBytes) {
    source_.refuse(blamed, fmt::format("the file holds too many values; with aliases written out, the limit is {} "
                                       "values and {} MiB",
                                       kMaxYamlValues, kMostExpandedBytes >> 20));
  }
  for (const YamlNode& item : node.items) check_limits(item, depth + 1, blamed);
}

// A map's own keys win over those that `<<` brings, and earlier ones over later.
void TreeBuilder::merge_inherited(YamlNode& map) const {
  if (std::ranges::count(map.items, kMergeKey, &YamlNode::key) == 0) return;
  std::set<std::string> taken;
  for (const YamlNode& item : map.items) {
    if (!taken.insert(lower_case(item.key)).second && item.key == kMergeKey)
      source_.refuse(item.key_at, "'<<' is given twice; list the maps, as in <<: [*a, *b]");
  }
  std::vector<YamlNode> merged;
  const auto inherit = [&](const YamlNode& base) {
    if (base.kind != Kind::Map) source_.refuse(base.at, "'<<' takes a map or a list of maps, such as *defaults");
    std::ranges::copy_if(base.items, std::back_inserter(merged),
                         [&](const YamlNode& item) { return !taken.contains(lower_case(item.key)); });
    for (const YamlNode& item : base.items) taken.insert(lower_case(item.key));
  };
  for (YamlNode& item : map.items) {
    if (item.key != kMergeKey) {
      merged.push_back(std::move(item));
    } else if (item.kind == Kind::List) {
      std::ranges::for_each(item.items, inherit);
    } else {
      inherit(item);
    }
  }
  map.items = std::move(merged);
}

}  // namespace gpusim::sim
