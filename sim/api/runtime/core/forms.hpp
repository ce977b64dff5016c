// The five calls that the API has for an operation, given the function that makes it from their other arguments.
#pragma once

#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/executable.hpp"
#include "sim/api/runtime/core/graph.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {

template <auto kMake>
struct Forms;

template <class Made, class... Arguments, Made (*kMake)(Arguments...)>
struct Forms<kMake> {
  static void blocking(Arguments... arguments) {
    const Made made = kMake(arguments...);
    submit_outside_capture(nullptr, made, holds_up_host(made, false));
  }

  static void async(Arguments... arguments, Stream* stream) {
    const Made made = kMake(arguments...);
    submit(stream, made, holds_up_host(made, true));
  }

  static void add(Node** node, Graph* graph, Node* const* dependencies, size_t count, Arguments... arguments) {
    add_node(node, graph, dependencies, nullptr, count, kMake(arguments...));
  }

  static void set(Node* node, Arguments... arguments) { replace_operation(find_node(node), kMake(arguments...)); }

  static void set_instance(Executable* executable, Node* node, Arguments... arguments) {
    update_instance(executable, node, kMake(arguments...));
  }
};

}  // namespace gpusim::runtime
