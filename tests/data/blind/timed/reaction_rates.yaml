program: ../ptx/reaction_rates.ptx
kernel: reaction_rates
grid: [1800]
block: [128]
args:
  - {name: temperature, type: f64, count: 230400, init: random, seed: 26, min: 800, max: 2000}
  - {name: amounts, type: f64, count: 4608000, init: random, seed: 27, min: 0, max: 1}
  - {name: change, type: f64, count: 4608000}
