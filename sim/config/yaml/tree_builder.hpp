// Builds YamlNodes from yaml-cpp's events. yaml-cpp's own tree shares aliased nodes, so each reader would have to guard
// against cycles and blow-up; here aliases are copied, within limits.
#pragma once

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/config/yaml/document.hpp"
#include "sim/config/yaml/tabs.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxYamlValues = 1'000'000;
inline constexpr std::size_t kMaxYamlDepth = 32;

// Every event may throw InputError.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const YamlSource& source, const UntabbedText& text) : source_(source), text_(text) {}

  YamlNode take() { return std::move(root_); }
  Position position_of(const YAML::Mark& mark) const;
  // The start of the innermost list or map that is still open.
  std::optional<Position> innermost_open() const;
  const std::vector<FlowLines>& flows() const { return flows_; }

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override { close(); }

 private:
  struct OpenCollection {
    YamlNode node;
    YAML::anchor_t anchor;
    bool is_flow;
    std::optional<YamlNode> key;  // waiting for its value
  };

  void open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style);
  void close();
  void add_leaf(YamlNode node, YAML::anchor_t anchor);
  void add(YamlNode node, YAML::anchor_t anchor);
  void extend_flow(Position at);
  void check_limits(const YamlNode& node, std::size_t depth, Position blamed);
  void merge_inherited(YamlNode& map) const;

  const YamlSource& source_;
  const UntabbedText& text_;
  YamlNode root_;
  std::vector<OpenCollection> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;
  std::vector<FlowLines> flows_;
  std::optional<int> document_offset_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace gpusim::sim
