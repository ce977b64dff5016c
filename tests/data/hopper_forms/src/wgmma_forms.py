"""Single wgmma instructions. Shared memory holds random elements throughout, so any descriptor reads a matrix."""
from collections.abc import Iterator
from dataclasses import dataclass, replace

import emit

A_START, B_START, C_START, END = 0, 16384, 57344, 65536
C_STEP = 144  # bytes between a thread's groups of four initial accumulators
BITS = {"f16": 16, "bf16": 16, "tf32": 32, "e4m3": 8, "e5m2": 8, "s8": 8, "u8": 8, "b1": 1}
SWIZZLE_CODES = {0: 0, 128: 1, 64: 2, 32: 3}
# The bits of a random word that are kept, and those that are set.
Masks = dict[str, tuple[int, int]]
ANY = (0xFFFFFFFF, 0)
# Floats are 2, 3, 4 or 6 of either sign, so sums are exact. tf32 has noise in the bits that it ignores.
EXACT: Masks = {"f16": (0x86008600, 0x40004000), "bf16": (0x80C080C0, 0x40004000), "tf32": (0x80C01FFF, 0x40000000),
                "e4m3": (0x8C8C8C8C, 0x40404040), "e5m2": (0x86868686, 0x40404040), "f32": (0x80F00000, 0x41000000)}
NEAR_LARGEST: Masks = {"s32": (0x0000FFFF, 0x7FFF0000)}
NEAR_SMALLEST: Masks = {"s32": (0x0000FFFF, 0x80000000)}
# Full significands, and 8 binades.
INEXACT: Masks = {"f16": (0x9FFF9FFF, 0x20002000), "bf16": (0x83FF83FF, 0x3C003C00), "tf32": (0x83FFFFFF, 0x3C000000),
                  "e4m3": (0xBFBFBFBF, 0), "e5m2": (0x9F9F9F9F, 0x20202020), "f32": (0x83FFFFFF, 0x3C000000)}
# Subnormal operands and sums. Those of bf16 and tf32 are so as products.
TINY: Masks = {"f16": (0x8FFF8FFF, 0), "bf16": (0x81FF81FF, 0x1C001C00), "tf32": (0x81FFFFFF, 0x1C000000),
               "e4m3": (0x8F8F8F8F, 0), "e5m2": (0x87878787, 0), "f32": (0x8000FFFF, 0)}
# Eight bytes of valid metadata for prmt to choose from.
TWO_OF_FOUR, ONE_OF_TWO = (0xED9C84E4, 0xC98D4E48), (0xEEE44E44, 0x444EE4EE)


@dataclass(frozen=True)
class Layout:
    swizzle: int
    leading: int
    stride: int
    transposed: bool = False
    start: int = 0
    base_offset: int = 0

    def descriptor(self, region: int) -> int:
        """Without the address of shared memory."""
        return ((region + self.start) >> 4 | self.leading >> 4 << 16 | self.stride >> 4 << 32 | self.base_offset << 49
                | SWIZZLE_CODES[self.swizzle] << 62)


K_MAJOR = {0: Layout(0, 128, 512), 32: Layout(32, 256, 512), 64: Layout(64, 16, 512), 128: Layout(128, 16, 1024)}
MN_MAJOR = {0: Layout(0, 128, 512, True), 32: Layout(32, 1024, 256, True), 64: Layout(64, 2048, 512, True),
            128: Layout(128, 4096, 1024, True)}


@dataclass(frozen=True)
class Form:
    name: str
    types: str = "f32.f16.f16"
    n: int = 24
    a: Layout | None = K_MAJOR[128]  # None for registers
    b: Layout = K_MAJOR[128]
    scale_d: str = "1"
    signs: tuple[int, int] = (1, 1)
    selector: int | None = None  # None for dense
    saturates: bool = False
    masks: Masks | None = None

    @property
    def accumulators(self) -> int:
        return self.n // (4 if self.types.startswith("f16") else 2)

    def fills(self) -> list[tuple[int, int, tuple[int, int]]]:
        c, a, b = ((EXACT if self.masks is None else self.masks).get(kind, ANY) for kind in self.types.split("."))
        return [(A_START, B_START, a), (B_START, C_START, b), (C_START, END, c)]


def vector(name: str, first: int, count: int) -> str:
    return "{" + ", ".join(f"{name}{index}" for index in range(first, first + count)) + "}"


def instruction(form: Form, first: int = 0) -> str:
    kind = form.types.split(".")[1]
    sparse = form.selector is not None
    operands = [vector("d", first, form.accumulators), "da" if form.a else vector("a", 0, 4), "db"]
    operands += ["metadata", str(form.selector)] if sparse else []
    operands.append(form.scale_d)
    if not form.types.startswith("s32"):
        operands += map(str, form.signs)
    if BITS[kind] == 16:
        operands += [str(int(layout.transposed)) for layout in (form.a, form.b) if layout]
    return (f"wgmma.mma_async{'.sp' * sparse}.sync.aligned.m64n{form.n}k{(256 << sparse) // BITS[kind]}"
            f"{'.satfinite' * form.saturates}.{form.types}{'.and.popc' * (kind == 'b1')} {', '.join(operands)};")


