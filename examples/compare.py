"""Compares a pipeline of two kernels through CUDA and OpenCL, in all five scenarios.

Usage: python compare.py [FILE [SECONDS]], where FILE gets the results for `crosskern show`.
"""

import sys

import crosskern as ck
import numpy as np

# The first kernel smooths a periodic signal, and the second squares the slope of the result.
CUDA = """
extern "C" __global__ void smooth(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = (x[(i + n - 1) % n] + 2 * x[i] + x[(i + 1) % n]) / 4;
}
extern "C" __global__ void edges(const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = (y[(i + 1) % n] - y[i]) * (y[(i + 1) % n] - y[i]);
}"""
OPENCL = """
kernel void smooth(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = (x[(i + n - 1) % n] + 2 * x[i] + x[(i + 1) % n]) / 4;
}
kernel void edges(global const float* y, global float* z, int n) {
  const int i = get_global_id(0);
  if (i < n) z[i] = (y[(i + 1) % n] - y[i]) * (y[(i + 1) % n] - y[i]);
}"""

# Every process makes the same input. Its values are small whole numbers, so nothing is rounded.
signal = np.random.default_rng(0).integers(256, size=2**20).astype(np.float32)
smoothed = (np.roll(signal, 1) + 2 * signal + np.roll(signal, -1)) / 4
expected = (np.roll(smoothed, -1) - smoothed) ** 2
output = np.empty_like(signal)


def set_up(gpu: ck.Context, scenario: ck.Scenario) -> ck.Job:
    program = ck.Program(gpu, cuda=CUDA, opencl=OPENCL)
    smooth, edges = program.kernel("smooth"), program.kernel("edges")
    x, y, z = (gpu.empty(signal.size, np.float32) for _ in range(3))
    n = np.int32(signal.size)

    # In `resident` the data stay on the device. Everywhere else, a call copies them there and back.
    resident = scenario == "resident"
    if resident:
        x.upload(signal)

    def run() -> None:
        if not resident:
            x.upload(signal)
        smooth.launch(x, y, n, items=signal.size, group=256)
        edges.launch(y, z, n, items=signal.size, group=256)
        if not resident:
            z.download(output)

    def check() -> bool:
        return np.array_equal(z.download() if resident else output, expected)

    def poison() -> None:
        output.fill(np.nan)
        if resident:
            z.upload(output)

    return ck.Job(run, check=check, poison=poison)


pipeline = ck.Benchmark("edges", set_up, bytes=2 * signal.nbytes)
ck.serve_workers(pipeline)  # The processes that compare() starts go no further than this.

seconds = float(sys.argv[2]) if len(sys.argv) > 2 else None
results = ck.compare(pipeline, devices=["cuda", "opencl"], seconds=seconds)
print(results)
if len(sys.argv) > 1:
    results.save(sys.argv[1])
