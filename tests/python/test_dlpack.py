"""DLPack in both directions: on the host, against stand-ins for a GPU's arrays, and on a GPU."""

import gc
import os
import types

import crosskern as ck
import numpy as np
import pytest
from crosskern import _dlpack
from support import GAIN, SHAPE, Foreign, assert_close, box_solver, wave

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


class Old(Foreign):
    """From before capsules had versions."""

    def __dlpack__(self, *, stream=None):
        return super().__dlpack__(stream=stream)


class Placed(Foreign):
    """Claims to be on some device."""

    def __init__(self, *device):
        super().__init__(wave())
        self.device = device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **request):
        self.requests.append(request)
        return self.array.__dlpack__()


@pytest.mark.parametrize("wrap", [Foreign, Old])
def test_a_host_array_is_written_in_place_and_gets_no_stream(cpu, wrap):
    stack = np.stack([wave(), wave()])
    array = wrap(stack[1])
    box_solver(cpu).solve(array, array)
    assert_close(stack, [wave(), GAIN * wave()])
    assert [request["stream"] for request in array.requests] == [None, None]


@pytest.mark.parametrize(("device_type", "stream"), [(1, None), (2, 77), (3, None), (13, 77)])
def test_the_producer_gets_our_stream_only_for_device_memory(device_type, stream):
    session = types.SimpleNamespace(device_id="cuda:1", stream=lambda: 77)
    array = Placed(device_type, 1)
    _, on_device, _ = _dlpack.take(array, "x", session)
    assert array.requests == [{"stream": stream, "max_version": (1, 0), "copy": False}]
    assert on_device == (stream is not None)


def of_module(module, base):
    return type("Array", (base,), {"__module__": module})


def test_only_a_framework_with_one_current_stream_has_a_busy_test():
    modules = ("torch", "torch.nn.parameter", "cupy", "jax", "torchvision")
    torch, parameter, cupy, *others = (_dlpack.busy_test_of(of_module(m, Foreign)) for m in modules)
    assert torch is parameter
    assert len({torch, cupy, None}) == 3
    assert others == [None, None]


def test_a_frameworks_host_array_is_exported_once(cpu):
    class Tensor(Foreign):
        def __dlpack__(self, **request):
            self.requests.append(request)
            return self.array.__dlpack__(**request | {"stream": None})

    array = of_module("torch", Tensor)(wave())
    assert_close(box_solver(cpu).solve(array, np.empty(SHAPE)).potential, GAIN * wave())
    assert array.requests == [{"stream": -1, "max_version": (1, 0)}]


@pytest.mark.parametrize("base", [Foreign, Old])
def test_a_framework_that_refuses_the_quick_request_gets_the_standard_one(cpu, base):
    array = of_module("torch", base)(wave())
    box_solver(cpu).solve(array, array)
    assert_close(array.array, GAIN * wave())
    assert array.requests[-1]["stream"] is None


def test_an_interrupted_export_is_not_tried_again(cpu):
    class Interrupted(Foreign):
        def __dlpack__(self, **request):
            self.requests.append(request)
            raise KeyboardInterrupt

    array = of_module("cupy", Interrupted)(wave())
    with pytest.raises(KeyboardInterrupt):
        box_solver(cpu).solve(array)
    assert len(array.requests) == 1


def test_an_array_on_another_device_is_not_touched(cpu):
    solver, on_cuda, on_rocm = box_solver(cpu), Placed(2, 3), Placed(10, 0)
    with pytest.raises(ck.InputError, match="density is on cuda:3, and the context on cpu"):
        solver.solve(on_cuda)
    with pytest.raises(ck.Unsupported, match="device type 10"):
        solver.solve(on_rocm)
    assert on_cuda.requests == on_rocm.requests == []


def test_a_producers_refusal_names_the_argument(cpu):
    with pytest.raises(ck.InputError, match="density cannot be shared: .*byte order"):
        box_solver(cpu).solve(Foreign(wave(">f8")))


def test_a_copy_cannot_take_a_result(cpu):
    class Copying(Foreign):
        def __dlpack__(self, **request):
            return super().__dlpack__(**request | {"copy": True})

    with pytest.raises(ck.InputError, match="cannot take a result"):
        box_solver(cpu).solve(wave(), Copying(wave()))


