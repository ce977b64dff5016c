# The reference and the four variants.
workload: stencil.isa
arch: c2050
mode: full
cases:
  reference: {define: {STAGED: 0}}
  halo-single: {define: {STAGED: 1, BUFFERING: 1}}
  halo-double: {define: {STAGED: 1, BUFFERING: 2}}
  halo-manual: {define: {STAGED: 1, BUFFERING: 3}}
  tile-and-halo: {define: {STAGED: 2, BUFFERING: 1}}
show: [vgprs, scratch_bytes, time_us]
