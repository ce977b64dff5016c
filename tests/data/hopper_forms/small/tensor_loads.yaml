program: ../ptx/tensor.ptx
kernel: tensor_loads
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: rank_1, type: u32, count: 100, init: random, seed: 1,
     tensor_map: {shape: [100], box: [24]}}
  - {name: rank_1_box, type: u32, count: 1024}
  - {name: rank_2, type: u16, count: 960, init: random, seed: 2,
     tensor_map: {shape: [20, 48], box: [5, 24]}}
  - {name: rank_2_box, type: u32, count: 1024}
  - {name: rank_3, type: u8, count: 2240, init: random, seed: 3,
     tensor_map: {shape: [5, 7, 64], box: [2, 3, 32]}}
  - {name: rank_3_box, type: u32, count: 1024}
  - {name: rank_4, type: u64, count: 960, init: random, seed: 4,
     tensor_map: {shape: [4, 5, 6, 8], box: [2, 3, 2, 4]}}
  - {name: rank_4_box, type: u32, count: 1024}
  - {name: rank_5, type: f32, count: 2160, init: random, seed: 5, min: -4, max: 4,
     tensor_map: {shape: [3, 4, 3, 5, 12], box: [2, 2, 2, 3, 8]}}
  - {name: rank_5_box, type: u32, count: 1024}
  - {name: padded, type: u32, count: 400, init: random, seed: 6,
     tensor_map: {shape: [4, 6, 10], box: [2, 3, 8], strides: [100, 12]}}
  - {name: padded_box, type: u32, count: 1024}
  - {name: prefetched, type: u32, count: 256, init: random, seed: 7,
     tensor_map: {shape: [16, 16], box: [4, 8]}}
  - {name: prefetched_box, type: u32, count: 1024}
