program: ../ptx/tensor_maps.ptx
kernel: tensor_copy
grid: [2, 2]
block: [32]
args:
  - {name: in, type: u32, count: 35000, init: random, seed: 1,
     tensor_map: {shape: [50, 700], box: [32, 64]}}
  - {name: out, type: u32, count: 35000,
     tensor_map: {shape: [50, 700], box: [32, 64]}}
  - {name: boxes, type: i32, value: 6}
