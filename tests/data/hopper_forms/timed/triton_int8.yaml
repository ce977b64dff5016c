program: ../ptx/triton_int8.ptx
kernel: by_pointers
grid: [32, 16]
block: [128]
shared_bytes: 73728
args:
  - {name: a, type: u8, count: 8388608, init: random, seed: 1, min: 0, max: 255}
  - {name: b, type: u8, count: 8388608, init: random, seed: 2, min: 0, max: 255}
  - {name: c, type: u32, count: 4194304}
  - {name: m, type: i32, value: 2048}
  - {name: n, type: i32, value: 2048}
  - {name: k, type: i32, value: 4096}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
