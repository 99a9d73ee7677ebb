"""The GPU's figures in docs/performance.md, and their headlines in the README."""

from statistics import geometric_mean

from kept import APIS, PRECISIONS, Document, by_api, case, cases, cores, row
from text import figure, number, pair, ratio, rough, share, span, table

OURS = ("cuda", "opencl", "cuda_same", "opencl_same")
PEER_HEAD = "Precision | Peer, ms | Best, CUDA | Best, OpenCL | Same, CUDA | Same, OpenCL"


def peer_rows(boundary: str, sides: list[int]) -> list[tuple[list[str], Document]]:
    rows = []
    for precision in PRECISIONS:
        for side in sides:
            found = case("peer", f"peer/{boundary}/{side}/{precision}")
            cells = [f"{side}³", precision, number(found["peer_ms"])]
            rows.append((cells + [ratio(found[key]) for key in OURS], found))
    return rows


def peer_mean(key: str) -> str:
    return ratio(geometric_mean(each[key] for each in cases("peer", "peer/periodic/.*")))


@figure
def peer_periodic() -> str:
    rows = [cells for cells, _ in peer_rows("periodic", [128, 256, 480, 512])]
    return table(
        f"Periodic | {PEER_HEAD}", [*rows, ["Geometric mean", "", "", *map(peer_mean, OURS)]]
    )


@figure
def peer_isolated() -> str:
    rows = [
        [*cells, f"{found['MiB']:.0f}, {found['peer_MiB']:.0f}", rough(found["set_up_ms"])]
        for cells, found in peer_rows("isolated", [128, 256])
    ]
    return table(f"Isolated | {PEER_HEAD} | MiB, ours and the peer's | Our set-up, ms", rows)


@figure
def over_peer_on_cuda() -> str:
    return peer_mean("cuda")


@figure
def over_peer_on_opencl() -> str:
    return peer_mean("opencl")


@figure
def over_peer_isolated() -> str:
    return span(each[api] for each in cases("peer", "peer/isolated/.*") for api in APIS)


@figure
def fused() -> str:
    rows = []
    for side in (72, 180, 300, 512):
        found = [by_api("fused", f"fused/(everyday|dense)/{side}x.*/{each}") for each in PRECISIONS]
        cells = [
            f"{number(each['fused_ms'])}, {ratio(each['speed_up'])}"
            for apis in found
            for each in apis
        ]
        rows.append([f"{side}³", pair(apis[0]["floor_ms"] for apis in found), *cells])
    head = "Mesh | 3 copies, ms | CUDA, single | OpenCL, single | CUDA, double | OpenCL, double"
    return table(head, rows)


@figure
def over_libraries() -> str:
    return span((each["speed_up"] for each in cases("fused", "fused/(everyday|dense)/.*")), rough)


@figure
def fused_over_copies() -> str:
    return span(each["over_copies"] for each in by_api("fused", "fused/warm/.*"))


@figure
def libraries() -> str:
    titles = {
        "cuFFT": "cufft/.*/cuda",
        "VkFFT on CUDA": "vkfft/.*/cuda",
        "VkFFT on OpenCL": "vkfft/.*/opencl",
        "clFFT": "clfft/.*/opencl",
    }
    found = {title: case("libraries", f"hartree/{name}") for title, name in titles.items()}
    rows = [[title, number(each["ours_ms"]), ratio(each["ratio"])] for title, each in found.items()]
    return table("Library | Our solve, ms | Over the library's own time", rows)


@figure
def reduction() -> str:
    rows = [
        [api, number(each["ours_ms"]), share(each["of_copy"]), number(each["interleaved_ms"])]
        for api, each in zip(("CUDA", "OpenCL"), by_api("libraries", "reduction/.*"), strict=True)
    ]
    return table("API | Ours, ms | Of copy | Interleaved, ms", rows)


def kept_and_filled(name: str, routine: str) -> list[str]:
    return [
        f"{number(each['ours_ms'])}, {share(each['of_copy'])}"
        for cells in ("keep", "fill")
        for each in by_api(name, f"{routine}/{cells}")
    ]


