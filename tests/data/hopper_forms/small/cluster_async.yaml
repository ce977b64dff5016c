program: ../ptx/clusters.ptx
kernel: cluster_async
grid: [8]
block: [32]
cluster: [4, 1, 1]
args:
  - {name: in, type: u32, count: 6144, init: random, seed: 1}
  - {name: changed, type: u32, count: 6144}
  - {name: answers, type: u32, count: 256}
