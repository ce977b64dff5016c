program: ../ptx/spectral_element.ptx
kernel: spectral_element
grid: [4096]
block: [8, 8]
args:
  - {name: derivative, type: f64, count: 64, init: random, seed: 1, min: -1, max: 1}
  - {name: u, type: f64, count: 2097152, init: random, seed: 2, min: -1, max: 1}
  - {name: metric, type: f64, count: 6291456, init: random, seed: 3, min: -1, max: 1}
  - {name: out, type: f64, count: 2097152}
