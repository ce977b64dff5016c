#include "sim/api/runtime/core/graph.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/launch.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/pools.hpp"

namespace gpusim::runtime {
namespace {

struct Graphs {
  Handles<Graph, Error::InvalidValue> handles;
  Handles<Node, Error::InvalidValue> nodes;
  std::uint64_t last_node_id = 0;
};

Graphs& graphs() { return process_wide<Graphs>(); }

Node& new_node(Graph& graph, Operation operation) {
  graph.nodes.push_back(graphs().nodes.add(
      std::make_shared<Node>(Node{.id = ++graphs().last_node_id, .graph = &graph, .operation = std::move(operation)})));
  return *graph.nodes.back();
}

struct Link {
  Node *from = nullptr, *to = nullptr;
  EdgeData data;
};

template <class Predicate>
std::vector<Link> links_where(const Graph& graph, const Predicate& is_wanted) {
  std::vector<Link> links;
  for (Node* node : graph.nodes) {
    for (const Edge& edge : node->dependencies) {
      const Link link{edge.from, node, edge.data};
      if (is_wanted(link)) links.push_back(link);
    }
  }
  return links;
}

// With no list, the program asks only for the count. Otherwise the count is its room, and what is left over is null.
void list_links(const std::vector<Link>& links, Node** from, Node** to, EdgeData* edges, size_t* count) {
  const size_t room = at(count);
  *count = links.size();
  if (from == nullptr && to == nullptr) return;
  *count = std::min(room, links.size());
  for (size_t i = 0; i < room; ++i) {
    const Link link = i < links.size() ? links[i] : Link{};
    require(edges != nullptr || link.data == EdgeData{}, Error::LossyQuery);
    if (from != nullptr) from[i] = link.from;
    if (to != nullptr) to[i] = link.to;
    if (edges != nullptr) edges[i] = link.data;
  }
}

void list_nodes(const Graph& graph, bool only_roots, Node** nodes, size_t* count) {
  std::vector<Link> listed;
  for (Node* node : graph.nodes) {
    if (!only_roots || node->dependencies.empty()) listed.push_back({node});
  }
  list_links(listed, nodes, nullptr, nullptr, count);
}

bool depends_on(const Node& node, const Node* other) {
  return std::any_of(node.dependencies.begin(), node.dependencies.end(),
                     [&](const Edge& edge) { return edge.from == other; });
}

void remove_edge(const Node* from, Node& to) {
  std::erase_if(to.dependencies, [&](const Edge& edge) { return edge.from == from; });
}

}  // namespace

Graph::~Graph() {
  for (const Node* node : nodes) graphs().nodes.discard(node);
}

Graph& find_graph(Graph* graph) { return *graphs().handles.find(graph); }

Node& find_node(Node* node) { return *graphs().nodes.find(node); }

void check_nodes_of(const Graph& graph, Node* const* nodes, size_t count) {
  require(nodes != nullptr || count == 0);
  for (size_t i = 0; i < count; ++i) require(find_node(nodes[i]).graph == &graph);
}

Node& clone_of(Node* original, const Graph& clone) {
  const std::uint64_t id = find_node(original).id;
  const auto found =
      std::find_if(clone.nodes.begin(), clone.nodes.end(), [&](const Node* node) { return node->original_id == id; });
  require(found != clone.nodes.end());
  return **found;
}

std::shared_ptr<Graph> cloned(const Graph& graph) {
  auto clone = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> clones;
  for (const Node* node : graph.nodes) {
    clones[node] = &new_node(*clone, cloned(node->operation));
    clones[node]->original_id = node->id;
    clones[node]->is_enabled = node->is_enabled;
  }
  for (const Node* node : graph.nodes) {
    for (const Edge& edge : node->dependencies) clones[node]->dependencies.push_back({clones[edge.from], edge.data});
  }
  return clone;
}

Operation cloned(const Operation& operation) {
  const auto* child = std::get_if<ChildGraph>(&operation);
  return child != nullptr ? ChildGraph{cloned(*child->graph)} : operation;
}

bool has_memory_nodes(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(),
                     [](const Node* node) { return type_of(node->operation) >= NodeType::Allocation; });
}

void reset_graphs() { graphs().handles.clear(); }

void add_node(Node** node, Graph* graph, Node* const* dependencies, const EdgeData* edges, size_t count,
              const Operation& operation) {
  check_nodes_of(find_graph(graph), dependencies, count);
  require(node != nullptr && !moves_nothing(operation) && std::set(dependencies, dependencies + count).size() == count);
  Node& added = new_node(*graph, cloned(operation));
  for (size_t i = 0; i < count; ++i) {
    added.dependencies.push_back({dependencies[i], edges != nullptr ? edges[i] : EdgeData{}});
  }
  // Last, since the program may have listed this variable as a dependency.
  *node = &added;
}

void replace_operation(Node& node, Operation operation) {
  require(operation.index() == node.operation.index() && type_of(operation) < NodeType::Allocation);
  if (auto* launch = std::get_if<KernelLaunch>(&operation)) {
    launch->attributes = std::get<KernelLaunch>(node.operation).attributes;
    check_launch(*launch);
  }
  node.operation = cloned(operation);
}

ChildGraph child_graph(Graph* graph) {
  require(!has_memory_nodes(find_graph(graph)), Error::NotSupported);
  return {graphs().handles.find(graph)};
}

Empty empty_operation() { return {}; }

void create_graph(Graph** graph, unsigned flags) {
  require(graph != nullptr && flags == 0);
  *graph = graphs().handles.add(std::make_shared<Graph>());
}

