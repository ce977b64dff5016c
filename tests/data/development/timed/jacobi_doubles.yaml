program: ../ptx/jacobi_doubles.ptx
kernel: jacobi_doubles
grid: [64, 256]
block: [32, 8]
args:
  - {name: pitch, type: i32, value: 2050}
  - {name: u, type: f64, count: 4202500, init: random, seed: 1, min: -1, max: 1}
  - {name: source, type: f64, count: 4202500, init: random, seed: 2, min: -1, max: 1}
  - {name: next, type: f64, count: 4202500}
