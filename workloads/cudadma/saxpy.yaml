# Bandwidth against warps, without and with DMA warps.
workload: saxpy.isa
arch: c2050
mode: full
cases:
  plain: {define: {DMA: 0, WARPS: [2, 4, 8, 16, 24, 32, 40, 48]}}
  dma: {define: {DMA: 1, WARPS: [4, 8, 16]}}
show: [dram_gb_per_s]
chart: {x: define.WARPS, y: dram_gb_per_s}
