program: ../ptx/triton_persistent.ptx
kernel: persistent
grid: [132]
block: [256]
shared_bytes: 163872
args:
  - {name: a, type: bf16, count: 2097152, init: random, seed: 1, min: -1, max: 1}
  - {name: b, type: bf16, count: 3145728, init: random, seed: 2, min: -1, max: 1}
  - {name: c, type: u16, count: 25165824}
  - {name: m, type: i32, value: 4096}
  - {name: n, type: i32, value: 6144}
  - {name: k, type: i32, value: 512}
  - {name: scratch, type: u8, count: 50688}
  - {name: profile, type: u64, value: 0}
