# A launch by everything. To change the kernel, give its source as the program.
schema: 2
program: launch_data/program.ptx
kernel: total
captured: "total(Scene, long*)"
grid: [1]
block: [1]
args:
  - {name: scene.tag, type: i8, value: 115}
  - {name: scene.list, type: u64, count: 2, file: launch_data/scene.list.npy, address: 0x39000005200}
  - {name: scene.shape, type: u64, count: 1, file: launch_data/scene.shape.npy, address: 0x10000000000}
  - {name: scene.middle, type: i32, count: 4, file: launch_data/scene.middle.npy, address: 0x11000000200, offset: 2}
  - {name: scene.texture, type: u64, value: 1}
  - {name: out, type: i64, count: 1, address: 0x3b000005600}
globals:
  - {name: factor, count: 1, type: i64, value: 100000}
  - {name: "vtable for Square", address: 0x2000000000}
memory:
  - {name: memory0, type: u8, count: 16, file: launch_data/memory0.npy, address: 0x12000000400}
  - {name: memory1, type: u8, count: 16, file: launch_data/memory1.npy, address: 0x13000000600}
  - {name: memory2, type: u8, count: 16, file: launch_data/memory2.npy, address: 0x14000000800}
  - {name: memory3, type: u8, count: 16, file: launch_data/memory3.npy, address: 0x15000000a00}
  - {name: memory4, type: u8, count: 16, file: launch_data/memory4.npy, address: 0x16000000c00}
  - {name: memory5, type: u8, count: 16, file: launch_data/memory5.npy, address: 0x17000000e00}
  - {name: memory6, type: u8, count: 16, file: launch_data/memory6.npy, address: 0x18000001000}
  - {name: memory7, type: u8, count: 16, file: launch_data/memory7.npy, address: 0x19000001200}
  - {name: memory8, type: u8, count: 16, file: launch_data/memory8.npy, address: 0x1a000001400}
  - {name: memory9, type: u8, count: 16, file: launch_data/memory9.npy, address: 0x1b000001600}
  - {name: memory10, type: u8, count: 16, file: launch_data/memory10.npy, address: 0x1c000001800}
  - {name: memory11, type: u8, count: 16, file: launch_data/memory11.npy, address: 0x1d000001a00}
  - {name: memory12, type: u8, count: 16, file: launch_data/memory12.npy, address: 0x1e000001c00}
  - {name: memory13, type: u8, count: 16, file: launch_data/memory13.npy, address: 0x1f000001e00}
  - {name: memory14, type: u8, count: 16, file: launch_data/memory14.npy, address: 0x20000002000}
  - {name: memory15, type: u8, count: 16, file: launch_data/memory15.npy, address: 0x21000002200}
  - {name: smaller, file: launch_data/smaller.npy, pieces: launch_data/smaller.pieces.npy}  # allocations: 24
  - {name: heap, heap: 8388608, address: 0x3c000000000, file: launch_data/heap.npy, pieces: launch_data/heap.pieces.npy}
  - {name: texture1, handle: 1, type: i32, address: 0x3a000005400, texture: {width: 4, layout: linear, address: [border, border, border]}}
