program: ../ptx/multicast_gemm.ptx
kernel: multicast_gemm
grid: [2, 2]
block: [288]
shared_bytes: 204800
args:
  - {name: a, type: u16, count: 114688, init: random, seed: 1, min: 16256, max: 16319,
     tensor_map: {shape: [256, 448], box: [128, 64], swizzle: 128}}
  - {name: b, type: u16, count: 172032, init: random, seed: 2, min: 16256, max: 16319,
     tensor_map: {shape: [384, 448], box: [96, 64], swizzle: 128}}
  - {name: c, type: u16, count: 98304}
  - {name: n, type: i32, value: 384}
  - {name: k, type: i32, value: 448}