@pytest.mark.parametrize("dtype", "?bHlefdD")
def test_a_view_of_a_buffer_shares_and_keeps_its_memory(cpu, dtype):
    buffer = cpu.upload(np.zeros((2, 3), dtype))
    view = np.from_dlpack(buffer)
    buffer.upload(np.eye(2, 3, dtype=dtype))
    del buffer
    gc.collect()
    cpu.upload(np.zeros((2, 3), dtype))  # It would get the same block from the pool.
    np.testing.assert_array_equal(view, np.eye(2, 3, dtype=dtype), strict=True)


def test_an_opencl_buffer_is_not_exported(opencl):
    with pytest.raises(BufferError, match="download"):
        np.from_dlpack(opencl.empty(1, "f"))


def test_pytorch_on_the_host(cpu):
    torch = pytest.importorskip("torch")
    solver, tensor = box_solver(cpu), torch.from_numpy(wave())
    solver.solve(tensor, tensor)
    assert_close(tensor.numpy(), GAIN * wave())
    assert_close(torch.from_dlpack(cpu.upload(wave())).numpy(), wave())
    with pytest.raises(ck.InputError, match="density cannot be shared: .*gradient"):
        solver.solve(tensor.requires_grad_())


def test_jax_on_the_host(cpu):
    jax = pytest.importorskip("jax")
    solver = box_solver(cpu, dtype="f")
    array = jax.device_put(wave("f"), jax.devices("cpu")[0])
    result = solver.solve(array, cpu.empty(SHAPE, "f"))
    assert_close(np.asarray(jax.numpy.from_dlpack(result.potential)), GAIN * wave(), 1e-5)
    with pytest.raises(ck.InputError, match="potential is read-only"):
        solver.solve(array, array)
    assert _dlpack.take(array, "x", cpu._session)[1:] == (False, False)


# It takes tens of milliseconds, so that a missing wait on either side gives a wrong value.
SLOW = """extern "C" __global__ void slow(float* from, float* to, unsigned long long* address) {
  const float value = *from;
  for (const long long start = clock64(); clock64() - start < 100000000;) {}
  *to = value + 1;
  *address = (unsigned long long)to;
}"""


def add_one_slowly(cuda):
    """Gives a function of two arrays, and a Buffer with the address that it last wrote."""
    kernel, address = ck.Program(cuda, cuda=SLOW).kernel("slow"), cuda.empty(1, np.uint64)
    return lambda source, target: kernel.launch(source, target, address, items=1, group=1), address


def test_two_contexts_on_cuda_share_an_array_in_order(cuda):
    producer = ck.Context("cuda:0")
    (produce, _), (consume, _) = add_one_slowly(producer), add_one_slowly(cuda)
    source, target = producer.upload(np.zeros(1, "f")), producer.upload(np.zeros(1, "f"))
    produce(source, source)
    shared = Foreign(source)
    consume(shared, Foreign(target))
    assert target.download() == [2]
    assert shared.requests[0]["stream"] == cuda._session.stream() > 2


def test_cupy_on_cuda(cuda):
    cupy = pytest.importorskip("cupy")
    add_one, address = add_one_slowly(cuda)
    theirs = cupy.RawKernel(SLOW, "slow")
    with cupy.cuda.Stream(non_blocking=True):
        source, target, unused = cupy.zeros(1, "f"), cupy.zeros(1, "f"), cupy.zeros(1, "Q")
        theirs((1,), (1,), (source, source, unused))
        add_one(source, target)
        assert target.get() == [2]
        theirs((1,), (1,), (source, source, unused))
        add_one(source, target)  # Each call waits anew.
        assert target.get() == [3]
        assert address.download() == [target.data.ptr]
        potential = box_solver(cuda).solve(cupy.asarray(wave())).potential
        assert_close(cupy.from_dlpack(potential).get(), GAIN * wave())


def test_cupys_default_stream_comes_after_its_blocking_streams(cuda):
    cupy = pytest.importorskip("cupy")
    add_one, _ = add_one_slowly(cuda)
    theirs, blocking = cupy.RawKernel(SLOW, "slow"), cupy.cuda.Stream()
    source, target, unused = cupy.zeros(1, "f"), cupy.zeros(1, "f"), cupy.zeros(1, "Q")
    for expected in (2, 3):  # The first use of a kernel may wait for the whole device.
        with blocking:
            theirs((1,), (1,), (source, source, unused))
        add_one(source, target)
        assert target.get() == [expected]


