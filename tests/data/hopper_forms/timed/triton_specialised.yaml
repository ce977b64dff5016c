program: ../ptx/triton_specialised.ptx
kernel: persistent
grid: [132]
block: [384]
shared_bytes: 131544
args:
  - {name: a, type: bf16, count: 4194304, init: random, seed: 1, min: -1, max: 1}
  - {name: b, type: bf16, count: 8388608, init: random, seed: 2, min: -1, max: 1}
  - {name: c, type: u16, count: 8388608}
  - {name: m, type: i32, value: 2048}
  - {name: n, type: i32, value: 4096}
  - {name: k, type: i32, value: 2048}
  - {name: scratch, type: u8, count: 67584}
  - {name: profile, type: u64, value: 0}
