program: ../ptx/median5x5.ptx
kernel: median5x5
grid: [64, 128]
block: [32, 8]
args:
  - {name: pitch, type: i32, value: 2052}
  - {name: image, type: u16, count: 2109456, init: random, seed: 1, min: 0, max: 4095}
  - {name: out, type: u16, count: 2101248}
