program: ../ptx/bitonic_sort.ptx
kernel: bitonic_sort
grid: [1400]
block: [128]
args:
  - {name: in, type: u32, count: 2867200, init: random, seed: 20, min: 0, max: 4294967295}
  - {name: out, type: u32, count: 5734400}
