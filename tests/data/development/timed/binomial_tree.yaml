program: ../ptx/binomial_tree.ptx
kernel: binomial_tree
grid: [1024]
block: [128]
args:
  - {name: steps, type: i32, value: 512}
  - {name: strike, type: f32, count: 1024, init: random, seed: 1, min: 20, max: 40}
  - {name: price, type: f32, count: 1024}
