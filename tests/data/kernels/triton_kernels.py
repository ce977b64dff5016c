"""The source of triton_*.ptx (Triton 3.6, sm_80), in the frame of frame.cuh."""
import triton
import triton.language as tl


@triton.jit
def keep(out, values):
    tl.store(out + tl.program_id(0) * 128 + tl.arange(0, 128), values.to(tl.int32))


@triton.jit
def triton_scan_sort(source, out):
    values = tl.load(source + tl.program_id(0) * 128 + tl.arange(0, 128))
    keep(out, tl.cumsum(tl.sort(values), 0) + tl.argmax(values, 0) + tl.histogram(values & 127, 128))


@triton.jit
def triton_dropout_norm(source, out):
    offsets = tl.program_id(0) * 128 + tl.arange(0, 128)
    values = (tl.load(source + offsets, mask=offsets < 500, other=3) & 255).to(tl.bfloat16).to(tl.float32)
    kept = tl.where(tl.rand(7, offsets) > 0.25, values, 0.0)
    centred = kept - tl.sum(kept, 0) / 128
    keep(out, centred / tl.sqrt(tl.sum(centred * centred, 0) / 128) * 16)


@triton.jit
def triton_attention(source, out):
    tile = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    queries = ((tl.load(source + tile + tl.program_id(0)) & 3) - 1).to(tl.float16)
    total = tl.zeros((32, 32), tl.float32)
    for step in range(3):
        keys = ((tl.load(source + 1024 * step + tile) >> 4 & 3) - 1).to(tl.float16)
        scores = tl.dot(queries, tl.trans(keys))
        weights = tl.exp2(tl.maximum(scores - tl.max(scores, 1)[:, None], -6.0))
        total += tl.dot(weights.to(tl.float16), keys)
    keep(out, tl.sum(tl.reshape(total * 64, (128, 8)), 1))
