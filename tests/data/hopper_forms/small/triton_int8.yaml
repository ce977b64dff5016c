program: ../ptx/triton_int8.ptx
kernel: by_pointers
grid: [2, 2]
block: [128]
shared_bytes: 73728
args:
  - {name: a, type: u8, count: 65536, init: random, seed: 1, min: 0, max: 255}
  - {name: b, type: u8, count: 131072, init: random, seed: 2, min: 0, max: 255}
  - {name: c, type: u32, count: 32768}
  - {name: m, type: i32, value: 128}
  - {name: n, type: i32, value: 256}
  - {name: k, type: i32, value: 512}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
