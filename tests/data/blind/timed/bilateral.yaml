program: ../ptx/bilateral.ptx
kernel: bilateral
grid: [60, 40]
block: [16, 16]
args:
  - {name: width, type: i32, value: 960}
  - {name: height, type: i32, value: 640}
  - {name: image, type: u8, count: 2457600, init: random, seed: 30, min: 0, max: 255}
  - {name: out, type: u8, count: 2457600}
