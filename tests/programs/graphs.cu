// Graphs: captured, built node by node, cloned and updated.
#include <thread>

#include "show.cuh"

#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#define cudaGraphAddNode cudaGraphAddNode_v2
#define cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies_v2
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#endif

__device__ int variable;
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void add(int* sum, const int* other) { *sum += *other; }

constexpr auto kGlobal = cudaStreamCaptureModeGlobal;
cudaStream_t first, second;
cudaEvent_t forked, joined;
int* numbers;

void describe(cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16, roots = 0, edges = 0;
  OK(cudaGraphGetNodes(graph, nodes, &count)), OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  printf("%zu roots, %zu edges, types", roots, edges);
  for (size_t i = 0; i < count; ++i) {
    cudaGraphNodeType type;
    OK(cudaGraphNodeGetType(nodes[i], &type)), printf(" %d", type);
  }
  puts("");
}

cudaGraphExec_t instantiated(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

int result_of(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, first)), OK(cudaStreamSynchronize(first));
  return fetch(numbers);
}

cudaGraph_t diamond(int digit, bool is_longer = false) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(first, kGlobal));
  OK(cudaMemsetAsync(numbers, 0, 8, first));
  OK(cudaEventRecord(forked, first)), OK(cudaStreamWaitEvent(second, forked));
  append<<<1, 1, 0, first>>>(numbers, digit);
  append<<<1, 1, 0, second>>>(numbers + 1, 30);
  OK(cudaEventRecord(joined, second)), OK(cudaStreamWaitEvent(first, joined));
  add<<<1, 1, 0, first>>>(numbers, numbers + 1);
  if (is_longer) append<<<1, 1, 0, first>>>(numbers, 9);
  OK(cudaStreamEndCapture(first, &graph));
  return graph;
}

void captured() {
  const cudaGraph_t graph = diamond(4);
  describe(graph), VALUE(fetch(numbers));
  const cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphDestroy(graph)), OK(cudaGraphUpload(executable, first));
  VALUE(result_of(executable)), VALUE(result_of(executable));
  cudaGraphExecUpdateResultInfo report;
  SHOW(cudaGraphExecUpdate(executable, diamond(7), &report)), VALUE(result_of(executable));
  SHOW(cudaGraphExecUpdate(executable, diamond(8, true), &report)), VALUE(report.result), VALUE(result_of(executable));
  SHOW(cudaEventQuery(forked)), SHOW(cudaEventSynchronize(forked)), SHOW(cudaStreamWaitEvent(second, forked));

  cudaGraph_t outer = nullptr;
  OK(cudaStreamBeginCapture(first, kGlobal)), SHOW(cudaGraphLaunch(executable, first));
  SHOW(cudaStreamEndCapture(first, &outer));
  SHOW(cudaGraphExecDestroy(executable));
}

// Shows the result of a call within a capture, and what it has done to the capture.
#define DURING(mode, ...) during(#__VA_ARGS__, mode, [&] { return __VA_ARGS__; })

template <class Call>
void during(const char* name, cudaStreamCaptureMode mode, Call call) {
  cudaGraph_t graph = nullptr;
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(first, mode));
  append<<<1, 1, 0, first>>>(numbers, 1);
  const int error = call();
  OK(cudaStreamIsCapturing(first, &status));
  const int next = cudaMemsetAsync(numbers, 0, 4, first), end = cudaStreamEndCapture(first, &graph);
  printf("%s, mode %d: %d, status %d, next %d, end %d, graph %d\n", name, mode, error, status, next, end,
         graph != nullptr);
  cudaGetLastError();
}

cudaError_t allocate_on_another_thread() {
  cudaError_t error;
  void* memory;
  std::thread([&] { error = cudaMalloc(&memory, 4); }).join();
  return error;
}

cudaError_t fork_off() {
  cudaEventRecord(forked, first), cudaStreamWaitEvent(second, forked);
  return cudaMemsetAsync(numbers, 0, 4, second);
}

