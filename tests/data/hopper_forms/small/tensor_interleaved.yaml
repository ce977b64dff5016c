program: ../ptx/tensor.ptx
kernel: tensor_interleaved
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: by_16, type: u16, count: 1920, init: random, seed: 1,
     tensor_map: {shape: [3, 5, 16], box: [2, 1, 8], interleave: 16, strides: [640, 128]}}
  - {name: by_16_box, type: u32, count: 1024}
  - {name: by_32, type: u16, count: 3840, init: random, seed: 2,
     tensor_map: {shape: [3, 5, 16], box: [2, 2, 16], interleave: 32, swizzle: 32, strides: [1280, 256]}}
  - {name: by_32_box, type: u32, count: 1024}
  - {name: edges, type: u32, count: 1440, init: random, seed: 3,
     tensor_map: {shape: [3, 4, 5, 6], box: [2, 2, 2, 4], interleave: 16, strides: [480, 120, 24]}}
  - {name: edges_box, type: u32, count: 1024}
  - {name: strided, type: u32, count: 2880, init: random, seed: 4,
     tensor_map: {shape: [2, 3, 2, 5, 12], box: [2, 1, 2, 3, 8], interleave: 16, strides: [1440, 480, 240, 48], element_strides: [1, 1, 1, 2, 3]}}
  - {name: strided_box, type: u32, count: 1024}
  - {name: stored, type: u32, count: 1440, init: random, seed: 5,
     tensor_map: {shape: [3, 4, 5, 6], box: [2, 1, 2, 4], interleave: 16, strides: [480, 120, 24]}}
  - {name: stored_box, type: u32, count: 1024, init: random, seed: 105}
