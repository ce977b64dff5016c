program: ../ptx/triton_fp8.ptx
kernel: by_maps
grid: [2, 2]
block: [256]
shared_bytes: 131104
args:
  - {name: a, type: u8, count: 80000, init: random, seed: 1, min: 0, max: 7,
     tensor_map: {shape: [200, 400], box: [128, 128], swizzle: 128}}
  - {name: a_rows, type: i32, value: 200}
  - {name: a_columns, type: i32, value: 400}
  - {name: a_row_stride, type: i64, value: 400}
  - {name: a_column_stride, type: i64, value: 1}
  - {name: b, type: u8, count: 54400, init: random, seed: 2, min: 0, max: 7,
     tensor_map: {shape: [136, 400], box: [128, 128], swizzle: 128}}
  - {name: b_rows, type: i32, value: 136}
  - {name: b_columns, type: i32, value: 400}
  - {name: b_row_stride, type: i64, value: 400}
  - {name: b_column_stride, type: i64, value: 1}
  - {name: c, type: u16, count: 27200,
     tensor_map: {shape: [200, 136], box: [128, 64], swizzle: 128}}
  - {name: c_rows, type: i32, value: 200}
  - {name: c_columns, type: i32, value: 136}
  - {name: c_row_stride, type: i64, value: 136}
  - {name: c_column_stride, type: i64, value: 1}
  - {name: m, type: i32, value: 200}
  - {name: n, type: i32, value: 136}
  - {name: k, type: i32, value: 400}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
