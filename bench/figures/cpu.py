"""The CPU backend's figures in docs/performance.md."""

from collections.abc import Callable, Iterable
from statistics import geometric_mean

from kept import PRECISIONS, Document, case, cases
from text import figure, number, pair, ratio, rough, span, table

MKL_COLUMNS = {
    "Dense": "dense_speed",
    "Dense and tuned, as `compare` runs it": "tuned_speed",
    "Padded, against MKL in place": "padded_speed",
    "Dense, against MKL in place": "dense_against_in_place",
}


def against_mkl() -> list[list[Document]]:
    """Every mesh's figures, in single and in double precision."""
    return [cases(f"mkl-{precision}", "cpu/mkl/.*") for precision in PRECISIONS]


@figure
def mkl() -> str:
    summaries: dict[str, Callable[[Iterable[float]], float]] = {
        "Geometric mean": geometric_mean,
        "The least": min,
    }

    def cell(sum_up: Callable[[Iterable[float]], float], key: str) -> str:
        return pair((sum_up(mesh[key] for mesh in meshes) for meshes in against_mkl()), ratio)

    rows = [
        [title, *(cell(sum_up, key) for key in MKL_COLUMNS.values())]
        for title, sum_up in summaries.items()
    ]
    return table(" | ".join(["Over the meshes", *MKL_COLUMNS]), rows)


@figure
def over_mkl() -> str:
    means = [
        geometric_mean(mesh[key] for mesh in meshes)
        for meshes in against_mkl()
        for key in MKL_COLUMNS.values()
    ]
    return span(means, rough)


@figure
def threads() -> str:
    found = [
        [case("threads", f"cpu/threads/{side}/{precision}") for precision in PRECISIONS]
        for side in (128, 180, 256)
    ]
    rows = [
        [title, *(pair((each[key] for each in both), number) for both in found)]
        for title, key in {"One": "one_ms", "All": "all_ms"}.items()
    ]
    return table("Threads | 128³ | 180³ | 256³", rows)


@figure
def busy() -> str:
    titles = {
        "A solve at 48×48×16": "hartree/48x48x16",
        "A solve at 48×67×16, all by FFTW": "hartree/48x67x16",
        "The turbulence step at 45×50×50": "turbulence/45x50x50",
    }
    rows = [
        [title, rough(case("threads", f"cpu/busy/{name}")["of_idle"])]
        for title, name in titles.items()
    ]
    return table("Work | Busy over idle", rows)


@figure
def fortran() -> str:
    titles = {
        "STRAIN, split and full": "strain",
        "Moist BRUVAIS, at levels 2 and 3, from clear to overcast": "bruvais",
        "MXDEFM, under the three closures": "mxdefm",
        "TKEMY": "tkemy",
    }
    rows = [
        [title, span(each["of_fortran"] for each in cases("fortran", f"fortran/{name}.*"))]
        for title, name in titles.items()
    ]
    return table("Routine | Our time over Fortran's", rows)