void capture_errors() {
  void* memory;
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  int value = 0;
  float ms = 0;
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, kGlobal)), SHOW(cudaStreamEndCapture(first, &graph));
  DURING(kGlobal, cudaMalloc(&memory, 4)), DURING(cudaStreamCaptureModeRelaxed, cudaMalloc(&memory, 4));
  DURING(kGlobal, allocate_on_another_thread()), DURING(cudaStreamCaptureModeThreadLocal, allocate_on_another_thread());
  DURING(kGlobal, cudaFree(nullptr)), DURING(kGlobal, cudaMallocHost(&memory, 4));
  DURING(kGlobal, cudaStreamSynchronize(first)), DURING(kGlobal, cudaStreamQuery(first));
  DURING(kGlobal, cudaStreamSynchronize(second)), DURING(kGlobal, cudaDeviceSynchronize());
  DURING(kGlobal, cudaMemcpy(&value, numbers, 4, cudaMemcpyDeviceToHost));
  DURING(kGlobal, cudaMemcpyAsync(numbers, &value, 4, cudaMemcpyHostToDevice, first));
  DURING(kGlobal, cudaMemsetAsync(numbers, 0, 4, cudaStreamLegacy));
  DURING(kGlobal, cudaStreamIsCapturing(cudaStreamLegacy, &status));
  DURING(kGlobal, cudaStreamBeginCapture(first, kGlobal));
  DURING(kGlobal, (cudaEventRecord(forked, first), cudaEventQuery(forked)));
  DURING(kGlobal, (cudaEventRecord(joined, second), cudaStreamWaitEvent(first, joined)));
  DURING(kGlobal, (cudaEventRecord(joined, second), cudaEventQuery(joined)));
  DURING(kGlobal, (cudaEventRecord(joined, second), cudaEventSynchronize(joined)));
  DURING(kGlobal, cudaMemcpyAsync(numbers, &value, 1 << 30, cudaMemcpyDefault, first));
  DURING(cudaStreamCaptureModeRelaxed, cudaDeviceSynchronize()), DURING(kGlobal, cudaMallocAsync(&memory, 4, second));
  OK(cudaEventRecord(joined, second)), OK(cudaEventSynchronize(joined));
  DURING(kGlobal, cudaStreamWaitEvent(first, joined));
  DURING(kGlobal, (cudaEventRecord(forked, first), cudaEventElapsedTime(&ms, forked, forked)));
  DURING(kGlobal, fork_off());
  DURING(kGlobal, (fork_off(), cudaStreamEndCapture(second, &graph)));
  DURING(kGlobal, (append<<<1, 1, 1 << 20, first>>>(numbers, 1), cudaGetLastError()));
  DURING(kGlobal, cudaStreamAddCallback(first, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
}

void node_in_capture() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* tail;
  size_t count = 0;
  OK(cudaStreamBeginCapture(first, kGlobal)), OK(cudaMemsetAsync(numbers, 0, 4, first));
  OK(cudaStreamGetCaptureInfo(first, &status, nullptr, &graph, &tail, nullptr, &count)), VALUE(count);
  OK(cudaGraphAddEmptyNode(&node, graph, tail, count));
  OK(cudaStreamUpdateCaptureDependencies(first, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
  OK(cudaLaunchHostFunc(first, [](void*) { puts("host node"); }, nullptr));
  OK(cudaEventRecordWithFlags(joined, first, cudaEventRecordExternal));
  OK(cudaMemcpyAsync(numbers, numbers + 1, 0, cudaMemcpyDefault, first)), OK(cudaMemsetAsync(numbers, 0, 0, first));
  OK(cudaStreamEndCapture(first, &graph)), describe(graph), VALUE(result_of(instantiated(graph)));
}

void built() {
  cudaGraph_t graph, inner, clone;
  cudaGraphNode_t set, kernel, child, copy, symbol, record, twin;
  OK(cudaGraphCreate(&graph, 0)), OK(cudaGraphCreate(&inner, 0));
  int digit = 2, *host = nullptr;
  OK(cudaMallocHost(&host, 4));
  void* arguments[] = {&numbers, &digit};
  cudaKernelNodeParams launch{(void*)append, 1, 1, 0, arguments}, told;
  // The kernel's node is made before the one that it depends on.
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  const cudaMemsetParams fill{numbers, 0, 1, 4, 2, 1};
  OK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  OK(cudaGraphAddDependencies(graph, &set, &kernel, nullptr, 1));
  digit = 3;
  cudaGraphNodeParams any{cudaGraphNodeTypeKernel};
  any.kernel.func = (void*)append, any.kernel.gridDim = any.kernel.blockDim = 1, any.kernel.kernelParams = arguments;
  OK(cudaGraphAddNode(&twin, inner, nullptr, nullptr, 0, &any));
  OK(cudaGraphAddChildGraphNode(&child, graph, &kernel, 1, inner)), OK(cudaGraphDestroy(inner));
  OK(cudaGraphAddMemcpyNodeToSymbol(&symbol, graph, &child, 1, variable, numbers, 4, 0, cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&copy, graph, &symbol, 1, host, variable, 4, 0, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddEventRecordNode(&record, graph, &copy, 1, joined)), describe(graph);
  const cudaGraphExec_t executable = instantiated(graph);
  VALUE(result_of(executable)), VALUE(*host), SHOW(cudaEventQuery(joined));

  OK(cudaGraphKernelNodeGetParams(kernel, &told)), VALUE(*static_cast<int*>(told.kernelParams[1]));
  VALUE(told.func == (void*)append);
  digit = 7;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch)), VALUE(result_of(executable));
  SHOW(cudaGraphNodeSetEnabled(executable, kernel, 0)), VALUE(result_of(executable));
  SHOW(cudaGraphNodeSetEnabled(executable, child, 0)), SHOW(cudaGraphExecKernelNodeSetParams(executable, set, &launch));
  VALUE(result_of(instantiated(graph)));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, numbers, host, 4, cudaMemcpyDefault));
  SHOW(cudaGraphAddMemcpyNode1D(&twin, graph, nullptr, 0, numbers, host, 0, cudaMemcpyDefault));

  OK(cudaGraphClone(&clone, graph)), OK(cudaGraphNodeFindInClone(&twin, kernel, clone));
  OK(cudaGraphKernelNodeSetParams(twin, &launch)), VALUE(result_of(instantiated(clone)));
  SHOW(cudaGraphAddDependencies(graph, &set, &kernel, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &set, &twin, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &copy, &set, nullptr, 1));
  cudaGraphExec_t never;
  SHOW(cudaGraphInstantiate(&never, graph)), SHOW(cudaGraphRemoveDependencies(graph, &copy, &set, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &copy, &set, nullptr, 1));
  SHOW(cudaGraphDestroyNode(record)), describe(graph);
}

