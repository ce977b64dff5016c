"""Single tensor copies. A load's buffer NAME_box shows shared memory afterwards; a store changes its own tensor."""
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import emit

SHOWN_BYTES = 4096
UNTOUCHED = 0xAAAAAAAA


@dataclass(frozen=True)
class Form:
    """Lists are outermost first, as in a launch file."""
    name: str
    kind: str
    shape: list[int]
    box: list[int]
    at: list[int]
    keys: dict[str, Any] = field(default_factory=dict)
    operation: str = "load"  # or store, or a reduction
    shared_offset: int = 0
    filter_offsets: list[int] = field(default_factory=list)

    @property
    def element_bytes(self) -> int:
        return int(self.kind.lstrip("uibf")) // 8

    def counted_bytes(self) -> int:
        if "im2col" in self.keys:
            return self.element_bytes * math.prod(self.box)
        counts = [-(-size // step) for size, step in zip(self.box, self.keys.get("element_strides", [1] * 5))]
        if "interleave" in self.keys:  # the innermost axis counts whole slices, and a box is one slice deep
            return int(self.keys["interleave"]) * math.prod(counts) // counts[1]
        return self.element_bytes * math.prod(counts[:-1]) * self.box[-1]

    def tensor(self, seed: int) -> emit.Entry:
        outermost_stride = self.keys["strides"][0] if "strides" in self.keys else math.prod(self.shape[1:])
        within = ((-4, 4) if "f" in self.kind else (-999, 999) if self.kind[0] == "i"
                  else (0, 9) if self.operation in ("inc", "dec") else None)
        entry = emit.random(self.name, self.shape[0] * outermost_stride, self.kind, seed, within)
        return entry | {"tensor_map": {"shape": self.shape, "box": self.box} | self.keys}

    def companion(self, seed: int) -> emit.Entry:
        """What a load leaves in shared memory, or what a store finds there."""
        if self.operation == "load":
            return emit.zeros(f"{self.name}_box", SHOWN_BYTES // 4)
        like = {key: item for key, item in self.tensor(seed + 100).items() if key != "tensor_map"}
        return like | {"name": f"{self.name}_box", "count": SHOWN_BYTES // self.element_bytes}


def innermost_first(values: list[int]) -> str:
    return "{" + ", ".join(map(str, reversed(values))) + "}"


def load(form: Form) -> Iterator[str]:
    rank, tensor = len(form.shape), f"[map, {innermost_first(form.at)}]"
    mode, offsets = (".im2col", f", {innermost_first(form.filter_offsets)}") if "im2col" in form.keys else ("", "")
    yield emit.each_word(0, SHOWN_BYTES, f"st.shared.u32 [y], {UNTOUCHED:#x};")
    yield "@leader mbarrier.init.shared.b64 [full], 1; fence.proxy.async; bar.sync 0;"
    if form.name.endswith("prefetched"):
        yield "@leader prefetch.tensormap [map];"
        yield f"@leader cp.async.bulk.prefetch.tensor.{rank}d.L2.global{mode} {tensor}{offsets};"
    yield f"@leader mbarrier.arrive.expect_tx.shared.b64 _, [full], {form.counted_bytes()};"
    yield (f"@leader cp.async.bulk.tensor.{rank}d.shared::cluster.global{mode}.mbarrier::complete_tx::bytes "
           f"[base+{form.shared_offset}], {tensor}, [full]{offsets};")
    yield "{ again: mbarrier.try_wait.parity.shared.b64 p, [full], 0; @!p bra again; }"
    yield emit.each_word(0, SHOWN_BYTES, f"{emit.element('to', form.name + '_box', 'i')} "
                         "ld.shared.u32 x, [y]; st.global.u32 [to], x;")
    yield "bar.sync 0; @leader mbarrier.inval.shared.b64 [full];"


def store(form: Form) -> Iterator[str]:
    opcode, operation = ("cp", "") if form.operation == "store" else ("cp.reduce", f".{form.operation}")
    mode = ".im2col_no_offs" if "im2col" in form.keys else ""
    yield emit.each_word(0, SHOWN_BYTES, f"{emit.element('from', form.name + '_box', 'i')} "
                         "ld.global.u32 x, [from]; st.shared.u32 [y], x;")
    yield "fence.proxy.async; bar.sync 0;"
    yield (f"@leader {opcode}.async.bulk.tensor.{len(form.shape)}d.global.shared::cta{operation}{mode}.bulk_group "
           f"[map, {innermost_first(form.at)}], [base+{form.shared_offset}];")
    yield "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; bar.sync 0;"


def corners(lower: list[int], upper: list[int], **keys: Any) -> dict[str, Any]:
    return {"im2col": {"lower": lower, "upper": upper}} | keys


def families() -> dict[str, list[Form]]:
    ranks = [("u32", [100], [24], [8]), ("u16", [20, 48], [5, 24], [3, 16]),
             ("u8", [5, 7, 64], [2, 3, 32], [2, 1, 16]), ("u64", [4, 5, 6, 8], [2, 3, 2, 4], [1, 2, 3, 2]),
             ("f32", [3, 4, 3, 5, 12], [2, 2, 2, 3, 8], [1, 0, 1, 2, 4])]
    reductions = {"add": "u32 i32 u64 f16 bf16 f32", "min": "u32 i32 u64 i64 f16 bf16",
                  "max": "u32 i32 u64 i64 f16 bf16", "inc": "u32", "dec": "u32", "and": "u32 u64", "or": "u32 u64",
                  "xor": "u32 u64"}

    def swizzled(operation: str) -> list[Form]:
        return [Form(f"swizzle_{size}_row_{row}_at_{offset}", "u16", [24, 96], [19, row // 2], [2, 8],
                     {"swizzle": size}, operation, offset)
                for size, row, offset in ((32, 32, 0), (64, 64, 0), (128, 128, 0), (32, 32, 128), (64, 64, 384),
                                          (128, 128, 640))]

    def short_rows(operation: str) -> list[Form]:
        return [Form(f"{operation}_swizzle_{size}_row_{row}", "u16", [24, 96], [19, row // 2], [2, 8],
                     {"swizzle": size}, operation) for size, row in ((32, 16), (64, 32), (128, 48), (128, 64))]

    return {
        "loads": [*(Form(f"rank_{len(shape)}", kind, shape, box, at) for kind, shape, box, at in ranks),
                  Form("padded", "u32", [4, 6, 10], [2, 3, 8], [1, 2, 0], {"strides": [100, 12]}),
                  Form("prefetched", "u32", [16, 16], [4, 8], [5, 4], shared_offset=128)],
        "edges": [Form("before", "u32", [10, 20], [6, 12], [-2, -4]), Form("after", "u32", [10, 20], [6, 12], [7, 12]),
                  Form("around", "u16", [3, 8], [6, 32], [-1, -8]), Form("outside", "u32", [10, 20], [4, 8], [50, -96]),
                  Form("ragged", "u8", [6, 21], [4, 32], [3, 0], {"strides": [32]}),
                  Form("line", "u32", [9], [16], [4]),
                  Form("rank_5", "u32", [2, 3, 2, 3, 8], [2, 2, 3, 3, 8], [1, -1, 0, 1, 4]),
                  *(Form(f"nan_{kind}", kind, [5, 16], [4, 16], [3, 8], {"fill": "nan"})
                    for kind in ("f16", "bf16", "f32", "f64"))],
        "swizzles": [*swizzled("load"), Form("rank_3", "u32", [4, 6, 40], [3, 5, 32], [2, -1, 16], {"swizzle": 128})],
        "short_rows": [*short_rows("load"), *short_rows("store")],
        "element_strides": [
            Form("rows", "u32", [20, 16], [8, 8], [1, 4], {"element_strides": [2, 1]}),
            Form("uneven", "u32", [20, 16], [10, 8], [-4, 4], {"element_strides": [3, 1]}),
            Form("rank_3", "u16", [9, 12, 32], [5, 9, 32], [6, 2, 0], {"element_strides": [2, 8, 1], "swizzle": 64}),
            Form("innermost_ignored", "u32", [20, 32], [4, 16], [1, 4], {"element_strides": [1, 2]}),
            Form("stored", "u32", [20, 16], [10, 8], [13, 4], {"element_strides": [3, 1]}, "store")],
        "stores": [*(Form(f"rank_{len(shape)}", kind, shape, box, at, operation="store")
                     for kind, shape, box, at in ranks),
                   Form("clipped", "u32", [10, 20], [6, 12], [7, 12], operation="store"),
                   Form("outside", "u32", [2, 10, 20], [2, 4, 8], [1, 8, 16], operation="store"), *swizzled("store")],
        # A row that ends inside a unit of 16 bytes is written to the end of that unit.
        "ragged_stores": [Form("bytes", "u8", [6, 21], [4, 32], [3, 0], {"strides": [32]}, "store"),
                          Form("words", "u32", [6, 5], [4, 16], [1, 0], {"strides": [16]}, "store"),
                          Form("added", "u32", [6, 9], [4, 16], [1, 4], {"strides": [24]}, "add")],
        "interleaved": [
            Form("by_16", "u16", [3, 5, 16], [2, 1, 8], [1, 1, 2], {"interleave": 16, "strides": [640, 128]}),
            Form("by_32", "u16", [3, 5, 16], [2, 2, 16], [1, 1, 3],
                 {"interleave": 32, "swizzle": 32, "strides": [1280, 256]}),
            Form("edges", "u32", [3, 4, 5, 6], [2, 2, 2, 4], [1, 1, -1, 4],
                 {"interleave": 16, "strides": [480, 120, 24]}),
            Form("strided", "u32", [2, 3, 2, 5, 12], [2, 1, 2, 3, 8], [0, 1, 0, 1, 1],
                 {"interleave": 16, "strides": [1440, 480, 240, 48], "element_strides": [1, 1, 1, 2, 3]}),
            Form("stored", "u32", [3, 4, 5, 6], [2, 1, 2, 4], [1, 1, 2, 3],
                 {"interleave": 16, "strides": [480, 120, 24]}, "store")],
        "reductions": [Form(f"{operation}_{kind}", kind, [6, 24], [4, 16], [3, 16], operation=operation)
                       for operation, kinds in reductions.items() for kind in kinds.split()],
        "im2col": [
            Form("plain", "u32", [2, 5, 6, 8], [20, 8], [0, 3, 2, 0], corners([0, 0], [0, 0]), filter_offsets=[0, 0]),
            Form("padded", "u32", [2, 5, 6, 8], [40, 4], [0, -1, -1, 4], corners([-1, -1], [-1, -1]),
                 filter_offsets=[0, 2]),
            Form("past_the_batch", "f16", [2, 4, 7, 24], [32, 16], [1, 0, 1, 16],
                 corners([0, -2], [-2, 1], fill="nan", swizzle=32), filter_offsets=[1, 0]),
            Form("strided", "u32", [3, 7, 9, 4], [30, 4], [0, 1, 2, 0],
                 corners([-1, -1], [-1, 0], element_strides=[1, 2, 3, 1]), filter_offsets=[2, 1]),
            Form("rank_3_prefetched", "u16", [3, 10, 64], [24, 64], [0, 4, 0], corners([-2], [-1], swizzle=128),
                 filter_offsets=[3]),
            Form("rank_5", "u32", [2, 3, 4, 5, 4], [90, 4], [0, 1, 0, 2, 0], corners([-1, 0, -1], [0, -1, -1]),
                 filter_offsets=[1, 0, 2]),
            Form("stored", "u32", [2, 5, 6, 8], [20, 8], [0, 3, 2, 0], corners([0, 0], [0, 0]), "store"),
            Form("added", "u32", [2, 5, 6, 8], [20, 4], [0, 2, 2, 4], corners([1, 1], [-1, 0]), "add")],
    }


def generate() -> tuple[str, dict[str, str]]:
    """The PTX, and its launch files by name."""
    ptx, launches = emit.HEADER, {}
    for family, forms in families().items():
        name = f"tensor_{family}"
        args = [arg for seed, form in enumerate(forms, 1) for arg in (form.tensor(seed), form.companion(seed))]
        body = [f"setp.eq.u32 leader, t, 0; add.u32 full, base, {SHOWN_BYTES};"]
        for form in forms:
            body += [f"// {form.name}", f"mov.u64 map, {form.name}; cvta.param.u64 map, map;",
                     *(load if form.operation == "load" else store)(form)]
        ptx += emit.kernel(name, args, ".reg .pred leader;\n.reg .b32 full;\n.reg .b64 map;", body)
        launches[name] = emit.launch_file("tensor", name, args, shared_bytes=SHOWN_BYTES + 8)
    return ptx, launches
