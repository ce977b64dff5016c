# The plain kernel at 16, 24 and 32 warps an SM, and 16 compute warps with 8 DMA warps.
workload: fft.isa
arch: c2050
mode: full
strategy: [vendor, best]
cases:
  plain: {define: {DMA: 0, BLOCKS_PER_SM: [2, 3, 4]}}
  dma: {define: {DMA: 1}}
show: [vgprs, scratch_bytes, time_us]
