program: ../ptx/triton_two_blocks.ptx
kernel: by_maps
grid: [4, 2]
block: [128]
shared_bytes: 163864
cluster: [2, 1, 1]
args:
  - {name: a, type: u16, count: 40000, init: random, seed: 1, min: 16256, max: 16383,
     tensor_map: {shape: [200, 200], box: [128, 64], swizzle: 128}}
  - {name: a_rows, type: i32, value: 200}
  - {name: a_columns, type: i32, value: 200}
  - {name: a_row_stride, type: i64, value: 200}
  - {name: a_column_stride, type: i64, value: 1}
  - {name: b, type: u16, count: 80000, init: random, seed: 2, min: 16256, max: 16383,
     tensor_map: {shape: [400, 200], box: [128, 64], swizzle: 128}}
  - {name: b_rows, type: i32, value: 400}
  - {name: b_columns, type: i32, value: 200}
  - {name: b_row_stride, type: i64, value: 200}
  - {name: b_column_stride, type: i64, value: 1}
  - {name: c, type: u32, count: 80000,
     tensor_map: {shape: [200, 400], box: [128, 32], swizzle: 128}}
  - {name: c_rows, type: i32, value: 200}
  - {name: c_columns, type: i32, value: 400}
  - {name: c_row_stride, type: i64, value: 400}
  - {name: c_column_stride, type: i64, value: 1}
  - {name: m, type: i32, value: 200}
  - {name: n, type: i32, value: 400}
  - {name: k, type: i32, value: 200}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
