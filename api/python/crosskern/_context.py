"""Devices, contexts and buffers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _dlpack
from ._dlpack import Array

Timing = Literal["off", "host", "device"]
Math = Literal["matched", "strict", "fast"]
_Out = TypeVar("_Out", bound=Array)


@dataclass(frozen=True, kw_only=True)
class Device:
    """A device, as its driver describes it. A string that the driver does not report is empty."""

    id: str
    backend: Literal["cuda", "opencl", "cpu"]
    name: str
    type: Literal["gpu", "accelerator", "cpu"]
    driver: str
    uuid: str
    pci_address: str
    memory_bytes: int
    max_buffer_bytes: int
    local_memory_bytes: int
    compute_units: int
    max_group_size: int
    has_double: bool


@dataclass(frozen=True)
class Phases:
    """Milliseconds spent in each phase: alloc, copy, compile, execute, read and free."""

    context_ms: float
    """The time to open the device, which counts in no phase."""
    host_ms: dict[str, float]
    """Each phase by the host's clock."""
    device_ms: dict[str, float]
    """Each phase by the device's clock, which is read only with timing="device"."""
    kernels_ms: dict[str, float]
    """Each kernel by the device's clock."""


def devices() -> list[Device]:
    """Lists the devices of every backend. This starts every driver."""
    return [Device(**found) for found in _core.discover()[0]]


def unavailable_backends() -> dict[str, str]:
    """Maps each backend that has no device on this machine to the reason."""
    return _core.discover()[1]


class Context:
    """An open device, with its queue, pools, programs and clock.

    `device` names one device, such as "cuda:0", "opencl:1" or "cpu". "cuda" and "opencl" select
    that API's first GPU, or else its first other device. The default is CROSSKERN_DEVICE, or else
    the first GPU, or else "cpu". Threads that share a context take turns.
    """

    def __init__(
        self,
        device: str | Device | None = None,
        *,
        timing: Timing = "off",
        math: Math = "matched",
        caching: Literal["disk", "memory", "driver", "none"] = "disk",
        pooling: bool = True,
        prebuilt: bool = False,
        cpu_threads: int = 0,
        transfer_threads: int = 0,
    ) -> None:
        selector = device.id if isinstance(device, Device) else device
        self._session = _core.Session(
            device="" if selector is None else selector,
            timing=timing,
            math=math,
            caching=caching,
            pooling=pooling,
            prebuilt=prebuilt,
            cpu_threads=cpu_threads,
            transfer_threads=transfer_threads,
        )

    def __repr__(self) -> str:
        return f"<crosskern.Context on {self.device.id}: {self.device.name}>"

    @property
    def device(self) -> Device:
        return Device(**self._session.describe())

    def empty(self, shape: int | Sequence[int], dtype: DTypeLike) -> "Buffer":
        """Allocates an uninitialised array on the device."""
        return Buffer(self, shape, dtype)

    def upload(self, values: ArrayLike) -> "Buffer":
        """Copies host values, of any strides and byte order, into a new array on the device."""
        host = np.asarray(values)
        host = np.require(host, host.dtype.newbyteorder("="), ["C", "A"])
        buffer = Buffer(self, host.shape, host.dtype)
        buffer.upload(host)
        return buffer

    def finish(self) -> None:
        """Waits for all work on the device's queue."""
        self._session.finish()

    def trim(self) -> None:
        """Releases the pooled memory, threads and programs that nothing uses."""
        self._session.trim()

    def set_timing(self, timing: Timing) -> None:
        self._session.set_timing(timing)

    def phases(self) -> Phases:
        """The times since the context was opened or reset. They stay 0 while timing is off."""
        return Phases(*self._session.phases())

    def reset_phases(self) -> None:
        self._session.reset_phases()


def context_of(session: _core.Session) -> Context:
    """A context on a device that the library has opened."""
    context = Context.__new__(Context)
    context._session = session
    return context


def session_of(context: Context) -> _core.Session:
    if not isinstance(context, Context):
        raise TypeError(f"context must be a crosskern.Context, not {type(context).__name__}")
    return context._session


class Buffer(_core.DeviceArray):
    """An array of numbers on a context's device, in C order.

    Get one from `Context.empty` or `Context.upload`. On CUDA and on the CPU backend, other
    libraries' `from_dlpack` views it with no copy.
    """

    def __init__(self, context: Context, shape: int | Sequence[int], dtype: DTypeLike) -> None:
        element = np.dtype(dtype)
        if element.kind not in "biufc" or element.char in "gG" or not element.isnative:
            raise TypeError(f"a buffer holds plain numbers in the host's byte order, not {element}")
        is_number = isinstance(shape, SupportsIndex) and np.ndim(shape) == 0
        sides: Any = (shape,) if is_number else shape
        self._session = session_of(context)
        super().__init__(self._session, sides, element.kind, element.itemsize)
        self._shape = tuple(int(side) for side in sides)
        self._dtype = element

    def __repr__(self) -> str:
        return f"<crosskern.Buffer of {self.dtype} {self.shape} on {self._session.device_id}>"

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def upload(self, array: Array) -> None:
        """Copies in an array of the same shape and type."""
        self._session.transfer(self, array, True)

    @overload
    def download(self) -> NDArray[Any]: ...
    @overload
    def download(self, out: _Out) -> _Out: ...
    def download(self, out: Array | None = None) -> Array:
        """Copies the values into `out`, or into a new NumPy array, and returns that."""
        target = np.empty(self.shape, self.dtype) if out is None else out
        self._session.transfer(self, target, False)
        return target

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a Buffer is on the device; download() copies it into a NumPy array")

    def __dlpack_device__(self) -> tuple[int, int]:
        backend, _, number = self._session.device_id.partition(":")
        types = {"cpu": _dlpack.CPU, "cuda": _dlpack.CUDA, "opencl": _dlpack.OPENCL}
        return types[backend], int(number or 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = self.__dlpack_device__()
        if device[0] == _dlpack.OPENCL:
            raise BufferError("a Buffer on OpenCL cannot be shared; download() copies it")
        if stream != -1:  # Finished work is safe on any stream; -1 asks for no wait.
            self._session.finish()
        view = self._share(*device)
        return view.__dlpack__(max_version=max_version, dl_device=dl_device, copy=copy)
