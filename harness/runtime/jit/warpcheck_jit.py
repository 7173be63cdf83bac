"""Gives a toolkit to the packages that compile kernels at run time, and notes whether they have taken it.

suites/jit.cpp writes the orders, and suites/driver_log.cpp reads the notes. A package passes over a compiler that it
cannot use without a word, so each is asked which one it has. This works from Python 3.8 on.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from io import FileIO  # A test may have replaced open().
from types import SimpleNamespace
from typing import Any, NoReturn

FOLDER = os.path.dirname(__file__)
with FileIO(FOLDER + "/orders.json") as file:
    ORDERS = json.loads(file.readall())
TOOLKIT = ORDERS["toolkit"]  # its version, or "" for the compilers that the packages bring


def append(path: str, line: str) -> None:
    with FileIO(path, "a") as file:
        file.write(os.fsencode(line + "\n"))


def note(fact: str) -> None:
    with suppress(KeyError, OSError):
        append(os.environ["CUDA_LOG_FILE"], "[warpcheck][CUDA][I] " + fact)


def refuse(reason: str) -> NoReturn:
    """Ends the test before another compiler makes its code. The note makes it a skip, even if the test catches this."""
    from unittest import SkipTest

    note("refused " + reason)
    raise SkipTest(reason)


def around(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces a function with the wrapper, which gets the original as its first argument."""
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **keywords: wrapper(original, *args, **keywords))


def substitute_for(name: str, identity: object, image: bytes) -> bytes | None:
    """Keeps a kernel's code for triage. Returns the good compiler's, if that is to run in its place."""
    key = hashlib.sha256(repr((name, identity)).encode()).hexdigest()
    append(ORDERS["notes"] + "/names", name)
    with FileIO(f"{ORDERS['notes']}/{key}", "w") as file:
        file.write(image)
    if not ORDERS["good"] or name in ORDERS["kept"] or not os.path.exists(f"{ORDERS['good']}/{key}"):
        return None
    with FileIO(f"{ORDERS['good']}/{key}") as file:
        return file.readall()


def watch_triton(compiler: Any) -> None:
    # This runs for a kernel from the cache too, whose key holds the version of the process's first ptxas. Inductor
    # changes ptxas later, but one from 13.0 on signs its code.
    def load(original: Callable[..., None], kernel: Any, *args: Any, **keywords: Any) -> None:
        original(kernel, *args, **keywords)
        facts = kernel.metadata
        signatures = os.fsdecode(kernel.kernel) + compiler.make_backend(facts.target).hash()
        ptxas = re.search(r"release [\d.]+, V([\d.]+)", signatures)
        if not ptxas:
            return
        if TOOLKIT and ptxas[1] != TOOLKIT:
            refuse(f"Triton has taken ptxas {ptxas[1]} in place of {TOOLKIT}")
        note("package ptxas " + ptxas[1])
        note("compiled Triton")
        if ORDERS["notes"]:
            options = [getattr(facts, option, None) for option in ("num_warps", "num_stages", "num_ctas", "maxnreg")]
            kernel.kernel = substitute_for(kernel.name, (kernel.src.hash(), options), kernel.kernel) or kernel.kernel
        if kernel.name == ORDERS["captured"]:
            import warpcheck_capture

            warpcheck_capture.follow_triton(kernel)

    around(compiler.CompiledKernel, "__init__", load)


def watch_triton_backend(backend: Any) -> None:
    def ptx_version(original: Callable[[str], int], release: str) -> int:
        try:
            return original(release)
        except RuntimeError:
            refuse(f"this Triton does not know toolkit {release}")

    def parse_without_fusing(original: Callable[..., Any], owner: Any, options: dict[str, Any]) -> Any:
        return original(owner, {**options, "enable_fp_fusion": False})

    if TOOLKIT:
        around(backend, "ptx_get_version", ptx_version)
    if not ORDERS["fuses"]:
        around(backend.CUDABackend, "parse_options", parse_without_fusing)


def require_own_nvrtc(compiler: Any) -> None:
    wanted = [int(part) for part in TOOLKIT.split(".")[:2]]
    major = sys.modules["cupy_backends.cuda.api.driver"].get_build_version() // 1000
    if major != wanted[0]:
        refuse(f"this CuPy is for CUDA {major}, and cannot use the NVRTC of {TOOLKIT}")
    if not ORDERS["nvrtc"]:
        refuse(f"toolkit {TOOLKIT} has no NVRTC; `warpcheck-install {wanted[0]}.{wanted[1]}` brings one")
    taken = list(compiler.nvrtc.getVersion())
    if taken != wanted:
        refuse(f"CuPy has taken NVRTC {taken[0]}.{taken[1]} in place of {TOOLKIT}")


