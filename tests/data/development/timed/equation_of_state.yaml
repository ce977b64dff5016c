program: ../ptx/equation_of_state.ptx
kernel: equation_of_state
grid: [2048]
block: [128]
args:
  - {name: density, type: f64, count: 262144, init: random, seed: 1, min: 0.5, max: 2}
  - {name: energy, type: f64, count: 262144, init: random, seed: 2, min: 1, max: 9}
  - {name: temperature, type: f64, count: 262144}
