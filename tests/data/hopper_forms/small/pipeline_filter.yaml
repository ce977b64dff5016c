program: ../ptx/library.ptx
kernel: pipeline_filter
grid: [2]
block: [256]
args:
  - {name: in, type: u32, count: 16384, init: random, seed: 1}
  - {name: out, type: u32, count: 16384}
  - {name: tiles, type: i32, value: 8}
