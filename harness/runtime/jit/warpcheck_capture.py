"""Writes each launch of one Triton or CuPy kernel as a kernel case, which expects what that launch has left.

repro/capture.cpp reads the cases. Each is a numbered folder among the notes, and the file `obstacles` says why a launch
was left out.
"""

from __future__ import annotations

import ctypes
import itertools
import os
import re
import struct
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warpcheck_jit import ORDERS, append, around

MOST_LAUNCHES = 32
MOST_BYTES = 256 << 20  # of all launches together

# The name of a type in a case, and in a .npy file. Data of any other type is kept as bytes.
TYPES = {f"{u}int{8 * n}": (f"{u}int{8 * n}_t", f"<{u or 'i'}{n}") for u in ("", "u") for n in (1, 2, 4, 8)}
TYPES.update(
    float16=("__half", "<f2"), bfloat16=("__nv_bfloat16", "|V2"), float32=("float", "<f4"), float64=("double", "<f8")
)
FLOATS = {2: "__half", 4: "float", 8: "double"}
STORED: list[int] = []  # the bytes of each launch so far


class Obstacle(Exception):
    pass


@dataclass
class Pointer:
    address: int
    start: int  # this and `size` are those of the whole array, of which the argument may be a view
    size: int
    dtype: str
    fields: Sequence[int] = ()  # what follows the address, if the kernel takes a struct


@dataclass
class Launch:
    kernel: str
    ptx: str
    grid: Sequence[int]
    block: Sequence[int]
    shared: int
    flags: Sequence[str]
    keys: dict[str, object] = field(default_factory=dict)


def read_gpu(start: int, size: int) -> bytes:
    driver, data = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(size)
    error = driver.cuCtxSynchronize() or driver.cuMemcpyDtoH_v2(data, ctypes.c_uint64(start), ctypes.c_size_t(size))
    if error:
        raise Obstacle(f"its data cannot be read, as when a graph is being captured (CUDA error {error})")
    return data.raw


