program: ../ptx/euler_flux.ptx
kernel: euler_flux
grid: [2048]
block: [192]
args:
  - {name: neighbour, type: i32, count: 1572864, init: random, seed: 1, min: -300, max: 3000}
  - {name: normal, type: f32, count: 4718592, init: random, seed: 2, min: -1, max: 1}
  - {name: cell, type: f32, count: 1966080, init: random, seed: 3, min: 1, max: 2}
  - {name: flux, type: f32, count: 1966080}
