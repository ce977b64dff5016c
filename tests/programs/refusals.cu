// Calls and features that gpusim lacks.
#include "show.cuh"

int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  cudaIpcMemHandle_t handle;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  SHOW(cudaIpcGetMemHandle(&handle, on_device<int>(1)));
  SHOW(cudaMalloc3DArray(&array, &format, {4, 4, 4}, cudaArrayLayered));
  OK(cudaGraphCreate(&graph, 0));
  SHOW(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch));
  cudaGraphNodeParams conditional{cudaGraphNodeTypeConditional};
#if CUDART_VERSION < 13000
  SHOW(cudaGraphAddNode(&node, graph, nullptr, 0, &conditional));
#else
  SHOW(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &conditional));
#endif
}