void clone_graph(Graph** clone, Graph* original) {
  require(clone != nullptr);
  *clone = graphs().handles.add(cloned(*child_graph(original).graph));
}

void destroy_graph(Graph* graph) { graphs().handles.remove(graph); }

void destroy_node(Node* node) {
  Graph& graph = *find_node(node).graph;
  require(!has_memory_nodes(graph), Error::NotSupported);
  std::erase(graph.nodes, node);
  for (Node* other : graph.nodes) remove_edge(node, *other);
  graphs().nodes.remove(node);
}

void find_in_clone(Node** node, Node* original, Graph* clone) { at(node) = &clone_of(original, find_graph(clone)); }

void get_node_type(Node* node, NodeType* type) { at(type) = type_of(find_node(node).operation); }

void get_nodes(Graph* graph, Node** nodes, size_t* count) { list_nodes(find_graph(graph), false, nodes, count); }

void get_root_nodes(Graph* graph, Node** nodes, size_t* count) { list_nodes(find_graph(graph), true, nodes, count); }

void get_edges(Graph* graph, Node** from, Node** to, EdgeData* edges, size_t* count) {
  list_links(links_where(find_graph(graph), [](const Link&) { return true; }), from, to, edges, count);
}

void get_dependencies(Node* node, Node** nodes, EdgeData* edges, size_t* count) {
  const auto is_wanted = [&](const Link& link) { return link.to == node; };
  list_links(links_where(*find_node(node).graph, is_wanted), nodes, nullptr, edges, count);
}

void get_dependents(Node* node, Node** nodes, EdgeData* edges, size_t* count) {
  const auto is_wanted = [&](const Link& link) { return link.from == node; };
  list_links(links_where(*find_node(node).graph, is_wanted), nullptr, nodes, edges, count);
}

void add_edges(Graph* graph, Node* const* from, Node* const* to, const EdgeData* edges, size_t count) {
  check_nodes_of(find_graph(graph), from, count);
  check_nodes_of(*graph, to, count);
  for (size_t i = 0; i < count; ++i) {
    require(from[i] != to[i] && !depends_on(*to[i], from[i]));
    to[i]->dependencies.push_back({from[i], edges != nullptr ? edges[i] : EdgeData{}});
  }
}

void remove_edges(Graph* graph, Node* const* from, Node* const* to, const EdgeData*, size_t count) {
  check_nodes_of(find_graph(graph), from, count);
  check_nodes_of(*graph, to, count);
  for (size_t i = 0; i < count; ++i) {
    require(depends_on(*to[i], from[i]));
    remove_edge(from[i], *to[i]);
  }
}

void get_plain_edges(Graph* graph, Node** from, Node** to, size_t* count) {
  get_edges(graph, from, to, nullptr, count);
}

void get_plain_dependencies(Node* node, Node** nodes, size_t* count) { get_dependencies(node, nodes, nullptr, count); }

void get_plain_dependents(Node* node, Node** nodes, size_t* count) { get_dependents(node, nodes, nullptr, count); }

void add_plain_edges(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  add_edges(graph, from, to, nullptr, count);
}

void remove_plain_edges(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  remove_edges(graph, from, to, nullptr, count);
}

void get_kernel_node(Node* node, KernelNodeParameters* parameters) {
  KernelLaunch& launch = operation_of<KernelLaunch>(node);
  node->argument_pointers.clear();
  std::byte* next = launch.arguments.data();
  for (const auto [offset, bytes] : launch.function->parameters) {
    node->argument_pointers.push_back(std::exchange(next, next + bytes));
  }
  at(parameters) = {launch.function->host_function, launch.shape.grid, launch.shape.block, launch.shape.shared_bytes,
                    node->argument_pointers.data()};
}

void get_copy_node(Node* node, CopyParameters* parameters) { at(parameters) = operation_of<Copy>(node).parameters; }

void get_fill_node(Node* node, FillParameters* parameters) { at(parameters) = operation_of<Fill>(node).parameters; }

void get_host_node(Node* node, HostNodeParameters* parameters) {
  at(parameters) = operation_of<HostCall>(node).parameters;
}

void get_child_graph(Node* node, Graph** graph) {
  at(graph) = graphs().handles.add(operation_of<ChildGraph>(node).graph);
}

void get_recorded_event(Node* node, Event** event) { at(event) = operation_of<RecordEvent>(node).event.get(); }

void get_awaited_event(Node* node, Event** event) { at(event) = operation_of<WaitEvent>(node).event.get(); }

void get_allocation_node(Node* node, AllocationNodeParameters* parameters) {
  const AllocateBlock& allocation = operation_of<AllocateBlock>(node);
  at(parameters) = {
      .pool = allocation.pool, .bytes = allocation.block->bytes, .pointer = pointer_to(allocation.block->address)};
}

void get_free_node(Node* node, void** pointer) { at(pointer) = pointer_to(operation_of<FreeBlock>(node).address); }

void get_node_attribute(Node* node, AttributeId id, AttributeValue* value) {
  const Attributes& attributes = operation_of<KernelLaunch>(node).attributes;
  at(value) = attributes.contains(id) ? attributes.at(id) : AttributeValue{};
}

void set_node_attribute(Node* node, AttributeId id, const AttributeValue* value) {
  KernelLaunch launch = operation_of<KernelLaunch>(node);
  launch.attributes[id] = at(value);
  check_launch(launch);
  node->operation = std::move(launch);
}

void copy_node_attributes(Node* to, Node* from) {
  KernelLaunch launch = operation_of<KernelLaunch>(to);
  launch.attributes = operation_of<KernelLaunch>(from).attributes;
  check_launch(launch);
  to->operation = std::move(launch);
}

}  // namespace gpusim::runtime
