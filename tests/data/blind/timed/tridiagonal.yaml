program: ../ptx/tridiagonal.ptx
kernel: tridiagonal
grid: [2200]
block: [128]
args:
  - {name: mixing, type: f32, count: 11264000, init: random, seed: 32, min: 0, max: 1}
  - {name: heat, type: f32, count: 11264000, init: random, seed: 33, min: 0, max: 1}
  - {name: solved, type: f32, count: 11264000}
