program: ../ptx/bulk.ptx
kernel: bulk_in_cluster
grid: [8]
block: [128]
cluster: [4, 1, 1]
args:
  - {name: in, type: u32, count: 8192, init: random, seed: 1}
  - {name: copied, type: u32, count: 1024}
  - {name: multicast, type: u32, count: 2048}
  - {name: reduced, type: u32, count: 3072}
