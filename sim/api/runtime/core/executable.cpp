#include "sim/api/runtime/core/executable.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/graph.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/pools.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {

struct Executable {
  std::shared_ptr<Graph> graph;
  std::uint64_t flags = 0;
  Time end{};  // of its last launch, which the next waits for
};

namespace {

constexpr std::uint64_t kFreesOnLaunch = 1, kUpload = 2, kDeviceLaunch = 4, kInstantiateFlags = 15;

using Executables = Handles<Executable, Error::InvalidValue>;
Executables& executables() { return process_wide<Executables>(); }

// Lacks the nodes in and after a cycle.
std::vector<const Node*> execution_order(const Graph& graph) {
  std::unordered_map<const Node*, std::vector<const Node*>> dependents;
  std::unordered_map<const Node*, size_t> waits;
  std::map<std::uint64_t, const Node*> ready;
  for (const Node* node : graph.nodes) {
    for (const Edge& edge : node->dependencies) dependents[edge.from].push_back(node);
    waits[node] = node->dependencies.size();
    if (node->dependencies.empty()) ready[node->id] = node;
  }
  std::vector<const Node*> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).mapped());
    for (const Node* next : dependents[order.back()]) {
      if (--waits[next] == 0) ready[next->id] = next;
    }
  }
  return order;
}

bool has_cycle(const Graph& graph) {
  return execution_order(graph).size() != graph.nodes.size() ||
         std::any_of(graph.nodes.begin(), graph.nodes.end(), [](const Node* node) {
           const auto* child = std::get_if<ChildGraph>(&node->operation);
           return child != nullptr && has_cycle(*child->graph);
         });
}

// Nodes are paired in the order of their creation.
UpdateReport compare_for_update(const Graph& old, const Graph& wanted) {
  if (old.nodes.size() != wanted.nodes.size()) return {UpdateResult::TopologyChanged};
  std::unordered_map<const Node*, const Node*> partners;
  for (size_t i = 0; i < old.nodes.size(); ++i) partners[wanted.nodes[i]] = old.nodes[i];

  for (Node* node : wanted.nodes) {
    const Node& partner = *partners[node];
    if (partner.dependencies.size() != node->dependencies.size()) return {UpdateResult::TopologyChanged, node};
    for (size_t i = 0; i < partner.dependencies.size(); ++i) {
      Node* from = node->dependencies[i].from;
      if (partners[from] != partner.dependencies[i].from) return {UpdateResult::TopologyChanged, node, from};
    }
    if (partner.operation.index() != node->operation.index()) return {UpdateResult::NodeTypeChanged, node};
    if (changes_memory_kinds(partner.operation, node->operation)) return {UpdateResult::ParametersChanged, node};
    if (const auto* child = std::get_if<ChildGraph>(&node->operation)) {
      const UpdateReport report = compare_for_update(*std::get<ChildGraph>(partner.operation).graph, *child->graph);
      if (report.result != UpdateResult::Success) return report;
    }
  }
  return {};
}

Node& instance_of(Executable* executable, Node* node) { return clone_of(node, *executables().find(executable)->graph); }

Node& switchable_instance_of(Executable* executable, Node* node) {
  Node& instance = instance_of(executable, node);
  require(type_of(instance.operation) <= NodeType::Fill);
  return instance;
}

// What an earlier launch allocated must be free before the next.
void free_leftovers(const Executable& executable) {
  for (const Node* node : executable.graph->nodes) {
    const auto* allocation = std::get_if<AllocateBlock>(&node->operation);
    if (allocation == nullptr || !is_given_out(allocation->block->address)) continue;
    require((executable.flags & kFreesOnLaunch) != 0);
    return_to_pool(allocation->block->address);
  }
}

}  // namespace

Time run_graph(const Graph& graph, Time earliest) {
  std::unordered_map<const Node*, Time> ends;
  Time last = earliest;
  for (const Node* node : execution_order(graph)) {
    Time start = earliest;
    for (const Edge& edge : node->dependencies) start = std::max(start, ends[edge.from]);
    ends[node] = node->is_enabled ? execute(node->operation, start) : start;
    last = std::max(last, ends[node]);
  }
  return last;
}

void update_instance(Executable* executable, Node* node, Operation operation) {
  Node& instance = instance_of(executable, node);
  require(!changes_memory_kinds(instance.operation, operation));
  replace_operation(instance, std::move(operation));
}

void reset_executables() { executables().clear(); }

void instantiate(Executable** executable, Graph* graph, std::uint64_t flags) {
  require(executable != nullptr && (flags & ~kInstantiateFlags) == 0 && !has_cycle(find_graph(graph)));
  if ((flags & kDeviceLaunch) != 0) refuse("a graph that kernels launch");
  *executable = executables().add(std::make_shared<Executable>(Executable{cloned(*graph), flags & ~kUpload}));
}

void instantiate_with_parameters(Executable** executable, Graph* graph, InstantiateParameters* parameters) {
  constexpr int kFailed = 1, kInvalidStructure = 2;
  at(parameters).failed_node = nullptr;
  parameters->result = has_cycle(find_graph(graph)) ? kInvalidStructure : kFailed;
  instantiate(executable, graph, parameters->flags);
  parameters->result = 0;
}

void destroy_executable(Executable* executable) { executables().remove(executable); }

void get_executable_flags(Executable* executable, std::uint64_t* flags) {
  at(flags) = executables().find(executable)->flags;
}

void update_executable(Executable* executable, Graph* graph, UpdateReport* report) {
  const Graph& own = *executables().find(executable)->graph;
  at(report) = compare_for_update(own, find_graph(graph));
  require(report->result == UpdateResult::Success, Error::GraphUpdateFailure);
  for (size_t i = 0; i < own.nodes.size(); ++i) own.nodes[i]->operation = cloned(graph->nodes[i]->operation);
}

void set_node_enabled(Executable* executable, Node* node, unsigned is_enabled) {
  switchable_instance_of(executable, node).is_enabled = is_enabled != 0;
}

void get_node_enabled(Executable* executable, Node* node, unsigned* is_enabled) {
  at(is_enabled) = switchable_instance_of(executable, node).is_enabled;
}

void upload_graph(Executable* executable, Stream* stream) {
  executables().find(executable);
  submit_outside_capture(stream, Empty{}, false);
}

void launch_graph(Executable* executable, Stream* stream) {
  Executable& found = *executables().find(executable);
  Stream& on = find_stream(stream);
  forbid_in_capture(on);
  const Time start = std::max(next_start(on), found.end);
  free_leftovers(found);
  found.end = run_graph(*found.graph, start);
  set_end(on, found.end);
}

}  // namespace gpusim::runtime
