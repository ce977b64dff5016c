program: ../ptx/tensor.ptx
kernel: tensor_im2col
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: plain, type: u32, count: 480, init: random, seed: 1,
     tensor_map: {shape: [2, 5, 6, 8], box: [20, 8], im2col: {lower: [0, 0], upper: [0, 0]}}}
  - {name: plain_box, type: u32, count: 1024}
  - {name: padded, type: u32, count: 480, init: random, seed: 2,
     tensor_map: {shape: [2, 5, 6, 8], box: [40, 4], im2col: {lower: [-1, -1], upper: [-1, -1]}}}
  - {name: padded_box, type: u32, count: 1024}
  - {name: past_the_batch, type: f16, count: 1344, init: random, seed: 3, min: -4, max: 4,
     tensor_map: {shape: [2, 4, 7, 24], box: [32, 16], im2col: {lower: [0, -2], upper: [-2, 1]}, fill: nan, swizzle: 32}}
  - {name: past_the_batch_box, type: u32, count: 1024}
  - {name: strided, type: u32, count: 756, init: random, seed: 4,
     tensor_map: {shape: [3, 7, 9, 4], box: [30, 4], im2col: {lower: [-1, -1], upper: [-1, 0]}, element_strides: [1, 2, 3, 1]}}
  - {name: strided_box, type: u32, count: 1024}
  - {name: rank_3_prefetched, type: u16, count: 1920, init: random, seed: 5,
     tensor_map: {shape: [3, 10, 64], box: [24, 64], im2col: {lower: [-2], upper: [-1]}, swizzle: 128}}
  - {name: rank_3_prefetched_box, type: u32, count: 1024}
  - {name: rank_5, type: u32, count: 480, init: random, seed: 6,
     tensor_map: {shape: [2, 3, 4, 5, 4], box: [90, 4], im2col: {lower: [-1, 0, -1], upper: [0, -1, -1]}}}
  - {name: rank_5_box, type: u32, count: 1024}
  - {name: stored, type: u32, count: 480, init: random, seed: 7,
     tensor_map: {shape: [2, 5, 6, 8], box: [20, 8], im2col: {lower: [0, 0], upper: [0, 0]}}}
  - {name: stored_box, type: u32, count: 1024, init: random, seed: 107}
  - {name: added, type: u32, count: 480, init: random, seed: 8,
     tensor_map: {shape: [2, 5, 6, 8], box: [20, 4], im2col: {lower: [1, 1], upper: [-1, 0]}}}
  - {name: added_box, type: u32, count: 1024, init: random, seed: 108}
