program: ../ptx/clusters.ptx
kernel: cluster_barrier
grid: [16]
block: [96]
cluster: [8, 1, 1]
args:
  - {name: in, type: u32, count: 1024, init: random, seed: 1}
  - {name: out, type: u32, count: 1024}
