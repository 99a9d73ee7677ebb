"""`crosskern profile` on Python programs, which open their drivers in ways of their own."""

import importlib.util
import json
import subprocess
import sys

import crosskern
import pytest

WORDS = 1 << 18

PROGRAMS = {
    "pyopencl": f"""
import numpy, pyopencl, pyopencl.array
devices = [each for platform in pyopencl.get_platforms() for each in platform.get_devices()]
gpus = [each for each in devices if each.type & pyopencl.device_type.GPU]
context = pyopencl.Context((gpus or devices)[:1])
queue = pyopencl.CommandQueue(context)
text = "kernel void add_one(global float* x) {{ x[get_global_id(0)] += 1; }}"
kernel = pyopencl.Program(context, text).build(cache_dir=False).add_one
x = pyopencl.array.to_device(queue, numpy.zeros({WORDS}, "f"))
for _ in range(7):
    kernel(queue, x.shape, None, x.data)
assert (x.get() == 7).all()
""",
    "cupy": f"""
import numpy, cupy
text = 'extern "C" __global__ void add_one(float* x) {{ x[blockIdx.x * 256 + threadIdx.x] += 1; }}'
kernel = cupy.RawKernel(text, "add_one")
x = cupy.asarray(numpy.zeros({WORDS}, "f"))
for _ in range(7):
    kernel(({WORDS} // 256,), (256,), (x,))
assert (x.get() == 7).all()
""",
    "torch": f"""
import torch
x = torch.zeros({WORDS}).cuda()
for _ in range(7):
    x += 1
assert (x.cpu() == 7).all()
""",
}


@pytest.mark.parametrize("package", PROGRAMS)
def test_a_packages_kernels_and_copies_are_seen(package, tmp_path, monkeypatch):
    api = "opencl" if package == "pyopencl" else "cuda"
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")
    if not any(device.backend == api for device in crosskern.devices()):
        pytest.skip(f"there is no {api} device")
    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path))
    words = ["profile", "--json", "--runs", "1", "--", sys.executable, "-c", PROGRAMS[package]]
    done = subprocess.run(
        [sys.executable, "-m", "crosskern", *words], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr + done.stdout
    document = json.loads(done.stdout)
    (row,) = document["results"]
    assert row["device"].startswith(api)
    assert (row["bytes_up"], row["bytes_down"]) == (4 * WORDS, 4 * WORDS)
    (kernel,) = row["kernels"]
    assert kernel["launches"] == 7
    assert ("elementwise" if package == "torch" else "add_one") in kernel["name"]
    assert document["diagnoses"] == []
    if package == "cupy":
        assert "nvrtcCompileProgram" in [call["name"] for call in row["calls"]]
