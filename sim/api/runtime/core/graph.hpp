// Graphs as the program builds and inspects them.
#pragma once

#include <memory>
#include <vector>

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

struct Edge {
  Node* from = nullptr;
  EdgeData data;  // kept for queries; a node always waits for the whole of another
};

struct Node {
  std::uint64_t id = 0, original_id = 0;  // the second is of the node that it is a clone of
  Graph* graph = nullptr;
  Operation operation;
  std::vector<Edge> dependencies;
  bool is_enabled = true;
  std::vector<void*> argument_pointers;  // which a query of a kernel node lends to the program
};

struct Graph {
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  std::vector<Node*> nodes;  // in the order of their creation
};

Graph& find_graph(Graph* graph);
Node& find_node(Node* node);
void check_nodes_of(const Graph& graph, Node* const* nodes, size_t count);
Node& clone_of(Node* original, const Graph& clone);
std::shared_ptr<Graph> cloned(const Graph& graph);
// With a clone of any child graph.
Operation cloned(const Operation& operation);
bool has_memory_nodes(const Graph& graph);
void reset_graphs();

// `edges` may be null.
void add_node(Node** node, Graph* graph, Node* const* dependencies, const EdgeData* edges, size_t count,
              const Operation& operation);
// By one of the same type.
void replace_operation(Node& node, Operation operation);

template <class Kind>
Kind& operation_of(Node* node) {
  return at(std::get_if<Kind>(&find_node(node).operation));
}

ChildGraph child_graph(Graph* graph);
Empty empty_operation();

void create_graph(Graph** graph, unsigned flags);
void clone_graph(Graph** clone, Graph* original);
void destroy_graph(Graph* graph);
void destroy_node(Node* node);
void find_in_clone(Node** node, Node* original, Graph* clone);
void get_node_type(Node* node, NodeType* type);
void get_nodes(Graph* graph, Node** nodes, size_t* count);
void get_root_nodes(Graph* graph, Node** nodes, size_t* count);

void get_edges(Graph* graph, Node** from, Node** to, EdgeData* edges, size_t* count);
void get_dependencies(Node* node, Node** nodes, EdgeData* edges, size_t* count);
void get_dependents(Node* node, Node** nodes, EdgeData* edges, size_t* count);
void add_edges(Graph* graph, Node* const* from, Node* const* to, const EdgeData* edges, size_t count);
void remove_edges(Graph* graph, Node* const* from, Node* const* to, const EdgeData* edges, size_t count);
// As before CUDA 13, and in HIP.
void get_plain_edges(Graph* graph, Node** from, Node** to, size_t* count);
void get_plain_dependencies(Node* node, Node** nodes, size_t* count);
void get_plain_dependents(Node* node, Node** nodes, size_t* count);
void add_plain_edges(Graph* graph, Node* const* from, Node* const* to, size_t count);
void remove_plain_edges(Graph* graph, Node* const* from, Node* const* to, size_t count);

void get_kernel_node(Node* node, KernelNodeParameters* parameters);
void get_copy_node(Node* node, CopyParameters* parameters);
void get_fill_node(Node* node, FillParameters* parameters);
void get_host_node(Node* node, HostNodeParameters* parameters);
void get_child_graph(Node* node, Graph** graph);
void get_recorded_event(Node* node, Event** event);
void get_awaited_event(Node* node, Event** event);
void get_allocation_node(Node* node, AllocationNodeParameters* parameters);
void get_free_node(Node* node, void** pointer);
void get_node_attribute(Node* node, AttributeId id, AttributeValue* value);
void set_node_attribute(Node* node, AttributeId id, const AttributeValue* value);
void copy_node_attributes(Node* to, Node* from);

}  // namespace gpusim::runtime
