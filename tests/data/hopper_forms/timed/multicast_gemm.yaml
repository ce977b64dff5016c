program: ../ptx/multicast_gemm.ptx
kernel: multicast_gemm
grid: [22, 18]
block: [288]
shared_bytes: 204800
args:
  - {name: a, type: bf16, count: 5767168, init: random, seed: 1, min: -1, max: 1,
     tensor_map: {shape: [2816, 2048], box: [128, 64], swizzle: 128}}
  - {name: b, type: bf16, count: 7077888, init: random, seed: 2, min: -1, max: 1,
     tensor_map: {shape: [3456, 2048], box: [96, 64], swizzle: 128}}
  - {name: c, type: u16, count: 9732096}
  - {name: n, type: i32, value: 3456}
  - {name: k, type: i32, value: 2048}
