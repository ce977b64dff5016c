"""The launches of the probes in probes.cu. Arguments are written as for `gpusim --arg`."""
from collections.abc import Iterator
from dataclasses import dataclass

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Launch:
    name: str
    kernel: str
    grid: int
    block: int
    args: tuple[str, ...]
    shared_bytes: int = 0


def words(size: int) -> str:
    return f"u32[{size // 4}]"


def chain(size: int) -> str:
    """Each line points to the next."""
    return f"{words(size)},init=iota,start=32,step=1,modulo={size // 4}"


def counts(*values: int) -> tuple[str, ...]:
    return tuple(f"u32={value}" for value in values)


def pipes(sms: int) -> Iterator[Launch]:
    kinds = {"ffma": "f32", "dfma": "f64", "imad": "u32", "shift": "u32", "mufu": "f32", "convert": "u32",
             "fdiv": "f32", "shuffle": "u32", "barrier": "u32", "mma": "u32", "shared": "u32"}
    seconds = {name: f"{kind}=1" for name, kind in kinds.items()}
    seconds["texture"] = "f32[4096],texture.width=64,texture.height=64"
    for name, second in seconds.items():
        yield Launch(f"{name}_latency", f"{name}_latency", 1, 32, ("u32=1000", second, words(256)))
        yield Launch(f"{name}_rate", f"{name}_rate", 4 * sms, 256, ("u32=100", second, words(8 * KIB * sms)))
    out = words(16 * KIB * sms)
    for name in ("wide_alone", "wide_beside_fadd", "wide_beside_shift", "half_alone", "half_beside_fadd",
                 "half_beside_imad"):
        yield Launch(name, name, 4 * sms, 256, (*counts(100, 1), out))
    for name in ("two_operands", "three_operands", "outer_product"):
        yield Launch(name, name, sms, 512, ("u32=50", out))
        yield Launch(f"{name}_4_warps", name, sms, 128, ("u32=50", out))
    for passes in (1, 8):
        yield Launch(f"code_{passes}_passes", "code_64k", sms, 128, (f"u32={passes}", "f32=1", out))
    yield Launch("code_many_warps", "code_64k", 16 * sms, 128, ("u32=1", "f32=1", out))


def blocks(sms: int, shared_per_block: int) -> Iterator[Launch]:
    yield Launch("empty", "nothing", 1, 32, ())
    yield Launch("one_store", "short_block", 1, 32, ("u32=2", words(128), words(128)))
    yield Launch("one_copy", "short_block", 1, 32, ("u32=3", words(128), words(128)))
    yield Launch("one_round", "short_block", 8 * sms, 256, ("u32=3", words(8 * KIB * sms), words(8 * KIB * sms)))
    for block in (32, 256, 1024):
        yield Launch(f"launch_{block}", "nothing", (125 if block == 1024 else 500) * sms, block, ())
    for block in (32, 256, 1024):
        buffer = words(4 * block * 40 * sms)
        for mode, name in enumerate(("idle", "load", "store", "copy")):
            # So much shared memory leaves room for one block at a time.
            yield Launch(f"turn_{name}_{block}", "short_block", 40 * sms, block, (f"u32={mode}", buffer, buffer),
                         shared_per_block)


