program: ../ptx/tensor.ptx
kernel: tensor_reductions
grid: [1]
block: [128]
shared_bytes: 4104
args:
  - {name: add_u32, type: u32, count: 144, init: random, seed: 1,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_u32_box, type: u32, count: 1024, init: random, seed: 101}
  - {name: add_i32, type: i32, count: 144, init: random, seed: 2, min: -999, max: 999,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_i32_box, type: i32, count: 1024, init: random, seed: 102, min: -999, max: 999}
  - {name: add_u64, type: u64, count: 144, init: random, seed: 3,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_u64_box, type: u64, count: 512, init: random, seed: 103}
  - {name: add_f16, type: f16, count: 144, init: random, seed: 4, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_f16_box, type: f16, count: 2048, init: random, seed: 104, min: -4, max: 4}
  - {name: add_bf16, type: bf16, count: 144, init: random, seed: 5, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_bf16_box, type: bf16, count: 2048, init: random, seed: 105, min: -4, max: 4}
  - {name: add_f32, type: f32, count: 144, init: random, seed: 6, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: add_f32_box, type: f32, count: 1024, init: random, seed: 106, min: -4, max: 4}
  - {name: min_u32, type: u32, count: 144, init: random, seed: 7,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_u32_box, type: u32, count: 1024, init: random, seed: 107}
  - {name: min_i32, type: i32, count: 144, init: random, seed: 8, min: -999, max: 999,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_i32_box, type: i32, count: 1024, init: random, seed: 108, min: -999, max: 999}
  - {name: min_u64, type: u64, count: 144, init: random, seed: 9,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_u64_box, type: u64, count: 512, init: random, seed: 109}
  - {name: min_i64, type: i64, count: 144, init: random, seed: 10, min: -999, max: 999,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_i64_box, type: i64, count: 512, init: random, seed: 110, min: -999, max: 999}
  - {name: min_f16, type: f16, count: 144, init: random, seed: 11, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_f16_box, type: f16, count: 2048, init: random, seed: 111, min: -4, max: 4}
  - {name: min_bf16, type: bf16, count: 144, init: random, seed: 12, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: min_bf16_box, type: bf16, count: 2048, init: random, seed: 112, min: -4, max: 4}
  - {name: max_u32, type: u32, count: 144, init: random, seed: 13,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_u32_box, type: u32, count: 1024, init: random, seed: 113}
  - {name: max_i32, type: i32, count: 144, init: random, seed: 14, min: -999, max: 999,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_i32_box, type: i32, count: 1024, init: random, seed: 114, min: -999, max: 999}
  - {name: max_u64, type: u64, count: 144, init: random, seed: 15,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_u64_box, type: u64, count: 512, init: random, seed: 115}
  - {name: max_i64, type: i64, count: 144, init: random, seed: 16, min: -999, max: 999,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_i64_box, type: i64, count: 512, init: random, seed: 116, min: -999, max: 999}
  - {name: max_f16, type: f16, count: 144, init: random, seed: 17, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_f16_box, type: f16, count: 2048, init: random, seed: 117, min: -4, max: 4}
  - {name: max_bf16, type: bf16, count: 144, init: random, seed: 18, min: -4, max: 4,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: max_bf16_box, type: bf16, count: 2048, init: random, seed: 118, min: -4, max: 4}
  - {name: inc_u32, type: u32, count: 144, init: random, seed: 19, min: 0, max: 9,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: inc_u32_box, type: u32, count: 1024, init: random, seed: 119, min: 0, max: 9}
  - {name: dec_u32, type: u32, count: 144, init: random, seed: 20, min: 0, max: 9,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: dec_u32_box, type: u32, count: 1024, init: random, seed: 120, min: 0, max: 9}
  - {name: and_u32, type: u32, count: 144, init: random, seed: 21,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: and_u32_box, type: u32, count: 1024, init: random, seed: 121}
  - {name: and_u64, type: u64, count: 144, init: random, seed: 22,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: and_u64_box, type: u64, count: 512, init: random, seed: 122}
  - {name: or_u32, type: u32, count: 144, init: random, seed: 23,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: or_u32_box, type: u32, count: 1024, init: random, seed: 123}
  - {name: or_u64, type: u64, count: 144, init: random, seed: 24,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: or_u64_box, type: u64, count: 512, init: random, seed: 124}
  - {name: xor_u32, type: u32, count: 144, init: random, seed: 25,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: xor_u32_box, type: u32, count: 1024, init: random, seed: 125}
  - {name: xor_u64, type: u64, count: 144, init: random, seed: 26,
     tensor_map: {shape: [6, 24], box: [4, 16]}}
  - {name: xor_u64_box, type: u64, count: 512, init: random, seed: 126}
