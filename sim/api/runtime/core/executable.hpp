// Instantiated graphs: launching and updating them.
#pragma once

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

// Executes the nodes in the order of their creation, as far as dependencies allow.
Time run_graph(const Graph& graph, Time earliest);
// Changes the executable's own copy of a node.
void update_instance(Executable* executable, Node* node, Operation operation);
void reset_executables();

void instantiate(Executable** executable, Graph* graph, std::uint64_t flags);
void instantiate_with_parameters(Executable** executable, Graph* graph, InstantiateParameters* parameters);
void destroy_executable(Executable* executable);
void get_executable_flags(Executable* executable, std::uint64_t* flags);
void update_executable(Executable* executable, Graph* graph, UpdateReport* report);
void set_node_enabled(Executable* executable, Node* node, unsigned is_enabled);
void get_node_enabled(Executable* executable, Node* node, unsigned* is_enabled);
void upload_graph(Executable* executable, Stream* stream);
void launch_graph(Executable* executable, Stream* stream);

}  // namespace gpusim::runtime
