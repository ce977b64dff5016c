program: ../ptx/ntt_pass.ptx
kernel: ntt_pass
grid: [1536]
block: [256]
args:
  - {name: prime, type: u64, value: 4611686018326724609}
  - {name: twiddles, type: u64, count: 1024, init: random, seed: 28, min: 0, max: 2305843009213693952}
  - {name: in, type: u64, count: 6291456, init: random, seed: 29, min: 0, max: 2305843009213693952}
  - {name: out, type: u64, count: 6291456}
