"""The rows about a team's own tests. They need a real GPU, nvcc, PyTorch, Triton and CuPy."""

import shutil
from collections.abc import Callable

from gpu_rows import bare_cmake, gpu_cc, write_cmake_project
from measure import Project, medians, report

TESTS = 10

CUPY_TESTS = f"""
import cupy, pytest

@pytest.mark.parametrize("n", range({TESTS}))
def test_add(n):
    add = cupy.ElementwiseKernel("int64 x", "int64 y", f"y = x + {{n}}")
    assert add(cupy.arange(6)).tolist() == [x + n for x in range(6)]
"""

TORCH_AND_TRITON_TESTS = f"""
import pytest, torch, triton, triton.language as tl

@triton.jit
def add(values, N: tl.constexpr):
    at = values + tl.arange(0, 8)
    tl.store(at, tl.load(at) + N)

@pytest.mark.parametrize("n", range({TESTS}))
def test_torch(n):
    assert (torch.arange(8, device="cuda") + n).tolist() == [x + n for x in range(8)]

@pytest.mark.parametrize("n", range({TESTS}))
def test_triton(n):
    values = torch.arange(8, device="cuda")
    add[(1,)](values, n)
    assert values.tolist() == [x + n for x in range(8)]
"""


def cmake_project(project: Project, rounds: int) -> None:
    write_cmake_project(project, TESTS)
    project.write("warpcheck.yaml", f"toolkits: [{shutil.which('nvcc')}]\ndevices: [0]\n")
    project.write("cases/ctest.yaml", "program: {cmake: ../ctest}\n")
    cc = gpu_cc()

    def ours() -> float:
        return project.warpcheck("run")

    def bare() -> float:
        return sum(bare_cmake(project, cc))

    def without(folder: str, contender: Callable[[], float]) -> float:
        shutil.rmtree(project.folder / folder, ignore_errors=True)
        return contender()

    whole, baseline = medians(3, lambda: without("cache", ours), lambda: without("built", bare))
    report(f"A CMake project of {TESTS} tests, from nothing", whole, "`cmake`, `cmake --build` and `ctest`", baseline)
    whole, baseline = medians(rounds, ours, bare)
    report("That project, already built", whole, "`cmake --build` and `ctest`", baseline)


def pytest_suite(project: Project, rounds: int) -> None:
    project.write("warpcheck.yaml", "devices: [0]\n")
    project.write("cases/pytest.yaml", 'program: {command: pytest --junitxml "$WARPCHECK_REPORT", reports: junit}\n')

    def measure(work: str) -> None:
        ours, bare = medians(rounds, lambda: project.warpcheck("run"), lambda: project.seconds("pytest", "cases"))
        report(work, ours, "`pytest`", bare)

    project.write("cases/test_cupy.py", CUPY_TESTS)
    measure(f"A pytest suite of {TESTS} CuPy tests")
    project.write("cases/test_torch.py", TORCH_AND_TRITON_TESTS)
    measure(f"That suite with {TESTS} PyTorch and {TESTS} Triton tests more")
