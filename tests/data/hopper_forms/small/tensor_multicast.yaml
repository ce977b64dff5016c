program: ../ptx/tensor_maps.ptx
kernel: tensor_multicast
grid: [8]
block: [128]
cluster: [4, 1, 1]
args:
  - {name: in, type: u32, count: 2880, init: random, seed: 1,
     tensor_map: {shape: [60, 48], box: [8, 32], swizzle: 128}}
  - {name: out, type: u32, count: 8192}