def write_npy(file: Path, descr: str, data: bytes) -> None:
    header = repr({"descr": descr, "fortran_order": False, "shape": (len(data) // int(descr[2:]),)}).ljust(117) + "\n"
    file.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data)


def trimmed_ptx(ptx: str, kernel: str) -> str:
    """Drops the other kernels, and the debugging information and assertions' file names, which are the user's."""
    ptx = re.sub(r"(assertFile\w*\[\d+\]) = \{[^}]*\}", r"\1", ptx)
    ptx = re.sub(r"(?m)^\s*\.(loc|file)\s.*$|\s*\.section\s+\.debug\w*\s*\{[^}]*\}|//.*|\0", "", ptx)
    while other := re.search(rf"(\.(visible|weak) +)?\.entry (?!{re.escape(kernel)}\b)[^{{;]*\{{", ptx):
        depth = 1
        for brace in re.compile("[{}]").finditer(ptx, other.end()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                break
        ptx = ptx[: other.start()] + ptx[brace.end() :]
    return "".join(line.rstrip() + "\n" for line in ptx.splitlines() if line.strip())


def parameter_sizes(ptx: str) -> list[int]:
    parameters = ptx.partition(".entry")[2].partition(")")[0].split(".param")[1:]
    matches = (re.search(r"\.[bsuf](\d+)\s[^[]*(?:\[(\d+)\])?", parameter) for parameter in parameters)
    return [int(match[1]) // 8 * int(match[2] or 1) for match in matches if match]


def words(values: Sequence[int], size: int) -> str:
    return f"{{int64_t: {[*values, *[0] * size][: size // 8]}}}"


class Capture:
    def __init__(self, launch: Launch, arguments: Sequence[object]) -> None:
        self.launch, self.ptx = launch, trimmed_ptx(launch.ptx, launch.kernel)
        self.buffers: dict[str, Pointer] = {}
        # Triton adds pointers to scratch memory, which are null if the kernel needs none.
        sizes = parameter_sizes(self.ptx)
        padded = itertools.chain(arguments, itertools.repeat(None))
        self.arguments = [self.text_of(next(padded), size, f"arg{n}") for n, size in enumerate(sizes)]
        self.size = sum(buffer.size for buffer in self.buffers.values())
        if sum(STORED) + self.size > MOST_BYTES:
            raise Obstacle(f"its data takes more than {MOST_BYTES >> 20} MiB")
        self.before = self.snapshot()

    def snapshot(self) -> dict[str, bytes]:
        return {name: read_gpu(buffer.start, buffer.size) for name, buffer in self.buffers.items()}

    def text_of(self, argument: object, size: int, name: str) -> str:
        if isinstance(argument, Pointer):
            place = self.place_of(argument, name)
            return place if size == 8 else f"[{place}, {words(argument.fields, size - 8)}]"
        if isinstance(argument, list):
            return f"[{words(argument, size)}]"
        if isinstance(argument, float) and size in FLOATS:
            return f"{{{FLOATS[size]}: {argument.hex()}}}"
        if isinstance(argument, int) and size <= 8:
            half = 1 << (8 * size - 1)
            return f"{{int{8 * size}_t: {(argument + half) % (2 * half) - half}}}"
        if argument is not None:
            raise Obstacle(f"it takes a {type(argument).__name__}, which a case cannot pass")
        return "null"

    def place_of(self, pointer: Pointer, name: str) -> str:
        if pointer.size == 0:
            return "null"
        name = next((known for known, buffer in self.buffers.items() if buffer.start == pointer.start), name)
        buffer = self.buffers.setdefault(name, pointer)
        width = int(TYPES.get(buffer.dtype, TYPES["uint8"])[1][2:])
        element, rest = divmod(pointer.address - buffer.start, width)
        if rest or buffer.size % width or not 0 <= element * width < buffer.size:
            raise Obstacle("it takes a pointer that is no element of its array")
        return f"{name}+{element}" if element else name

    def write(self) -> None:
        after = self.snapshot()
        if after == self.before:
            raise Obstacle("it changes none of the arrays that it is given")
        STORED.append(self.size)
        folder = Path(ORDERS["notes"], "launches", f"{len(STORED):02}-{os.getpid()}")
        folder.mkdir(parents=True)
        (folder / "kernel.ptx").write_text(self.ptx)
        launch, target = self.launch, self.ptx.partition(".target")[2].replace(",", " ").split()[0]
        lines = ["description: One launch of a test's kernel, which must leave what a good compiler's code left."]
        lines += ["files: [kernel.ptx]", f"archs: [{target}]", *[f"flags: {list(launch.flags)}"] * bool(launch.flags)]
        lines, expected = [*lines, "buffers:"], ["expect:"]
        for name, buffer in self.buffers.items():
            type_name, descr = TYPES.get(buffer.dtype, TYPES["uint8"])
            write_npy(folder / f"{name}.npy", descr, self.before[name])
            lines.append(f"  {name}: {{type: {type_name}, file: {name}.npy}}")
            if after[name] != self.before[name]:
                write_npy(folder / f"{name}.expected.npy", descr, after[name])
                expected.append(f"  {name}: {{file: {name}.expected.npy}}")
        keys = {"grid": list(launch.grid), "block": list(launch.block), "shared": launch.shared, **launch.keys}
        lines += ["launch:", f"  kernel: {launch.kernel}"]
        lines += [f"  {key}: {str(value).lower()}" for key, value in keys.items() if value]
        lines.append(f"  args: [{', '.join(self.arguments)}]")
        (folder / "kernel.yaml").write_text("\n".join([*lines, *expected, ""]))


def captured(launch: Launch, arguments: Callable[[], Sequence[object]], run: Callable[[], None]) -> None:
    def unless_hindered(step: Callable[[], Any]) -> Any:
        try:
            return step()
        except Obstacle as obstacle:
            append(ORDERS["notes"] + "/obstacles", str(obstacle))

    capture = unless_hindered(lambda: Capture(launch, arguments())) if len(STORED) < MOST_LAUNCHES else None
    run()
    if capture:
        unless_hindered(capture.write)


def triton_arguments(kernel: Any, values: Sequence[Any]) -> list[object]:
    types = list(kernel.src.signature.values())
    if len(types) != len(values) or getattr(kernel.metadata, "global_scratch_size", 0) > 0:
        raise Obstacle("it needs scratch memory, or a launcher that is not known")
    arguments: list[object] = []
    for kind, value in ((kind, values[n]) for n, kind in enumerate(types) if kind != "constexpr"):
        if hasattr(value, "untyped_storage"):
            storage, dtype = value.untyped_storage(), str(value.dtype).rpartition(".")[2]
            arguments.append(Pointer(value.data_ptr(), storage.data_ptr(), storage.nbytes(), dtype))
        elif isinstance(kind, str) and re.fullmatch(r"(i|u|fp)\d+", kind):
            arguments.append(float(value) if kind.startswith("fp") else int(value))
        else:
            raise Obstacle(f"it takes a {kind} that is no number or tensor of PyTorch's")
    return arguments


def follow_triton(kernel: Any) -> None:
    facts = kernel.metadata
    flags = [] if facts.enable_fp_fusion else ["--fmad=false"]
    keys = {
        "cluster": facts.num_ctas if facts.num_ctas > 1 else 0,
        "cooperative": getattr(facts, "launch_cooperative_grid", False),
    }

    # The kernel's arguments follow the grid, the stream, the function, two kinds of metadata and two hooks.
    def call(original: Callable[..., None], launcher: Any, *args: Any) -> None:
        if args[4] != kernel.function:
            return original(launcher, *args)
        grid, block = [args[0] * facts.num_ctas, *args[1:3]], [32 * facts.num_warps]
        launch = Launch(kernel.name, kernel.asm["ptx"], grid, block, facts.shared, flags, keys)
        captured(launch, lambda: triton_arguments(kernel, args[9:]), lambda: original(launcher, *args))

    around(sys.modules["triton.runtime.driver"].driver.active.launcher_cls, "__call__", call)


def cupy_argument(value: Any) -> object:
    if isinstance(value, sys.modules["cupy"].ndarray):
        whole = value if value.base is None else value.base
        fields = [value.size, *value.shape, *value.strides]
        return Pointer(value.data.ptr, whole.data.ptr, whole.nbytes, value.dtype.name, fields)
    if type(value).__name__ == "Indexer":
        return [value.size, *value.shape]
    if type(value).__name__ == "CScalar":
        value = sys.modules["numpy"].frombuffer(ctypes.string_at(value.ptr, value.descr.itemsize), value.descr)
    return value.item() if getattr(value, "size", 0) == 1 and hasattr(value, "item") else value


def follow_cupy(function: Any, name: str, ptx: str, identity: Any) -> Any:
    if not ptx:
        append(ORDERS["notes"] + "/obstacles", "it is linked from several parts")
        return function
    flags = [option for option in identity[1] if re.match("--?(fmad|maxrregcount)=", option)]

    class Function(type(function)):  # type: ignore[misc]
        def __call__(
            self,
            grid: Sequence[int],
            block: Sequence[int],
            args: Sequence[Any],
            shared_mem: int = 0,
            stream: Any = None,
            enable_cooperative_groups: bool = False,
        ) -> None:
            shapes = [[max(int(side), 1) for side in shape] for shape in (grid, block)]
            captured(
                Launch(name, ptx, shapes[0], shapes[1], shared_mem, flags, {"cooperative": enable_cooperative_groups}),
                lambda: [cupy_argument(value) for value in args],
                lambda: function(grid, block, args, shared_mem, stream, enable_cooperative_groups),
            )

        def linear_launch(
            self, size: int, args: Sequence[Any], shared_mem: int = 0, block_max_size: int = 128, *rest: Any
        ) -> None:
            self((min(-(-size // block_max_size), 0x7FFFFFFF),), (min(block_max_size, size),), args, shared_mem, *rest)

    return Function(function.module, name)