def inside_an_sm(sms: int) -> Iterator[Launch]:
    out = words(4 * KIB * sms)
    yield Launch("constant_latency", "constant_chase", 1, 32, (*counts(4000, 1, 15), out))
    yield Launch("constant_miss", "constant_chase", 1, 32, (*counts(4000, 16, 4095), out))
    for addresses in (1, 4):
        yield Launch(f"constant_rate_{addresses}", "constant_rate", 4 * sms, 256, (*counts(20, addresses - 1), out))
    for name, shift, mask in (("all", 0, 31), ("one", 0, 0), ("pairs", 1, 31), ("eight", 0, 7), ("rows", 4, 31)):
        yield Launch(f"shared_wide_{name}", "shared_wide", 4 * sms, 256, (*counts(40, shift, mask), out))
    for name, mask in (("spread", 255), ("four_way", 7)):
        yield Launch(f"shared_atomic_{name}", "shared_atomic", 4 * sms, 256, (*counts(400, mask), out))
    yield Launch("mixed_loads", "mixed_loads", 4 * sms, 256, ("u32=100", words(KIB), out))
    for stride in (1, 2, 8, 32, 33):
        yield Launch(f"l1_stride_{stride}", "gather4", sms, 1024, (*counts(50, stride, 8191), words(32 * KIB), out))
    yield Launch("store_then_load", "store_then_load", 1, 32, (*counts(2000, 1), out))
    for size in (8, 32, 64, 256):
        for kernel in ("local_load", "local_update"):
            yield Launch(f"{kernel}_{size}", kernel, 4 * sms, 256, (*counts(1024 // size, size), out))


def beyond_an_sm(sms: int, shared_per_block: int) -> Iterator[Launch]:
    out = words(8 * KIB * sms)
    for name, size, steps in (("l1", 4 * KIB, 20_000), ("l2", 512 * KIB, 40_000), ("dram", 64 * MIB, 4000)):
        yield Launch(f"chase_{name}", "chase", 1, 1, (f"u32={steps}", chain(size), out))
    for size in (96, 160, 208, 216, 224):
        yield Launch(f"chase_{size}k", "chase", 1, 1, ("u32=40000", chain(size * KIB), out))
    for name, size, steps in (("l1", 4 * KIB, 16_000), ("l2", 256 * KIB, 8000)):
        for warps in (2, 5):
            yield Launch(f"{name}_beside_dram_{warps}", "two_chases", 1, 32 * warps,
                         (f"u32={steps}", chain(size), "u32=4000", chain(64 * MIB), out))
    for level, size in (("l2", MIB), ("dram", 64 * MIB)):
        for name, kernel, stride in (("wide", "gather16", 1), ("words", "gather4", 1), ("sectors", "gather4", 32)):
            small_numbers = f"{words(size)},init=iota,start=0,step=1,modulo=99991"
            args = (*counts(60, stride, size // int(kernel[6:]) - 1), small_numbers, out)
            yield Launch(f"one_sm_{level}_{name}", kernel, 1, 1024, args)
            yield Launch(f"small_l1_{level}_{name}", kernel, 1, 1024, args, shared_per_block)
    for name, stride in (("words", 1), ("sectors", 8), ("lines", 32)):
        yield Launch(f"one_sm_store_{name}", "scatter4", 1, 1024, (*counts(400, stride, MIB // 4 - 1), words(MIB)))
        yield Launch(f"l2_store_{name}", "scatter4", 4 * sms, 256, (*counts(64, stride, MIB - 1), words(4 * MIB)))
        yield Launch(f"l2_load_{name}", "gather4", 4 * sms, 256, (*counts(16, stride, MIB - 1), words(4 * MIB), out))
    yield Launch("one_sm_store_wide", "write_footprint", 1, 1024, (*counts(200, MIB // 16 - 1), words(MIB)))
    for size in (4, 16, 32, 64, 256):
        footprint = (*counts(64, size * MIB // 16 - 1), words(size * MIB))
        yield Launch(f"read_{size}m", "read_footprint", 8 * sms, 256, (*footprint, out))
        yield Launch(f"write_{size}m", "write_footprint", 8 * sms, 256, footprint)
    for stride in (16, 32, 1056):
        yield Launch(f"dram_stride_{stride}", "gather4", 4 * sms, 256,
                     (*counts(1, stride, 256 * MIB - 1), words(1024 * MIB), out))
    yield Launch("dram_partial_stores", "scatter4", 4 * sms, 256, (*counts(48, 8, 64 * MIB - 1), words(256 * MIB)))
    for warps in (4, 8, 16, 32, 64):
        buffer, turns = words(sms * MIB), f"u32={2048 // warps}"
        yield Launch(f"copy_{warps}_warps", "copy", warps // 4 * sms, 128, (turns, buffer, buffer))
        yield Launch(f"stream_{warps}_warps", "stream_read", warps // 4 * sms, 128, (turns, buffer, out))
    for name, lines in (("one_line", 1),  ("spread", 4096)):
        yield Launch(f"atomic_{name}", "atomic_add", 4 * sms, 256, (*counts(16, 32 * lines - 1), words(512 * KIB)))


def queues_and_code(sms: int) -> Iterator[Launch]:
    out = words(8 * KIB * sms)
    for in_l1, name in enumerate(("shared", "l1")):
        for warps, ways in ((2, 32), (5, 32), (32, 32), (32, 8), (32, 1)):
            yield Launch(f"{name}_behind_{warps}x{ways}", "behind_conflicts", 1, 32 * warps,
                         (*counts(500, in_l1, ways), words(KIB), out))
    for products in (1, 8):
        for name, mask in (("one", 0), ("all", 31)):
            for warps in (1, 8, 16, 32):
                yield Launch(f"wide_chase_{products}_{name}_{warps}", f"wide_chase_{products}", 1, 32 * warps,
                             (*counts(300, mask), out))
    for size in (24, 40, 64, 96, 160):
        for name, warps, apart in (("4", 4, 0), ("16", 16, 0), ("4_apart", 4, 1), ("16_apart", 16, 1)):
            yield Launch(f"code_{size}k_{name}", "code_apart", sms, 32 * warps,
                         (*counts(640 // size, size // 8, apart), "f32=1", out))
    yield Launch("code_64k_one_sm", "code_apart", 1, 512, (*counts(10, 8, 1), "f32=1", out))


def l2_capacity(sms: int) -> Iterator[Launch]:
    row = 8 * sms * 256 * 4  # bytes; a line for each warp
    out = words(row)
    for kind in ("read", "write", "update"):
        for order, name in enumerate(("in_turn", "own", "any")):
            for rows in (12, 18, 24, 30, 36, 44, 56, 80) if kind == "read" or name != "any" else ():
                yield Launch(f"{kind}_{name}_{rows}", f"revisit_{kind}", 8 * sms, 256,
                             (*counts(320, order, rows), words(rows * row), out))
    for kind in ("write", "update"):
        for rows in (12, 80, 480):
            yield Launch(f"{kind}_any_{rows}", f"revisit_{kind}", 8 * sms, 256,
                         (*counts(160, 2, rows), words(rows * row), out))
    for size in (12, 16, 24, 32, 48, 64, 128):
        for kernel in ("local_load", "local_update"):
            yield Launch(f"{kernel}_full_{size}", kernel, 8 * sms, 256, (*counts(384 // size, size), out))
    for values in (40, 52, 64, 80, 112):
        yield Launch(f"spill_{values}", f"spill_{values}", 8 * sms, 256, ("u32=8", out))
        yield Launch(f"spill_{values}_short_blocks", f"spill_{values}", 32 * sms, 256, ("u32=2", words(4 * row)))
    for size in (8, 16, 24, 32, 48, 96, 512):
        for name, shift, turns in (("words", 0, 16), ("pairs", 4, 128), ("lines", 5, 192)):
            yield Launch(f"lookup_{name}_{size}m", "lookup", 8 * sms, 256,
                         (*counts(turns, shift, size * MIB // 4, 0), words(size * MIB), words(16), out))
    for size in (4, 8, 16):
        for streams, name in ((1, "reads"), (2, "writes")):
            yield Launch(f"lookup_{size}m_beside_{name}", "lookup", 8 * sms, 256,
                         (*counts(48, 3, size * MIB // 4, streams), words(size * MIB), words(4 * 48 * row), out))


def dram_under_load(sms: int) -> Iterator[Launch]:
    for loads, stores in ((1, 0), (2, 0), (8, 0), (1, 1), (2, 1), (8, 1), (1, 2)):
        for warps in (4, 16, 32, 64):
            turns = 8192 // warps // (loads + stores)
            size = turns * warps * sms * 128
            yield Launch(f"mix_{loads}_{stores}_{warps}_warps", f"combine_{loads}", warps // 4 * sms, 128,
                         (*counts(turns, stores), words(loads * size), words(max(stores, 1) * size)))
    for lines in (2, 4, 8, 32, 128):
        yield Launch(f"atomic_{lines}_lines", "atomic_add", 4 * sms, 256,
                     (*counts(16, 32 * lines - 1), words(512 * KIB)))


def partial_stores(sms: int) -> Iterator[Launch]:
    def fields(name: str, size: int, grid: int, block: int, turns: int, *shape: int) -> Launch:
        return Launch(f"fields_{name}", f"fields{size}", grid, block,
                      (*counts(turns, *shape, 8 * MIB // size - 1), words(9 * MIB)))

    for size, count in ((1, 4), (1, 16), (4, 4), (4, 8), (4, 12), (4, 16), (4, 32), (16, 4)):
        yield fields(f"{count}x{size}_one_warp", size, 1, 32, 2048 // count, count, count, 1, 0)
        yield fields(f"{count}x{size}_one_sm", size, 1, 1024, 256 // count, count, count, 1, 0)
        yield fields(f"{count}x{size}", size, 4 * sms, 256, max(2, 64 // count), count, count, 1, 0)
    for count in (20, 24):
        yield fields(f"{count}x4_one_warp", 4, 1, 32, 64, count, count, 1, 0)
    for count in (4, 8):
        for warps in (2, 4, 8):
            yield fields(f"{count}x4_{warps}_warps", 4, 1, 32 * warps, 64, count, count, 1, 0)
        for pause in (50, 150, 400):
            yield fields(f"{count}x4_pause_{pause}", 4, 4 * sms, 256, 8, count, count, 1, pause)
    for delay in (2, 4, 8, 16):
        yield Launch(f"fields_delay_{delay}", f"store_slowly_{delay}", 1, 32, ("u32=256", words(128 * KIB)))
    yield fields("same_line_one_warp", 4, 1, 32, 512, 8, 1, 0, 0)
    yield fields("same_line", 4, 4 * sms, 256, 16, 8, 1, 0, 0)
    for update, kind in enumerate(("store", "add", "add_float", "add_and_wait")):
        for name, shift, gap in (("words", 0, 1), ("sectors", 3, 1), ("spaced", 2, 8), ("lines", 5, 1)):
            for size in (1, 8, 128) if update < 2 else (8,):
                yield Launch(f"random_{kind}_{name}_{size}m", "scatter_random", 4 * sms, 256,
                             (*counts((8 if size > 8 else 16) << shift // 2, update, shift, gap, size * MIB // 4),
                              words(size * MIB), words(4 * KIB * sms)))
    for name, apart, warp_words in (("near", 32, 512), ("far", MIB, 32)):
        for pieces in (2, 4, 6, 16):
            yield Launch(f"append_{name}_{pieces}", "append", 8 * sms, 256,
                         (*counts(2, pieces, 1, apart, warp_words), words(68 * MIB)))
    for pages in (1, 64, 512):
        for name, shift in (("words", 0), ("lines", 5)):
            yield Launch(f"pages_{name}_{pages}", "across_pages", 4 * sms, 256,
                         (*counts(16 << shift // 2 * 2, shift, pages, MIB // 2 + 32 * (32768 // pages)),
                          words((2 * pages + 4) * MIB), words(4 * KIB * sms)))


def first_level_caches(sms: int) -> Iterator[Launch]:
    out = words(8 * KIB * sms)
    for size in (1, 6, 60):
        walk = (*counts(1920, size * KIB // 4), out)
        yield Launch(f"constants_{size}k_one_warp", "constant_walk_1", 1, 32, walk)
        for products in (1, 4):
            for blocks_on_sm in (1, 8):
                yield Launch(f"constants_{size}k_{products}_{4 * blocks_on_sm}_warps", f"constant_walk_{products}",
                             blocks_on_sm * sms, 128, walk)
    for size in (1, 3):
        for grid, block in ((1, 32), (sms, 128), (8 * sms, 128)):
            yield Launch(f"constants_{size}k_fixed_{max(1, 4 * grid // sms)}_warps", f"constant_operands_{size}k", grid,
                         block, ("u32=1920", out))
    once = words(16 * MIB)
    for size in (128, 192, 224, 240, 256, 320):
        for at_random, order in enumerate(("in_turn", "random")):
            yield Launch(f"l1_{order}_{size}k", "reuse_in_l1", 1, 1024,
                         (*counts(200, at_random, size // 4, 0, 0), words(size * KIB), words(4), out))
    for size in (64, 128, 160, 192):
        for writes, stream in enumerate(("reads", "writes")):
            yield Launch(f"l1_{size}k_beside_{stream}", "reuse_in_l1", 1, 1024,
                         (*counts(200, 0, size // 4, 4, writes), words(size * KIB), once, out))
    for size in (96, 128, 160, 192, 224, 256):
        for name, updated, streamed in (("alone", 0, 0), ("updated", 8, 0), ("beside_reads", 0, 8)):
            yield Launch(f"frames_{size}k_{name}", "local_in_l1", 1, 1024,
                         (*counts(50, size // 4, updated, streamed), once, out))
        yield Launch(f"frames_{size}k_every_sm", "local_in_l1", 4 * sms, 128,
                     (*counts(50, size // 2, 0, 2), words(32 * MIB), out))
    for block in (64, 256, 1024):
        for size in (0, 16, KIB, 3 * KIB, 6 * KIB, 12 * KIB, 40 * KIB):
            yield Launch(f"carve_out_{block}_{size}", "nothing", sms, block, (), size)
    for grid, block in ((1, 32), (1, 128), (1, 1024), (4 * sms, 128), (16 * sms, 128), (8 * sms, 256)):
        yield Launch(f"relay_{grid // sms}x{block}", "relay", grid, block, ("u32=400", out))


def issue_slots(sms: int) -> Iterator[Launch]:
    out = words(16 * KIB * sms)
    for name in ("nothing", "shared", "shared_wide", "shared_store", "global", "mufu", "shuffle", "shift", "imad",
                 "select", "double"):
        yield Launch(f"among_{name}", f"among_{name}", 4 * sms, 256, ("u32=100", "f32=0", out))
    for block in (64, 128, 256):
        yield Launch(f"one_warp_of_{block}", "one_warp_works", 2048 // block * sms, block, ("u32=200", "f32=1", out))
    for name, taken in (("none", 0), ("all", 0xFFFF_FFFF), ("half", 0xFFFF)):
        yield Launch(f"rejoin_{name}", "rejoin", 1, 32, (*counts(50, taken, 1), out))
        yield Launch(f"rejoin_{name}_rate", "rejoin", 8 * sms, 256, (*counts(10, taken, 1), out))
    for name in ("one_shift", "one_fadd", "imad"):
        yield Launch(f"wide_beside_{name}", f"wide_beside_{name}", 4 * sms, 256, (*counts(100, 1), out))
    yield Launch("ffma_chains", "ffma_latency", 8 * sms, 256, ("u32=100", "f32=1", out))
    for name in ("1", "2", "4", "1_leaves", "2_leaves", "4_leaves"):
        yield Launch(f"short_loop_{name}", f"short_loop_{name}", 8 * sms, 256, ("u32=500", "f32=0", out))
    for blocks_per_sm in (2, 4, 8):
        for name, stores in (("reads", 0), ("copies", 1)):
            size = words(512 * KIB * sms)
            yield Launch(f"barrier_{name}_{8 * blocks_per_sm}_warps", "load_then_barrier", blocks_per_sm * sms, 256,
                         (*counts(512 // blocks_per_sm, stores), size, size))
    for lanes in (1, 32):
        yield Launch(f"atomic_chase_{lanes}", "atomic_chase", 1, lanes, ("u32=2000", chain(16 * KIB), out))


def all_launches(sms: int, shared_per_block: int) -> list[Launch]:
    return [*pipes(sms), *blocks(sms, shared_per_block), *inside_an_sm(sms), *beyond_an_sm(sms, shared_per_block),
            *queues_and_code(sms), *l2_capacity(sms), *dram_under_load(sms), *partial_stores(sms),
            *first_level_caches(sms), *issue_slots(sms)]
