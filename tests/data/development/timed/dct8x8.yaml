program: ../ptx/dct8x8.ptx
kernel: dct8x8
grid: [4, 256]
block: [128]
args:
  - {name: width, type: i32, value: 4096}
  - {name: image, type: u8, count: 8388608, init: random, seed: 1, min: 0, max: 255}
  - {name: out, type: i16, count: 8388608}