CELLS_HEAD = "Closure | Bytes a cell | CUDA, kept | OpenCL, kept | CUDA, filled | OpenCL, filled"


@figure
def mxdefm() -> str:
    rows = [
        [closure, size, *kept_and_filled("mxdefm", f"mxdefm/option_{closure}")]
        for closure, size in {1: 12, 2: 32, 3: 32}.items()
    ]
    return table(CELLS_HEAD, rows)


@figure
def step() -> str:
    rows = []
    for closure, size in {1: 48, 2: 36, 3: 40}.items():
        name = f"turbulence/step_{closure}"
        separate = pair(each["separate_ms"] for each in by_api("step", f"{name}/keep"))
        rows.append([closure, size, *kept_and_filled("step", name), separate])
    return table(f"{CELLS_HEAD} | Separate, ms", rows)


@figure
def step_ms() -> str:
    return span((each["ours_ms"] for each in cases("step", "turbulence/step.*")), rough)


@figure
def step_of_copy() -> str:
    return span((each["of_copy"] for each in cases("step", "turbulence/step.*")), share)


@figure
def step_pinned() -> str:
    rows = [
        [api, number(each["moving_ms"]), ratio(each["fill_ratio"]), ratio(each["keep_ratio"])]
        for api, each in zip(("CUDA", "OpenCL"), by_api("step", "turbulence/pinned"), strict=True)
    ]
    return table("API | The copies alone, ms | The step over that, filled | Kept", rows)


@figure
def step_offloading() -> str:
    rows = []
    for side in (12, 25, 50, 100, 200):
        size = [45, side, side]
        cpu = [
            row("turbulence", "cpu", size=size, scenario="warm", contender=label)["wall_ms"]
            for label in ("cpu 1 core", "cpu")
        ]
        gpu = [
            [row("turbulence", api, size=size, build="run-time", **way)["wall_ms"] for api in APIS]
            for way in ({"memory": "pageable"}, {"memory": "pinned"}, {"scenario": "resident"})
        ]
        rows.append([side, *map(rough, cpu), *(pair(times, rough) for times in gpu)])
    return table(
        f"N | CPU, 1 core | CPU, {cores()} cores | Pageable arrays | Pinned arrays | Resident", rows
    )


@figure
def step_prebuilt() -> str:
    ahead, from_source = (
        row("turbulence", "cuda", size=[45, 400, 400], scenario="resident", build=build)["wall_ms"]
        for build in ("ahead", "run-time")
    )
    return rough(ahead / from_source)


@figure
def layer() -> str:
    def cells(name: str, key: str) -> list[str]:
        return [f"{each[key]:.2f}".replace("-", "−") for each in by_api("layer", name)]

    return table(
        "Against native calls | CUDA | OpenCL",
        [
            ["Added to a launch and its wait, µs", *cells("launch/round_trip", "added_us")],
            [
                "Added to each of 500 launches in a row, µs",
                *cells("launch/back_to_back", "added_us"),
            ],
            [
                "The time that `kernel` reports for SAXPY, as a ratio",
                *cells("harness/saxpy", "ratio"),
            ],
        ],
    )


def copies(memory: str, kibibytes: int) -> list[Document]:
    """Up and down on CUDA, and then on OpenCL."""
    return [
        case("layer", f"engine/{memory}/{way}/{kibibytes}KiB/{api}")
        for api in APIS
        for way in ("up", "down")
    ]


@figure
def transfers() -> str:
    sizes = {"4 KiB": 4, "512 KiB": 512} | {f"{n} MiB": n << 10 for n in (1, 2, 16, 256)}
    rows = [
        [title, *(ratio(each["speed_up"]) for each in copies("pageable", size))]
        for title, size in sizes.items()
    ]
    for title, memory in {"256 MiB": "pageable", "A `PinnedRange`": "pinned_range"}.items():
        rates = [number(each["ours_GBps"]) for each in copies(memory, 256 << 10)]
        rows.append([f"{title}, in GB/s", *rates])
    return table("Size | CUDA up | CUDA down | OpenCL up | OpenCL down", rows)


@figure
def over_driver_copies() -> str:
    return span((each["speed_up"] for each in copies("pageable", 256 << 10)), rough)
