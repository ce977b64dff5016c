"""Text that the generators of PTX and of launch files share."""
import re
from collections.abc import Iterable
from typing import Any

Entry = dict[str, Any]
THREADS = 128
MOST_FAILED_POLLS = 1 << 20
HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n.extern .shared .align 1024 .b8 memory[];\n"


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(flow, value)) + "]" if isinstance(value, (list, tuple)) else str(value)


def launch_file(program: str, kernel: str, args: Iterable[Entry], **keys: Any) -> str:
    keys = {"program": f"../ptx/{program}.ptx", "kernel": kernel, "grid": [1], "block": [THREADS]} | keys
    lines = [*(f"{key}: {flow(value)}" for key, value in keys.items()), "args:", *(f"  - {flow(arg)}" for arg in args)]
    return "\n".join(lines).replace(" tensor_map:", "\n     tensor_map:") + "\n"


def zeros(name: str, count: int, kind: str = "u32") -> Entry:
    return {"name": name, "type": kind, "count": count}


def random(name: str, count: int, kind: str = "u32", seed: int = 1, within: tuple[int, int] | None = None) -> Entry:
    limits = {"min": within[0], "max": within[1]} if within else {}
    return zeros(name, count, kind) | {"init": "random", "seed": seed} | limits


def value(name: str, number: int, kind: str = "i32") -> Entry:
    return {"name": name, "type": kind, "value": number}


def kernel(name: str, args: Iterable[Entry], registers: str, body: Iterable[str]) -> str:
    """The body starts with its thread's index in `t` and the address of shared memory in `base`."""
    parameters = ",\n".join(f"  .param .align 64 .b8 {arg['name']}[128]" if "tensor_map" in arg
                            else f"  .param .u64 {arg['name']}" for arg in args)
    return "\n".join([f"\n.visible .entry {name}(\n{parameters})\n{{", ".reg .pred p;\n.reg .b32 t, base, i, x, y;",
                      ".reg .b64 from, to;", registers, "mov.u32 t, %tid.x;\nmov.u32 base, memory;", *body,
                      "ret;\n}\n"])


def element(register: str, buffer: str, index: str, size: int = 4) -> str:
    return f"ld.param.u64 {register}, [{buffer}]; mad.wide.u32 {register}, {index}, {size}, {register};"


def each_word(first_byte: int, end_byte: int, body: str) -> str:
    """A loop that the block shares, with the word's index in `i` and its shared address in `y`."""
    return (f"{{ add.u32 i, t, {first_byte // 4};\nnext: mad.lo.u32 y, i, 4, base; {body}\n"
            f"add.u32 i, i, {THREADS}; setp.lt.u32 p, i, {end_byte // 4}; @p bra next; }}")


def bound_waits(ptx: str) -> str:
    """Makes a thread stop waiting after too many failed polls of mbarriers, so that a mistake cannot hang a GPU."""
    count = rf"\g<0> @!\1 add.u32 polls, polls, 1; setp.ge.or.u32 \1, polls, {MOST_FAILED_POLLS}, \1;"
    kernels = re.split(r"(?m)^(?=\.visible \.entry)", ptx)
    for index, text in enumerate(kernels):
        text, waits = re.subn(r"mbarrier\.(?:try|test)_wait\S*\s+([%\w]+)\s*,[^;]*;", count, text)
        if waits and "bra" in text:
            kernels[index] = text.replace("\n{\n", "\n{\n.reg .u32 polls;\nmov.u32 polls, 0;\n", 1)
    return "".join(kernels)
