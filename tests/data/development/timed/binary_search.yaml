program: ../ptx/binary_search.ptx
kernel: binary_search
grid: [2048]
block: [256]
args:
  - {name: size, type: i32, value: 4194304}
  - {name: sorted, type: i32, count: 4194304, init: iota, start: 0, step: 3}
  - {name: keys, type: i32, count: 524288, init: random, seed: 1, min: 0, max: 12582912}
  - {name: found, type: i32, count: 524288}