def descriptors(form: Form) -> str:
    return " ".join(f"add.u64 {name}, origin, {layout.descriptor(region):#x};"
                    for name, layout, region in (("da", form.a, A_START), ("db", form.b, B_START)) if layout)


def groups(count: int) -> Iterator[tuple[int, int]]:
    return ((first, min(4, count - first)) for first in range(0, count, 4))


def load_operands(form: Form, first: int = 0) -> Iterator[str]:
    for at, size in groups(form.accumulators):
        yield f"ld.shared.v{size}.b32 {vector('d', first + at, size)}, [mine+{C_START + at // 4 * C_STEP}];"
    if not form.a:
        yield f"ld.shared.v4.b32 {vector('a', 0, 4)}, [mine];"
    if form.selector is not None:
        low, high = ONE_OF_TWO if "tf32" in form.types else TWO_OF_FOUR
        yield f"prmt.b32 metadata, {low:#x}, {high:#x}, choice;"


def store_result(form: Form, first: int = 0) -> Iterator[str]:
    yield emit.element("to", form.name, "t", 4 * form.accumulators)
    width = 4 if form.accumulators % 4 == 0 else 2
    for at in range(0, form.accumulators, width):
        yield f"st.global.v{width}.b32 [to+{4 * at}], {vector('d', first + at, width)};"


def fill(regions: list[tuple[int, int, tuple[int, int]]]) -> Iterator[str]:
    yield "bar.sync 0;"
    for start, end, (kept, forced) in regions:
        yield emit.each_word(start, end, f"{emit.element('from', 'bits', 'i')} ld.global.u32 x, [from];\n"
                             f"lop3.b32 x, x, {kept:#x}, {forced:#x}, 0xEA; st.shared.u32 [y], x;")
    yield "fence.proxy.async.shared::cta; bar.sync 0;"


def one_by_one(forms: list[Form]) -> Iterator[str]:
    filled: list[tuple[int, int, tuple[int, int]]] = []
    for form in forms:
        if stale := [region for region in form.fills() if region not in filled]:
            yield from fill(stale)
        filled = form.fills()
        yield from (f"// {form.name}", *load_operands(form), descriptors(form), "wgmma.fence.sync.aligned;",
                    instruction(form), "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
                    *store_result(form))


def overlapped(forms: list[Form]) -> Iterator[str]:
    """Each form is a group of four products along K, and is stored while the next is in flight."""
    yield from fill(forms[0].fills())
    size = forms[0].accumulators
    for index, form in enumerate(forms):
        yield from (*load_operands(form, index * size), "wgmma.fence.sync.aligned;")
        for start in range(0, 128, 32):
            step = replace(form, a=form.a and replace(form.a, start=form.a.start + start),
                           b=replace(form.b, start=form.b.start + start))
            yield from (descriptors(step), instruction(step, index * size))
        yield "wgmma.commit_group.sync.aligned;"
        if index:
            yield from ("wgmma.wait_group.sync.aligned 1;", *store_result(forms[index - 1], (index - 1) * size))
    yield "wgmma.wait_group.sync.aligned 0;"
    yield from store_result(forms[-1], (len(forms) - 1) * size)


def from_both(types: list[str], **keys: int) -> list[Form]:
    return [Form(f"{name.replace('.', '_')}_{source}", name, a=a, selector=keys.get("selector"))
            for name in types for source, a in (("shared", K_MAJOR[128]), ("registers", None))]


