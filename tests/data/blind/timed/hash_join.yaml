program: ../ptx/hash_join.ptx
kernel: hash_join
grid: [2048]
block: [256]
args:
  - {name: mask, type: u32, value: 4194303}
  - {name: keys, type: u32, count: 2097152, init: random, seed: 21, min: 0, max: 4294967295}
  - {name: table, type: u32, count: 4194304, init: random, seed: 22, min: 0, max: 3}
  - {name: payload, type: u32, count: 16777216, init: random, seed: 23, min: 0, max: 1000}
  - {name: sums, type: u32, count: 524288}
