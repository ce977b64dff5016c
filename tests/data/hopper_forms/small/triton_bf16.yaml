program: ../ptx/triton_bf16.ptx
kernel: by_pointers
grid: [2, 2]
block: [128]
shared_bytes: 98304
args:
  - {name: a, type: u16, count: 65536, init: random, seed: 1, min: 16256, max: 16383}
  - {name: b, type: u16, count: 32768, init: random, seed: 2, min: 16256, max: 16383}
  - {name: c, type: u16, count: 32768}
  - {name: m, type: i32, value: 256}
  - {name: n, type: i32, value: 128}
  - {name: k, type: i32, value: 256}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
