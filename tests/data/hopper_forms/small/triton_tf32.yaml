program: ../ptx/triton_tf32.ptx
kernel: by_maps
grid: [2, 2]
block: [128]
shared_bytes: 106520
args:
  - {name: a, type: f32, count: 20000, init: iota, start: 0, step: 37, modulo: 251,
     tensor_map: {shape: [200, 100], box: [128, 32], swizzle: 128}}
  - {name: a_rows, type: i32, value: 200}
  - {name: a_columns, type: i32, value: 100}
  - {name: a_row_stride, type: i64, value: 100}
  - {name: a_column_stride, type: i64, value: 1}
  - {name: b, type: f32, count: 7200, init: iota, start: 0, step: 74, modulo: 251,
     tensor_map: {shape: [72, 100], box: [64, 32], swizzle: 128}}
  - {name: b_rows, type: i32, value: 72}
  - {name: b_columns, type: i32, value: 100}
  - {name: b_row_stride, type: i64, value: 100}
  - {name: b_column_stride, type: i64, value: 1}
  - {name: c, type: u32, count: 14400,
     tensor_map: {shape: [200, 72], box: [128, 32], swizzle: 128}}
  - {name: c_rows, type: i32, value: 200}
  - {name: c_columns, type: i32, value: 72}
  - {name: c_row_stride, type: i64, value: 72}
  - {name: c_column_stride, type: i64, value: 1}
  - {name: m, type: i32, value: 200}
  - {name: n, type: i32, value: 72}
  - {name: k, type: i32, value: 100}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
