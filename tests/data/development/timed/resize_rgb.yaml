program: ../ptx/resize_rgb.ptx
kernel: resize_rgb
grid: [60, 135]
block: [32, 8]
args:
  - {name: width, type: i32, value: 2560}
  - {name: in, type: u8, count: 11074560, init: random, seed: 1, min: 0, max: 255}
  - {name: out, type: u8, count: 6220800}
