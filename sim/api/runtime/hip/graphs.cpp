#include "sim/api/runtime/hip/graphs.hpp"

#include <algorithm>
#include <tuple>

#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/executable.hpp"
#include "sim/api/runtime/core/graph.hpp"
#include "sim/api/runtime/hip/launch.hpp"
#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {
namespace {

// The core fills in its report before it fails, too.
template <class Call, class Report>
void call_and_report(const Call& call, const Report& report) {
  try {
    call();
  } catch (const Failure&) {
    report();
    throw;
  }
  report();
}

}  // namespace

KernelLaunch kernel_node(const KernelNode* parameters) {
  const KernelNode& given = at(parameters);
  std::vector<void*> values = checked_arguments(given.function, given.grid, given.block, given.arguments, given.extra);
  const KernelNodeParameters common{given.function, given.grid, given.block, given.shared_bytes, values.data()};
  return kernel_launch(&common);
}

void get_kernel_node(Node* node, KernelNode* parameters) {
  KernelNodeParameters common;
  runtime::get_kernel_node(node, &common);
  at(parameters) = {common.block, nullptr, common.function, common.grid, common.arguments, common.shared_bytes};
}

Fill fill_node(const void* parameters) {
  if (major_version() >= 7) return fill_elements(static_cast<const FillParameters*>(parameters));
  const OldFillNode& old = at(static_cast<const OldFillNode*>(parameters));
  const FillParameters common{old.to, old.pitch, old.value, old.element_bytes, old.width, old.height};
  return fill_elements(&common);
}

void get_fill_node(Node* node, void* parameters) {
  if (major_version() >= 7) return runtime::get_fill_node(node, static_cast<FillParameters*>(parameters));
  FillParameters common;
  runtime::get_fill_node(node, &common);
  at(static_cast<OldFillNode*>(parameters)) = {common.to,    common.element_bytes, common.height,
                                               common.pitch, common.value,         common.width};
}

void get_node_attribute(Node* node, AttributeId id, NodeAttribute* value) {
  AttributeValue whole;
  runtime::get_node_attribute(node, id, &whole);
  at(value) = member_of<NodeAttribute>(whole);
}

void set_node_attribute(Node* node, AttributeId id, const NodeAttribute* value) {
  AttributeValue whole;
  std::ranges::copy(at(value), whole.bytes.begin());
  runtime::set_node_attribute(node, id, &whole);
}

void copy_attributes_to(Node* from, Node* to) { copy_node_attributes(to, from); }

void instantiate_with_log(Executable** executable, Graph* graph, Node** failed_node, char* log, size_t room) {
  set_if_wanted(failed_node, nullptr);
  if (room != 0) set_if_wanted(log, '\0');
  instantiate(executable, graph, 0);
}

void instantiate_with_parameters(Executable** executable, Graph* graph, Instantiation* parameters) {
  InstantiateParameters common{at(parameters).flags, parameters->upload_stream};
  call_and_report([&] { runtime::instantiate_with_parameters(executable, graph, &common); },
                  [&] {
                    *parameters = {common.failed_node, common.flags, common.result, common.upload_stream};
                  });
}

void update_executable(Executable* executable, Graph* graph, Node** failed_node, UpdateResult* result) {
  require(failed_node != nullptr && result != nullptr);
  UpdateReport report;
  call_and_report([&] { runtime::update_executable(executable, graph, &report); },
                  [&] { std::tie(*failed_node, *result) = std::pair(report.node, report.result); });
}

}  // namespace gpusim::runtime::hip