void allocating() {
  cudaGraph_t graph, clone;
  int *scratch = nullptr, *kept = nullptr;
  OK(cudaStreamBeginCapture(first, kGlobal));
  OK(cudaMallocAsync(&scratch, 4, first)), OK(cudaMallocAsync(&kept, 4, first));
  OK(cudaMemsetAsync(scratch, 0, 4, first));
  append<<<1, 1, 0, first>>>(scratch, 6);
  OK(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDeviceToDevice, first)), OK(cudaFreeAsync(scratch, first));
  OK(cudaStreamEndCapture(first, &graph)), describe(graph), SHOW(cudaGraphClone(&clone, graph));
  cudaGraphExec_t executable = instantiated(graph);
  SHOW(cudaGraphLaunch(executable, first)), VALUE(fetch(kept)), SHOW(cudaGraphLaunch(executable, first));
  SHOW(cudaFree(kept)), SHOW(cudaGraphLaunch(executable, first)), SHOW(cudaFreeAsync(kept, first));
  OK(cudaGraphExecDestroy(executable));
  executable = instantiated(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  SHOW(cudaGraphLaunch(executable, first)), SHOW(cudaGraphLaunch(executable, first));
  OK(cudaGraphExecDestroy(executable)), OK(cudaGraphDestroy(graph));
  VALUE(fetch(kept)), SHOW(cudaFree(kept));
}

int main() {
  numbers = on_device<int>(2);
  OK(cudaStreamCreate(&first)), OK(cudaStreamCreate(&second)), OK(cudaEventCreate(&forked));
  OK(cudaEventCreate(&joined));
  captured(), capture_errors(), node_in_capture(), built(), allocating();
}
