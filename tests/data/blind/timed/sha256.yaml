program: ../ptx/sha256.ptx
kernel: sha256
grid: [1056]
block: [128]
args:
  - {name: blocks, type: i32, value: 2}
  - {name: message, type: u32, count: 8650752, init: random, seed: 6, min: 0, max: 4294967295}
  - {name: digest, type: u32, count: 2162688}
