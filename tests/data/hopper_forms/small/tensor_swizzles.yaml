program: ../ptx/tensor.ptx
kernel: tensor_swizzles
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: swizzle_32_row_32_at_0, type: u16, count: 2304, init: random, seed: 1,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 32}}
  - {name: swizzle_32_row_32_at_0_box, type: u32, count: 1024}
  - {name: swizzle_64_row_64_at_0, type: u16, count: 2304, init: random, seed: 2,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 64}}
  - {name: swizzle_64_row_64_at_0_box, type: u32, count: 1024}
  - {name: swizzle_128_row_128_at_0, type: u16, count: 2304, init: random, seed: 3,
     tensor_map: {shape: [24, 96], box: [19, 64], swizzle: 128}}
  - {name: swizzle_128_row_128_at_0_box, type: u32, count: 1024}
  - {name: swizzle_32_row_32_at_128, type: u16, count: 2304, init: random, seed: 4,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 32}}
  - {name: swizzle_32_row_32_at_128_box, type: u32, count: 1024}
  - {name: swizzle_64_row_64_at_384, type: u16, count: 2304, init: random, seed: 5,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 64}}
  - {name: swizzle_64_row_64_at_384_box, type: u32, count: 1024}
  - {name: swizzle_128_row_128_at_640, type: u16, count: 2304, init: random, seed: 6,
     tensor_map: {shape: [24, 96], box: [19, 64], swizzle: 128}}
  - {name: swizzle_128_row_128_at_640_box, type: u32, count: 1024}
  - {name: rank_3, type: u32, count: 960, init: random, seed: 7,
     tensor_map: {shape: [4, 6, 40], box: [3, 5, 32], swizzle: 128}}
  - {name: rank_3_box, type: u32, count: 1024}
