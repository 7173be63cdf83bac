"""The benchmark's work as a CuPy and NumPy user would write it.

cupy_peer.py small FOLDER COUNT runs the small cases' cubins.
cupy_peer.py sinf COUNT prints the seconds for inputs, reference, run and comparison.
"""

import sys
import time

import cupy
import numpy

SINF = """
extern "C" __global__ void apply(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = sinf(x[i]);
}
"""


def run_small_cases(folder: str, count: int) -> None:
    table = numpy.arange(1.0, 7.0)
    for n in range(count):
        module = cupy.RawModule(path=f"{folder}/{n}.cubin")
        cupy.ndarray(6, cupy.float64, module.get_global("table")).set(table)
        out = cupy.empty(6)
        module.get_function("_Z3addPd")((1,), (6,), (out,))
        numpy.testing.assert_array_equal(out.get(), table + n)


def time_sinf(count: int) -> float:
    kernel = cupy.RawKernel(SINF, "apply")
    kernel((1,), (1,), (cupy.zeros(1, cupy.float32), cupy.zeros(1, cupy.float32)))
    start = time.perf_counter()
    x = numpy.random.default_rng(0).uniform(-100, 100, count).astype(numpy.float32)
    expected = numpy.sin(x.astype(numpy.float64)).astype(numpy.float32)
    y = cupy.empty(count, cupy.float32)
    kernel((count // 256,), (256,), (cupy.asarray(x), y))
    numpy.testing.assert_array_max_ulp(y.get(), expected, 2)
    return time.perf_counter() - start


if __name__ == "__main__":
    if sys.argv[1] == "small":
        run_small_cases(sys.argv[2], int(sys.argv[3]))
    else:
        print(time_sinf(int(sys.argv[2])))
