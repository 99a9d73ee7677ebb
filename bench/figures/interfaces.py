"""The figures of docs/mpi.md and docs/python.md."""

import math

from kept import APIS, speed
from text import figure, pair, rough, table

# The scaling model's case: 512^3 in double precision, of whose lines the cutoff keeps pi / 4.
MESH_BYTES = 8 * 512**3
KEPT = math.pi / 4
LINK_BYTES_PER_SECOND = 50e9


def device_bytes(mesh_bytes: float, ranks: int) -> float:
    """What one rank's kernels read and write in a solve."""
    return (2 + 8 * KEPT + 4 * KEPT / ranks) * mesh_bytes / ranks


def device_bytes_per_second() -> float:
    """From the first of two ranks, which solved the model's mesh in single precision."""
    ms: float = speed("mpi")["figures"]["alone"]["the first rank's kernels, in one solve"]
    return device_bytes(MESH_BYTES / 2, 2) / (ms / 1000)


@figure
def mpi_device_rate() -> str:
    return rough(device_bytes_per_second() / 1e12)


@figure
def mpi_model() -> str:
    rows = []
    for ranks in (2, 4, 8, 16, 64):
        kernels = device_bytes(MESH_BYTES, ranks) / device_bytes_per_second()
        sent = 2 * KEPT * MESH_BYTES * (ranks - 1) / ranks**2
        staging = 2 * sent / LINK_BYTES_PER_SECOND
        exchanges = [sent / 300e9, staging, staging + sent / 25e9]
        rows.append([ranks, *(rough(1000 * (kernels + seconds)) for seconds in exchanges)])
    head = "Ranks | Direct, *W* = 300 GB/s | Staged, on one node | Staged, *W* = 25 GB/s"
    return table(head, rows)


@figure
def mpi_sharing() -> str:
    titles = {
        "Opening the device": "Open the device",
        "A solve at 256³ in single precision, on device arrays": "Hartree: solve",
        "The same without MPI": "Hartree: the solver without MPI",
        "A step on 45×512×512 in all": "Turbulence step, a share for each rank",
        "A step on one column each": "Turbulence step, one column for each rank",
    }
    runs = [[speed("mpi")["figures"][f"{api}/{ranks}"] for api in APIS] for ranks in (1, 4, 8)]
    rows = [
        [
            title,
            *(
                pair((run[label] for run in both), rough) if label in both[0] else ""
                for both in runs
            ),
        ]
        for title, label in titles.items()
    ]
    return table("Ranks | 1 | 4 | 8", rows)


@figure
def python_calls() -> str:
    titles = {
        "A solve on NumPy arrays": "solve, host arrays",
        "A step of ten NumPy arrays": "step, 10 host arrays",
        "A solve on `Buffer`s": "solve, buffers",
        "A step of ten `Buffer`s": "step, 10 buffers",
        "A launch": "launch",
        "An upload": "upload",
    }
    found = speed("python")["figures"]
    rows = [
        [title, *(rough(found[api][call]["added"]) for api in APIS)]
        for title, call in titles.items()
    ]
    return table("Added, µs | CUDA | OpenCL", rows)


@figure
def python_frameworks() -> str:
    titles = {
        "A solve": "solve, buffers",
        "A step of ten arrays": "step, 10 buffers",
        "A launch": "launch",
    }
    found = speed("python")["figures"]
    columns = [
        ("cupy", "export"),
        ("cupy", "above"),
        ("torch", "export"),
        ("torch", "above"),
        ("cupy", "wait"),
    ]
    rows = [
        [title, *(rough(found[framework][call][key]) for framework, key in columns)]
        for title, call in titles.items()
    ]
    head = "µs | CuPy's export | Added above it | PyTorch's export | Added above it | The wait"
    return table(head, rows)
