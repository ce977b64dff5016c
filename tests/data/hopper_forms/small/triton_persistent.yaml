program: ../ptx/triton_persistent.ptx
kernel: persistent
grid: [4]
block: [256]
shared_bytes: 163872
args:
  - {name: a, type: u16, count: 60000, init: random, seed: 1, min: 16256, max: 16383}
  - {name: b, type: u16, count: 52800, init: random, seed: 2, min: 16256, max: 16383}
  - {name: c, type: u16, count: 79200}
  - {name: m, type: i32, value: 300}
  - {name: n, type: i32, value: 264}
  - {name: k, type: i32, value: 200}
  - {name: scratch, type: u8, count: 1536}
  - {name: profile, type: u64, value: 0}
