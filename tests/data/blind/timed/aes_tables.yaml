program: ../ptx/aes_tables.ptx
kernel: aes_tables
grid: [900]
block: [256]
args:
  - {name: tables, type: u32, count: 1024, init: random, seed: 7, min: 0, max: 4294967295}
  - {name: keys, type: u32, count: 44, init: random, seed: 8, min: 0, max: 4294967295}
  - {name: in, type: u32, count: 3686400, init: random, seed: 9, min: 0, max: 4294967295}
  - {name: out, type: u32, count: 3686400}
