program: ../ptx/triton_bf16.ptx
kernel: by_pointers
grid: [16, 48]
block: [128]
shared_bytes: 98304
args:
  - {name: a, type: bf16, count: 3145728, init: random, seed: 1, min: -1, max: 1}
  - {name: b, type: bf16, count: 4718592, init: random, seed: 2, min: -1, max: 1}
  - {name: c, type: u16, count: 6291456}
  - {name: m, type: i32, value: 2048}
  - {name: n, type: i32, value: 3072}
  - {name: k, type: i32, value: 1536}
  - {name: scratch, type: u64, value: 0}
  - {name: profile, type: u64, value: 0}
