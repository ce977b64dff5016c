program: ../ptx/pagerank_rows.ptx
kernel: pagerank_rows
grid: [8192]
block: [256]
args:
  - {name: degree, type: i32, count: 65536, init: random, seed: 1, min: 4, max: 120}
  - {name: edges, type: i32, count: 7864320, init: random, seed: 2, min: 0, max: 1048575}
  - {name: rank, type: f32, count: 1048576, init: random, seed: 3, min: 0, max: 1}
  - {name: next, type: f32, count: 65536}
