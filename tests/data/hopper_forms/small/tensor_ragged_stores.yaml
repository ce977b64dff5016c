program: ../ptx/tensor.ptx
kernel: tensor_ragged_stores
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: bytes, type: u8, count: 192, init: random, seed: 1,
     tensor_map: {shape: [6, 21], box: [4, 32], strides: [32]}}
  - {name: bytes_box, type: u8, count: 4096, init: random, seed: 101}
  - {name: words, type: u32, count: 96, init: random, seed: 2,
     tensor_map: {shape: [6, 5], box: [4, 16], strides: [16]}}
  - {name: words_box, type: u32, count: 1024, init: random, seed: 102}
  - {name: added, type: u32, count: 144, init: random, seed: 3,
     tensor_map: {shape: [6, 9], box: [4, 16], strides: [24]}}
  - {name: added_box, type: u32, count: 1024, init: random, seed: 103}
