"""The figures of docs/cuda-or-opencl.md and docs/reproduce.md."""

from typing import Any

from kept import APIS, Document, cores, result, row
from text import figure, number, ratio, rough, span, table

BIG = 256 << 20
FROM_SOURCE = {"scenario": "resident", "build": "run-time"}


def with_interval(first: Document, second: Document) -> str:
    """The second row's time over the first's."""
    [found] = [each for each in second["ratios"] if each["against"] == first["contender"]]
    bounds = " to ".join(map(ratio, found["interval"])) if found["interval"] else "no interval"
    return f"{ratio(found['ratio'])} ({bounds})"


def between_apis(name: str, unit: str, **wanted: Any) -> list[str]:
    """A row on CUDA and on OpenCL, and their ratio."""
    rows = [row(name, api, **wanted) for api in APIS]
    scale = {"ms": 1, "µs": 1000}
    values = [each["gb_s"] if unit == "GB/s" else each["wall_ms"] * scale[unit] for each in rows]
    return [*(f"{number(value)} {unit}" for value in values), with_interval(*rows)]


@figure
def api_kernels() -> str:
    def mxdefm(size: list[int]) -> list[str]:
        return between_apis("compare", "µs", experiment="mxdefm", size=size, **FROM_SOURCE)

    def bench(experiment: str, **wanted: Any) -> list[str]:
        return between_apis("bench", "µs", experiment=experiment, **wanted)

    return table(
        "Work | CUDA | OpenCL | Ratio",
        [
            ["A kernel that copies 1 GiB", *bench("bandwidth", scenario="copy", variant="kernel")],
            [
                "The Hartree solve at 256³, in double precision",
                *between_apis("hartree", "µs", fft="fused-same", **FROM_SOURCE),
            ],
            [
                "VkFFT's transform of that mesh and back, in double precision",
                *bench("fft", scenario="double", variant="vkfft", size=256),
            ],
            ["MXDEFM at 45×600×600", *mxdefm([45, 600, 600])],
            ["MXDEFM at 19×13×11", *mxdefm([19, 13, 11])],
        ],
    )


@figure
def api_best_kernels() -> str:
    return table(
        "Work | CUDA | OpenCL | Ratio",
        [
            ["The same Hartree solve", *between_apis("hartree", "µs", fft="fused", **FROM_SOURCE)],
            [
                "The turbulence step at 45×400×400",
                *between_apis("turbulence", "µs", size=[45, 400, 400], **FROM_SOURCE),
            ],
        ],
    )


@figure
def api_overheads() -> str:
    costs: list[tuple[str, str, str, dict[str, int]]] = [
        ("A launch among many", "µs", "launch back-to-back queue", {}),
        ("A launch and its wait", "µs", "launch round-trip queue", {}),
        ("Queuing a launch with 32 unchanged arguments", "µs", "launch arguments 32-values", {}),
        ("Uploading 4 KiB of pinned memory", "µs", "transfer up pinned", {"size": 4096}),
        ("Uploading 256 MiB of pinned memory", "GB/s", "transfer up pinned", {"size": BIG}),
        ("The driver's upload of pageable memory", "GB/s", "transfer up pageable", {"size": BIG}),
        (
            "Starting the driver, with no other loaded",
            "ms",
            "context driver-start driver-cache",
            {},
        ),
        ("Creating a context", "ms", "context create driver-cache", {}),
        ("The same with the driver's cache off", "ms", "context create no-cache", {}),
        ("Building nine small kernels, with no cache", "ms", "compile build no-cache", {}),
        ("The same with the driver's cache filled", "ms", "compile build driver-cache", {}),
        ("Loading them from crosskern's cache", "ms", "compile build our-cache", {}),
    ]
    rows = []
    for title, unit, names, size in costs:
        wanted = dict(zip(("experiment", "scenario", "variant"), names.split(), strict=True))
        rows.append([title, *between_apis("bench", unit, **wanted, **size)])
    return table("Cost | CUDA | OpenCL | Ratio", rows)


@figure
def graph_launch_us() -> str:
    return rough(1000 * row("bench", "cuda", scenario="back-to-back", variant="graph")["wall_ms"])


@figure
def all_drivers_start_ms() -> str:
    return rough(row("bench", "opencl", scenario="driver-start", variant="all-drivers")["wall_ms"])


@figure
def mapped_upload() -> str:
    pinned, mapped = (
        row("bench", "opencl", scenario="up", variant=variant, size=BIG)["wall_ms"]
        for variant in ("native-pinned", "mapped")
    )
    return rough(mapped / pinned)


def paper_lines(name: str, **wanted: object) -> list[Document]:
    lines = result(name)["reproduction"]
    return [line for line in lines if (wanted | {"source": "measured"}).items() <= line.items()]


@figure
def remedies() -> str:
    titles = {
        "none": "Sets everything up at each step, as in the 2013 paper",
        "persistent buffers": "Keeps its buffers",
        "cached binaries": "Loads cached binaries",
        "routine kept": "Keeps the program and its tables",
        "pinned memory": "Pins its host arrays",
        "residency": "Keeps the fields on the device",
    }
    rows = []
    for remedy, title in titles.items():
        lines = paper_lines("reproduce-mxdefm", part="remedies", row=remedy)
        times = {line["contender"].partition(":")[0]: line["wall_ms"] for line in lines}
        rows.append([title, *(number(times[api]) for api in APIS)])
    return table("The program | CUDA, ms | OpenCL, ms", rows)


@figure
def one_core_step_ms() -> str:
    return rough(paper_lines("reproduce-mxdefm", row="serial")[0]["wall_ms"])


@figure
def both_from_source() -> str:
    wanted = {"experiment": "mxdefm", "scenario": "per-call", "build": "run-time"}
    return between_apis("compare", "ms", **wanted)[-1]


@figure
def offloading() -> str:
    works: dict[str, tuple[list[int], dict[str, str]]] = {
        "The Hartree solve at 256³, in double precision": ([256, 256, 256], {"fft": "fused"}),
        "MXDEFM at 45×600×600": ([45, 600, 600], {}),
    }
    rows = []
    for title, (size, kernels) in works.items():
        cells = []
        for scenario in ("warm", "resident"):
            cpu = row("compare", "cpu", size=size, scenario=scenario)
            gpu = row("compare", "cuda", size=size, scenario=scenario, build="run-time", **kernels)
            cells.append(rough(cpu["wall_ms"] / gpu["wall_ms"]))
        rows.append([title, *cells])
    return table(f"CUDA's speed-up over {cores()} cores | From pageable arrays | Resident", rows)


@figure
def paper_speed_ups() -> str:
    rows = []
    for transfers in ("with", "without"):
        lines = paper_lines("reproduce-hartree", transfers=transfers)
        keys = ("speedup_one_core", "speedup_all_cores")
        spans = [span((line[key] for line in lines), rough) for key in keys]
        rows.append([f"{transfers.capitalize()} transfers", *spans])
    return table(f"Speed-up | Over one core | Over {cores()} cores", rows)
