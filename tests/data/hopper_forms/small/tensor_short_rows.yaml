program: ../ptx/tensor.ptx
kernel: tensor_short_rows
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: load_swizzle_32_row_16, type: u16, count: 2304, init: random, seed: 1,
     tensor_map: {shape: [24, 96], box: [19, 8], swizzle: 32}}
  - {name: load_swizzle_32_row_16_box, type: u32, count: 1024}
  - {name: load_swizzle_64_row_32, type: u16, count: 2304, init: random, seed: 2,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 64}}
  - {name: load_swizzle_64_row_32_box, type: u32, count: 1024}
  - {name: load_swizzle_128_row_48, type: u16, count: 2304, init: random, seed: 3,
     tensor_map: {shape: [24, 96], box: [19, 24], swizzle: 128}}
  - {name: load_swizzle_128_row_48_box, type: u32, count: 1024}
  - {name: load_swizzle_128_row_64, type: u16, count: 2304, init: random, seed: 4,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 128}}
  - {name: load_swizzle_128_row_64_box, type: u32, count: 1024}
  - {name: store_swizzle_32_row_16, type: u16, count: 2304, init: random, seed: 5,
     tensor_map: {shape: [24, 96], box: [19, 8], swizzle: 32}}
  - {name: store_swizzle_32_row_16_box, type: u16, count: 2048, init: random, seed: 105}
  - {name: store_swizzle_64_row_32, type: u16, count: 2304, init: random, seed: 6,
     tensor_map: {shape: [24, 96], box: [19, 16], swizzle: 64}}
  - {name: store_swizzle_64_row_32_box, type: u16, count: 2048, init: random, seed: 106}
  - {name: store_swizzle_128_row_48, type: u16, count: 2304, init: random, seed: 7,
     tensor_map: {shape: [24, 96], box: [19, 24], swizzle: 128}}
  - {name: store_swizzle_128_row_48_box, type: u16, count: 2048, init: random, seed: 107}
  - {name: store_swizzle_128_row_64, type: u16, count: 2304, init: random, seed: 8,
     tensor_map: {shape: [24, 96], box: [19, 32], swizzle: 128}}
  - {name: store_swizzle_128_row_64_box, type: u16, count: 2048, init: random, seed: 108}
