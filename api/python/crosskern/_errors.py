"""The library's exceptions. An argument of the wrong type raises Python's TypeError instead."""


class Error(Exception):
    """The base of crosskern's exceptions."""


class InputError(Error, ValueError):
    """An argument, an array's shape or strides, or a file is wrong."""


class Unsupported(InputError):
    """The request is valid, but this device or library cannot serve it. Another one might."""


class CompileError(InputError):
    """Kernel text does not compile. The message holds the compiler's log."""


class DeviceError(Error, RuntimeError):
    """A driver is missing, or a call into it failed."""


class OutOfMemory(DeviceError, MemoryError):
    """An allocation failed even after the pools were emptied."""


class DeviceLost(DeviceError):
    """The context no longer works. Drop it and its objects, and open another."""


class WrongResult(Error):
    """Any function of a benchmark may raise this, to make its row `wrong`."""


# Tracebacks and pickles name them as users do.
for _each in (
    Error,
    InputError,
    Unsupported,
    CompileError,
    DeviceError,
    OutOfMemory,
    DeviceLost,
    WrongResult,
):
    _each.__module__ = "crosskern"
