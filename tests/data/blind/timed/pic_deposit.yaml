program: ../ptx/pic_deposit.ptx
kernel: pic_deposit
grid: [2048]
block: [256]
args:
  - {name: side, type: i32, value: 48}
  - {name: particles, type: f32, count: 2097152, init: random, seed: 31, min: 0, max: 1.2}
  - {name: charge, type: u32, count: 140000}
