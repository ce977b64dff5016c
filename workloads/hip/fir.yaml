program: fir.hip
kernel: fir
grid: 1920
block: 256
args:
  - {name: out, type: f64, count: 15728640}
  - {name: in, type: f64, count: 39321600, init: random}
  - {name: taps, type: f64, count: 48, init: random}