def test_a_call_gives_its_stream_only_to_a_busy_framework_and_only_once(cuda):
    cupy = pytest.importorskip("cupy")
    add_one, _ = add_one_slowly(cuda)
    theirs, unused = cupy.RawKernel(SLOW, "slow"), cupy.zeros(1, "Q")
    source, target = (of_module("cupy", Foreign)(cupy.zeros(1, "f")) for _ in range(2))
    cupy.cuda.Device().synchronize()
    add_one(source, target)
    theirs((1,), (1,), (source.array, source.array, unused))
    add_one(source, target)
    assert target.array.get() == [2]
    assert [request["stream"] for request in source.requests] == [-1, cuda._session.stream()]
    assert [request["stream"] for request in target.requests] == [-1, -1]


def test_each_framework_of_a_call_is_waited_for(cuda):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    add_one, _ = add_one_slowly(cuda)
    source, target = cupy.zeros(1, "f"), torch.zeros(1, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            torch.cuda._sleep(300_000_000)  # Longer than our kernel
            target.fill_(7)
            add_one(source, target)
            assert target.item() == 1


def test_a_host_tensor_says_nothing_of_pytorchs_stream(cuda):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    add_one, _ = add_one_slowly(cuda)
    target = torch.zeros(1, device="cuda")
    for _ in range(2):
        torch.cuda._sleep(300_000_000)
        target.fill_(7)
        add_one(torch.zeros(1), target)
        assert target.item() == 1


def test_a_known_address_is_checked_again_for_another_size(cuda):
    cupy = pytest.importorskip("cupy")
    add_one, _ = add_one_slowly(cuda)
    small = cupy.zeros(1, "f")
    add_one(small, small)
    memory = cupy.cuda.UnownedMemory(small.data.ptr, 2**32, small)
    too_large = cupy.ndarray(2**30, "f", cupy.cuda.MemoryPointer(memory, 0))
    with pytest.raises(ck.InputError, match="holds .* bytes, not 4294967296"):
        add_one(too_large, small)


def test_a_cupy_array_is_refused_on_another_device(cuda, cpu):
    cupy = pytest.importorskip("cupy")
    with pytest.raises(ck.InputError, match="density is on cuda:0, and the context on cpu"):
        box_solver(cpu).solve(cupy.asarray(wave()), wave())


def test_slices_of_a_cupy_array_may_meet_but_not_overlap(cuda):
    cupy = pytest.importorskip("cupy")
    solver, planes = box_solver(cuda), SHAPE[0]
    stack = cupy.asarray(np.concatenate([wave(), wave()]))
    with pytest.raises(ck.InputError, match="overlap"):
        solver.solve(stack[:planes], stack[1 : planes + 1])
    solver.solve(stack[:planes], stack[planes:])
    assert_close(stack.get(), np.concatenate([wave(), GAIN * wave()]))


def test_pytorch_on_cuda(cuda):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    add_one, address = add_one_slowly(cuda)
    with torch.cuda.stream(torch.cuda.Stream()):
        source, target = torch.zeros(1, device="cuda"), torch.zeros(1, device="cuda")
        source += 1  # The first use of a kernel may wait for the whole device.
        torch.cuda._sleep(100_000_000)
        source += 1
        add_one(source, target)
        assert target.item() == 3
        assert address.download() == [target.data_ptr()]
        potential = box_solver(cuda).solve(torch.from_numpy(wave()).cuda()).potential
        assert_close(torch.from_dlpack(potential).cpu().numpy(), GAIN * wave())


def test_jax_on_cuda(cuda):
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    add_one, address = add_one_slowly(cuda)
    source = jax.jit(lambda ones: (ones @ ones)[0, :1])(jax.numpy.ones((8192, 8192)))
    target = cuda.upload(np.zeros(1, "f"))
    add_one(source, target)
    view = jax.numpy.from_dlpack(target)
    assert view[0] == 8193
    assert address.download() == [view.unsafe_buffer_pointer()]
    density = jax.numpy.asarray(wave("f"))
    with pytest.raises(ck.InputError, match="potential is read-only"):
        box_solver(cuda, dtype="f").solve(density, density)
