program: ../ptx/block_matching.ptx
kernel: block_matching
grid: [120, 34]
block: [16, 16]
args:
  - {name: pitch, type: i32, value: 1952}
  - {name: frame, type: u8, count: 1093120, init: random, seed: 1, min: 0, max: 255}
  - {name: before, type: u8, count: 1124352, init: random, seed: 2, min: 0, max: 255}
  - {name: best, type: u32, count: 4080}
