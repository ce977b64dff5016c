program: ../ptx/tensor_maps.ptx
kernel: tensor_copy
grid: [4, 128]
block: [32]
args:
  - {name: in, type: u32, count: 16777216, init: random, seed: 1,
     tensor_map: {shape: [4096, 4096], box: [32, 64]}}
  - {name: out, type: u32, count: 16777216,
     tensor_map: {shape: [4096, 4096], box: [32, 64]}}
  - {name: boxes, type: i32, value: 16}
