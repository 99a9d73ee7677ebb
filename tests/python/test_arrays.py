"""Contexts, buffers, and what passes for an array."""

import gc
import pickle
import sys

import crosskern as ck
import numpy as np
import pytest
from support import GAIN, SHAPE, Foreign, assert_close, box_solver, wave


def read_only(array):
    array.flags.writeable = False
    return array


def misaligned():
    return np.zeros(wave().nbytes + 1, np.uint8)[1:].view(np.float64).reshape(SHAPE)


WRONG = [
    (wave("f"), TypeError, "must hold float64, not float32"),
    (wave("l"), TypeError, "must hold float64, not int64"),
    (wave("F"), TypeError, "must hold float64, not complex64"),
    (wave().ravel(), ck.InputError, r"must have the shape \(4, 6, 8\), not \(192,\)"),
    (wave().T.copy(), ck.InputError, r"not \(8, 6, 4\): the axes are in the reverse"),
    (np.asfortranarray(wave()), ck.InputError, "is in Fortran order"),
    (np.zeros((4, 6, 16))[..., ::2], ck.InputError, "is not contiguous"),
    (wave()[::-1], ck.InputError, "is not contiguous"),
    (np.broadcast_to(1.0, SHAPE), ck.InputError, "is not contiguous"),
    (misaligned(), ck.InputError, "is not aligned to 8 bytes"),
    (np.zeros((0, 6, 8)), ck.InputError, "must have the shape"),
]


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize(("array", "error", "message"), WRONG)
def test_a_wrong_type_shape_or_stride_is_named(cpu, wrap, array, error, message):
    solver = box_solver(cpu)
    with pytest.raises(error, match=f"^density .*{message}"):
        solver.solve(wrap(array))
    with pytest.raises(error, match=f"^potential .*{message}"):
        solver.solve(wave(), wrap(array))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (wave(np.dtype("d").newbyteorder()), "other byte order"),
        (wave(object), "holds objects"),
        (wave().tolist(), "must be a NumPy array, a Buffer or a DLPack array, not list"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_array_of_numbers_is_refused(cpu, array, message):
    with pytest.raises(TypeError, match=f"^density .*{message}"):
        box_solver(cpu).solve(array)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_a_read_only_array_serves_as_an_input_alone(cpu, wrap):
    solver, array = box_solver(cpu), wrap(read_only(wave()))
    assert_close(solver.solve(array).potential, GAIN * wave())
    with pytest.raises(ck.InputError, match="potential is read-only"):
        solver.solve(wave(), array)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_calls_keep_no_reference(cpu, wrap):
    solver, good, bad = box_solver(cpu), wave(), wave().T
    before = sys.getrefcount(good), sys.getrefcount(bad)
    solver.solve(wrap(good), wrap(good))
    with pytest.raises(ck.InputError):
        solver.solve(wrap(good), wrap(bad))
    gc.collect()
    assert (sys.getrefcount(good), sys.getrefcount(bad)) == before


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdFD", ">f4"])
@pytest.mark.parametrize("shape", [(), (0, 3), (3, 1, 5)])
def test_a_buffer_gives_back_what_it_got(context, dtype, shape):
    values = (9 * np.random.default_rng(1).random(shape[::-1])).T
    values = np.asarray(values).astype(dtype)
    buffer = context.upload(values)
    twin = context.empty(shape, buffer.dtype)
    twin.upload(buffer)
    assert twin.shape == shape
    np.testing.assert_array_equal(twin.download(), values)


def test_a_buffer_refuses_what_does_not_fit(context):
    buffer = context.empty(4, np.float32)
    with pytest.raises(ck.InputError, match=r"shape \(4,\), not \(3,\)"):
        buffer.download(np.empty(3, "f"))
    with pytest.raises(TypeError, match="float32, not int32"):
        buffer.upload(np.empty(4, "i"))
    with pytest.raises(TypeError, match="download"):
        np.asarray(buffer)
    with pytest.raises(TypeError, match="plain numbers"):
        context.upload(["text"])
    with pytest.raises(ck.InputError, match="shape must be from 0"):
        context.empty(-1, "f")
    with pytest.raises(ck.InputError, match="belongs to another context"):
        ck.Context("cpu").empty(4, "f").upload(buffer)
    for shape in (2**60, (2**40, 2**40)):
        with pytest.raises(MemoryError) as caught:
            context.empty(shape, "f")
        assert type(pickle.loads(pickle.dumps(caught.value))) is ck.OutOfMemory


def test_objects_outlive_their_context(context):
    own = ck.Context(context.device)
    buffer = own.upload([1, 2, 3])
    own.trim()
    del own
    gc.collect()
    assert list(buffer.download()) == [1, 2, 3]


def test_phases_follow_the_timing():
    context = ck.Context("cpu", cpu_threads=1)
    assert context.device.compute_units == 1
    solver = box_solver(context)
    solver.solve(wave())
    names = ("alloc", "copy", "compile", "execute", "read", "free")
    assert context.phases().host_ms == dict.fromkeys(names, 0)
    context.set_timing("device")
    solver.solve(wave())
    phases = context.phases()
    assert phases.host_ms["execute"] >= phases.device_ms["execute"] > 0
    assert phases.kernels_ms["hartree_tiled_lines"] > 0
    context.reset_phases()
    assert context.phases().host_ms["execute"] == 0


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"device": "abacus"}, ck.InputError, "abacus"),
        ({"device": 0}, TypeError, "device must be a string, not int"),
        ({"timing": True}, ck.InputError, "timing must be one of 'off', 'host', 'device'"),
        ({"cpu_threads": -1}, ck.InputError, "cpu_threads must be from 0"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        ck.Context(**options)


def test_a_missing_backend_is_a_device_error():
    missing = ck.unavailable_backends()
    if not missing:
        pytest.skip("every backend is available")
    with pytest.raises(ck.DeviceError):
        ck.Context(next(iter(missing)))
