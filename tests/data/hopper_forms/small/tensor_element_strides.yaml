program: ../ptx/tensor.ptx
kernel: tensor_element_strides
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: rows, type: u32, count: 320, init: random, seed: 1,
     tensor_map: {shape: [20, 16], box: [8, 8], element_strides: [2, 1]}}
  - {name: rows_box, type: u32, count: 1024}
  - {name: uneven, type: u32, count: 320, init: random, seed: 2,
     tensor_map: {shape: [20, 16], box: [10, 8], element_strides: [3, 1]}}
  - {name: uneven_box, type: u32, count: 1024}
  - {name: rank_3, type: u16, count: 3456, init: random, seed: 3,
     tensor_map: {shape: [9, 12, 32], box: [5, 9, 32], element_strides: [2, 8, 1], swizzle: 64}}
  - {name: rank_3_box, type: u32, count: 1024}
  - {name: innermost_ignored, type: u32, count: 640, init: random, seed: 4,
     tensor_map: {shape: [20, 32], box: [4, 16], element_strides: [1, 2]}}
  - {name: innermost_ignored_box, type: u32, count: 1024}
  - {name: stored, type: u32, count: 320, init: random, seed: 5,
     tensor_map: {shape: [20, 16], box: [10, 8], element_strides: [3, 1]}}
  - {name: stored_box, type: u32, count: 1024, init: random, seed: 105}
