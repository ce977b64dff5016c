program: ../ptx/clusters.ptx
kernel: cluster_memory
grid: [6]
block: [64]
cluster: [3, 1, 1]
args:
  - {name: in, type: u32, count: 6144, init: random, seed: 1}
  - {name: returned, type: u32, count: 3840}
  - {name: changed, type: u32, count: 6144}
  - {name: reduced, type: u32, count: 384}
