program: ../ptx/tensor.ptx
kernel: tensor_edges
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: before, type: u32, count: 200, init: random, seed: 1,
     tensor_map: {shape: [10, 20], box: [6, 12]}}
  - {name: before_box, type: u32, count: 1024}
  - {name: after, type: u32, count: 200, init: random, seed: 2,
     tensor_map: {shape: [10, 20], box: [6, 12]}}
  - {name: after_box, type: u32, count: 1024}
  - {name: around, type: u16, count: 24, init: random, seed: 3,
     tensor_map: {shape: [3, 8], box: [6, 32]}}
  - {name: around_box, type: u32, count: 1024}
  - {name: outside, type: u32, count: 200, init: random, seed: 4,
     tensor_map: {shape: [10, 20], box: [4, 8]}}
  - {name: outside_box, type: u32, count: 1024}
  - {name: ragged, type: u8, count: 192, init: random, seed: 5,
     tensor_map: {shape: [6, 21], box: [4, 32], strides: [32]}}
  - {name: ragged_box, type: u32, count: 1024}
  - {name: line, type: u32, count: 9, init: random, seed: 6,
     tensor_map: {shape: [9], box: [16]}}
  - {name: line_box, type: u32, count: 1024}
  - {name: rank_5, type: u32, count: 288, init: random, seed: 7,
     tensor_map: {shape: [2, 3, 2, 3, 8], box: [2, 2, 3, 3, 8]}}
  - {name: rank_5_box, type: u32, count: 1024}
  - {name: nan_f16, type: f16, count: 80, init: random, seed: 8, min: -4, max: 4,
     tensor_map: {shape: [5, 16], box: [4, 16], fill: nan}}
  - {name: nan_f16_box, type: u32, count: 1024}
  - {name: nan_bf16, type: bf16, count: 80, init: random, seed: 9, min: -4, max: 4,
     tensor_map: {shape: [5, 16], box: [4, 16], fill: nan}}
  - {name: nan_bf16_box, type: u32, count: 1024}
  - {name: nan_f32, type: f32, count: 80, init: random, seed: 10, min: -4, max: 4,
     tensor_map: {shape: [5, 16], box: [4, 16], fill: nan}}
  - {name: nan_f32_box, type: u32, count: 1024}
  - {name: nan_f64, type: f64, count: 80, init: random, seed: 11, min: -4, max: 4,
     tensor_map: {shape: [5, 16], box: [4, 16], fill: nan}}
  - {name: nan_f64_box, type: u32, count: 1024}