def watch_cupy(compiler: Any) -> None:
    # This runs for a module from the cache too, whose key holds the version of NVRTC.
    def load(original: Callable[..., Any], source: str, options: Sequence[str] = (), *args: Any, **rest: Any) -> Any:
        if "nvcc" in (*args, rest.get("backend")):
            return original(source, options, *args, **rest)
        if TOOLKIT:
            require_own_nvrtc(compiler)
        more = ([] if ORDERS["optimises"] else ["-Xptxas=-O0"]) + ([] if ORDERS["fuses"] else ["--fmad=false"])
        # NVRTC refuses an option that is given twice.
        own = [option for option in options if ORDERS["fuses"] or "-fmad" not in option]
        module = original(source, (*own, *more), *args, **rest)
        note("compiled CuPy")
        if hasattr(module, "image"):
            module.identity = (source, [option for option in options if not option.startswith("-I")])
        return module

    class Module(compiler.function.Module):  # type: ignore[misc]
        """Chooses the compiler for each function, since one source may hold many kernels."""

        identity: object = None
        good: Any = None

        def load(self, image: bytes) -> None:
            self.image = image
            self.ptx = ptx_of.get(image, "")
            super().load(image)

        def get_function(self, name: str | bytes) -> Any:
            name = os.fsdecode(name)
            image = substitute_for(name, self.identity, self.image) if self.identity else None
            if image and not self.good:
                self.good = plain_module()
                self.good.load(image)
            function = compiler.function.Function(self.good if image else self, name)
            if name != ORDERS["captured"]:
                return function
            import warpcheck_capture

            return warpcheck_capture.follow_cupy(function, name, self.ptx, self.identity)

    def compile_and_keep_ptx(original: Callable[..., Any], program: Any, *args: Any, **keywords: Any) -> Any:
        made = original(program, *args, **keywords)
        if program.method == "cubin":
            ptx_of[made[0]] = os.fsdecode(compiler.nvrtc.getPTX(program.ptr))
        return made

    plain_module = compiler.function.Module
    ptx_of: dict[bytes, str] = {}
    around(compiler, "_compile_module_with_cache", load)
    if ORDERS["notes"]:
        # The rest of CuPy, which is still being imported, insists on the original class.
        compiler.function = SimpleNamespace(**{**vars(compiler.function), "Module": Module})
    if ORDERS["captured"]:
        around(compiler._NVRTCProgram, "compile", compile_and_keep_ptx)


def watch_jax(_: Any) -> None:
    # XLA would otherwise prefer the assemblers that it has as libraries. The script ptxas writes the note.
    flags = ["--xla_gpu_enable_libnvptxcompiler=false", "--xla_gpu_enable_libnvjitlink=false"] if TOOLKIT else []
    flags += [] if ORDERS["optimises"] else ["--xla_gpu_disable_gpuasm_optimizations=true"]
    os.environ["XLA_FLAGS"] = " ".join([os.environ.get("XLA_FLAGS", ""), *flags]).strip()
    if ORDERS["notes"]:
        append(ORDERS["notes"] + "/names", "")


def watch_numba(nvvm: Any) -> None:
    if TOOLKIT:
        around(nvvm.CompilationUnit, "compile", lambda *_, **__: refuse("Numba cannot be given another toolkit"))


WATCHERS = {
    "triton.compiler.compiler": watch_triton,
    "triton.backends.nvidia.compiler": watch_triton_backend,
    "cupy.cuda.compiler": watch_cupy,
    "jax.version": watch_jax,
    "numba.cuda.cudadrv.nvvm": watch_numba,
}


class ImportWatcher:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        def run(original: Callable[[Any], None], module: Any) -> None:
            original(module)
            # A release that is laid out otherwise notes nothing, and so has checked no toolkit.
            with suppress(AttributeError):
                WATCHERS[name](module)

        for finder in sys.meta_path if name in WATCHERS else []:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec:
                around(spec.loader, "exec_module", run)
                return spec
        return None


def start() -> None:
    sys.meta_path.insert(0, ImportWatcher())
    # The loader answers each later request for a library's name with the file that came first.
    for library in ORDERS["nvrtc"]:
        with suppress(OSError):
            ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
