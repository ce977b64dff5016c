# The plain kernel at 16, 24 and 32 warps an SM, and 16 compute warps with 8 DMA warps.
workload: fft.isa
arch: c2050
mode: full
strategy: [vendor, best]
cases:
  - define: {DMA: 0, BLOCKS_PER_SM: [2, 3, 4]}
  - define: {DMA: 1}
