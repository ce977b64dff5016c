program: ../ptx/triton_two_blocks.ptx
kernel: by_maps
grid: [48, 8]
block: [128]
shared_bytes: 163864
cluster: [2, 1, 1]
args:
  - {name: a, type: bf16, count: 6291456, init: random, seed: 1, min: -1, max: 1,
     tensor_map: {shape: [3072, 2048], box: [128, 64], swizzle: 128}}
  - {name: a_rows, type: i32, value: 3072}
  - {name: a_columns, type: i32, value: 2048}
  - {name: a_row_stride, type: i64, value: 2048}
  - {name: a_column_stride, type: i64, value: 1}
  - {name: b, type: bf16, count: 4194304, init: random, seed: 2, min: -1, max: 1,
     tensor_map: {shape: [2048, 2048], box: [128, 64], swizzle: 128}}
  - {name: b_rows, type: i32, value: 2048}
  - {name: b_columns, type: i32, value: 2048}
  - {name: b_row_stride, type: i64, value: 2048}
  - {name: b_column_stride, type: i64, value: 1}
  - {name: c, type: u32, count: 6291456,
     tensor_map: {shape: [3072, 2048], box: [128, 32], swizzle: 128}}
  - {name: c_rows, type: i32, value: 3072}
  - {name: c_columns, type: i32, value: 2048}
  - {name: c_row_stride, type: i64, value: 2048}
  - {name: c_column_stride, type: i64, value: 1}
  - {name: m, type: i32, value: 3072}
  - {name: n, type: i32, value: 2048}
  - {name: k, type: i32, value: 2048}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
