program: ../ptx/fem_forces.ptx
kernel: fem_forces
grid: [1024]
block: [128]
args:
  - {name: side, type: i32, value: 50}
  - {name: jitter, type: f64, count: 402000, init: random, seed: 24, min: -0.1, max: 0.1}
  - {name: moved, type: f64, count: 402000, init: random, seed: 25, min: -0.01, max: 0.01}
  - {name: forces, type: f64, count: 3145728}
