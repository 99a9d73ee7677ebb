"""Gets DLPack capsules from other libraries' arrays. The extension reads the capsules."""

import functools
import sys
from collections.abc import Callable
from typing import Any, Protocol

from ._core import Session
from ._errors import InputError, Unsupported

# DLPack's device types.
CPU = 1
CUDA = 2
OPENCL = 4
_ON_HOST = (CPU, 3, 11)  # With the memory that CUDA and ROCm have pinned
_ON_CUDA = (CUDA, 13)  # With managed memory


class Array(Protocol):
    """A NumPy, CuPy, PyTorch or JAX array, a Buffer, or any other array that supports DLPack."""

    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[Any, int]: ...


def is_on_cuda(array: object) -> bool:
    locate = getattr(array, "__dlpack_device__", None)
    return locate is not None and locate()[0] in _ON_CUDA


def _framework_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def _cupy_is_busy(_array: Any) -> bool:
    return not sys.modules["cupy"].cuda.get_current_stream().done


def _torch_is_busy(tensor: Any) -> bool:
    if not tensor.is_cuda:
        return False
    return not sys.modules["torch"].cuda.current_stream(tensor.get_device()).query()


@functools.lru_cache(maxsize=64)
def busy_test_of(kind: type) -> Callable[[Any], bool] | None:
    """Gives the function that tells whether work may be queued on an array of this type.

    CuPy and PyTorch make a consumer wait for their current stream, whatever the array, so one
    answer holds for all of a call's arrays on a device. JAX tracks each array, and gets None.
    """
    return {"cupy": _cupy_is_busy, "torch": _torch_is_busy}.get(_framework_of(kind))


def take(array: Any, name: str, session: Session) -> tuple[object, bool, bool]:
    """Gives the array's capsule, whether it is on the device, and whether it may be written."""
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(
            f"{name} must be a NumPy array, a Buffer or a DLPack array, not {type(array).__name__}"
        )
    device_type, number = array.__dlpack_device__()
    if device_type in _ON_HOST:
        stream = None
    elif device_type not in _ON_CUDA:
        raise Unsupported(
            f"{name} is on DLPack's device type {int(device_type)}, and only arrays on the host "
            "or on a CUDA device can be shared"
        )
    elif session.device_id != f"cuda:{number}":
        raise InputError(
            f"{name} is on cuda:{number}, and the context on {session.device_id}. Open a context "
            "on that device, or copy the array to the host"
        )
    else:
        # The producer makes this stream wait for whatever it has queued on the array.
        stream = session.stream()

    try:
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:  # A producer from before the standard of 2023
            capsule = array.__dlpack__(stream=stream)
    except (BufferError, RuntimeError) as error:
        raise InputError(f"{name} cannot be shared: {error}") from error
    # JAX's arrays are immutable, and its capsules do not say so.
    return capsule, stream is not None, _framework_of(type(array)) not in ("jax", "jaxlib")
