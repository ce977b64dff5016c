# Bandwidth against warps, without and with DMA warps.
workload: saxpy.isa
arch: c2050
mode: full
cases:
  - define: {DMA: 0, WARPS: [2, 4, 8, 16, 24, 32, 40, 48]}
  - define: {DMA: 1, WARPS: [4, 8, 16]}
