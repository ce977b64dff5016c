program: ../ptx/bfs_level.ptx
kernel: bfs_level
grid: [4096]
block: [256]
args:
  - {name: level, type: u8, count: 1048576, init: random, seed: 1, min: 0, max: 5}
  - {name: degree, type: i32, count: 1048576, init: random, seed: 2, min: 1, max: 12}
  - {name: edges, type: i32, count: 12582912, init: random, seed: 3, min: 0, max: 1048575}
  - {name: reached, type: u8, count: 1048576}
