program: ../ptx/basket_paths.ptx
kernel: basket_paths
grid: [1200]
block: [128]
args:
  - {name: steps, type: i32, value: 12}
  - {name: factor, type: f32, count: 144, init: random, seed: 10, min: 0, max: 0.02}
  - {name: payoff, type: f32, count: 153600}