def families() -> dict[str, list[Form]]:
    wide = ["f32.f16.f16", "f16.f16.f16", "f32.bf16.bf16", "f32.tf32.tf32"]
    fp8 = [f"{d}.{a}.{b}" for a in ("e4m3", "e5m2") for b in ("e4m3", "e5m2") for d in ("f32", "f16")]
    integers = [f"s32.{a}.{b}" for a in ("s8", "u8") for b in ("s8", "u8")]
    floats = [*wide, *fp8[:3], fp8[-2]]

    def with_masks(masks: Masks) -> list[Form]:
        return [Form(name.replace(".", "_"), name, masks=masks) for name in floats]

    return {
        "types": from_both(wide),
        "fp8": from_both(fp8),
        "integers": [*from_both(integers), *(
            Form(f"{'saturates' if saturates else 'wraps'}_{name}", "s32.s8.u8", saturates=saturates, masks=masks)
            for name, masks in (("up", NEAR_LARGEST), ("down", NEAR_SMALLEST)) for saturates in (False, True))],
        "bits": from_both(["s32.b1.b1"]),
        "narrow": [Form("n8", n=8), Form("n64", n=64), Form("n8_f16", "f16.f16.f16", 8),
                   Form("n64_f16", "f16.f16.f16", 64, None), Form("n8_s8", "s32.s8.s8", 8)],
        "n256": [Form("k_major", n=256), Form("mn_major", n=256, a=None, b=MN_MAJOR[128]),
                 Form("f16", "f16.f16.f16", 256, b=MN_MAJOR[32]), Form("e4m3", "f32.e4m3.e4m3", 256, b=K_MAJOR[64])],
        "k_major": [*(Form(f"swizzle_{size}", a=layout, b=layout) for size, layout in K_MAJOR.items()),
                    Form("columns_apart", a=Layout(0, 1040, 128), b=Layout(0, 400, 128, start=48)),
                    Form("repeated_rows", a=Layout(128, 0, 0), b=Layout(0, 0, 0)),
                    Form("along_k", a=Layout(128, 0, 2048, start=96), b=Layout(64, 0, 1024, start=32)),
                    Form("tf32", "f32.tf32.tf32", a=K_MAJOR[0], b=K_MAJOR[32]),
                    Form("s8", "s32.s8.s8", a=K_MAJOR[64], b=K_MAJOR[0])],
        "mn_major": [*(Form(f"swizzle_{size}", n=80, a=layout, b=layout) for size, layout in MN_MAJOR.items()),
                     Form("a_only", a=MN_MAJOR[128]), Form("b_only", b=MN_MAJOR[64]),
                     Form("registers", a=None, b=MN_MAJOR[32]),
                     Form("other_order", n=80, a=Layout(0, 1024, 128, True), b=Layout(64, 512, 2048, True)),
                     Form("along_n", n=32, b=Layout(128, 4096, 1024, True, start=64)),
                     Form("bf16", "f32.bf16.bf16", a=MN_MAJOR[64], b=MN_MAJOR[128])],
        "offsets": [Form(f"{major}_{size}_at_{start}_base_{offset}", a=layout, b=layout)
                    for major, layouts in (("k", K_MAJOR), ("mn", MN_MAJOR))
                    for size, start, offset in ((128, 384, 0), (128, 384, 3), (128, 0, 5), (64, 128, 1), (64, 0, 6),
                                                (32, 128, 0), (32, 128, 1), (0, 128, 1))
                    for layout in [replace(layouts[size], start=start, base_offset=offset)]],
        "scales": [Form("no_d", scale_d="0"), Form("predicate_true", scale_d="yes"),
                   Form("predicate_false", scale_d="no"), Form("minus_a", signs=(-1, 1)),
                   Form("minus_b", signs=(1, -1)), Form("minus_both", signs=(-1, -1)),
                   Form("minus_registers", a=None, signs=(-1, 1)), Form("minus_tf32", "f32.tf32.tf32", signs=(1, -1)),
                   Form("minus_e4m3", "f16.e4m3.e5m2", signs=(-1, 1)), Form("no_d_s8", "s32.s8.s8", scale_d="no")],
        "groups": [Form(f"group_{index}", n=16, a=Layout(128, 16, 1024, start=1024 * index),
                        b=Layout(128, 16, 1024, start=2048 * index)) for index in range(3)],
        "sparse": [*from_both([*wide, "f32.e4m3.e5m2", "f16.e5m2.e4m3", "s32.s8.u8"], selector=0),
                   Form("selector_1", selector=1), Form("selector_1_tf32", "f32.tf32.tf32", a=None, selector=1)],
        "sparse_layouts": [Form(f"{major}_{size}", n=40, a=layout, b=layout, selector=0)
                           for major, layouts in (("k", K_MAJOR), ("mn", MN_MAJOR))
                           for size, layout in layouts.items()],
        "rounding": [*with_masks(INEXACT), Form("sparse", selector=0, masks=INEXACT),
                     Form("sparse_e4m3", "f32.e4m3.e4m3", selector=0, masks=INEXACT)],
        "subnormals": with_masks(TINY),
        "any_bits": with_masks({}),
    }


def generate() -> tuple[str, dict[str, str]]:
    """The PTX, and its launch files by name."""
    ptx, launches = emit.HEADER, {}
    registers = ".reg .pred yes, no;\n.reg .b32 d<128>, a<4>, mine, choice, metadata;\n.reg .b64 origin, da, db;"
    start = ["mad.lo.u32 mine, t, 16, base; bfe.u32 x, base, 4, 14; cvt.u64.u32 origin, x;",
             "mov.u32 x, %nctaid.x; setp.eq.u32 yes, x, 1; setp.ne.u32 no, x, 1;",
             emit.element("from", "bits", "t") + " ld.global.u32 x, [from+4096]; and.b32 choice, x, 0x7777;"]
    for family, forms in families().items():
        name = f"wgmma_{family}"
        args = [emit.random("bits", END // 4), *(emit.zeros(f.name, emit.THREADS * f.accumulators) for f in forms)]
        ptx += emit.kernel(name, args, registers, [*start, *(overlapped if family == "groups" else one_by_one)(forms)])
        launches[name] = emit.launch_file("wgmma", name, args, shared_bytes=END)
    return ptx, launches
