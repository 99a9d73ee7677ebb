"""How right the measurements of `bench`, `compare`, `advise` and `profile` are."""

import json
from collections.abc import Callable

from kept import APIS, Document, by_api, case, crosskern, result, result_file, speed
from text import change, figure, number, ratio, span, table

RUNS = ("bench", "bench-again")


@figure
def accuracy() -> str:
    clpeak = case("rates", "accuracy/clpeak")

    def of_clpeak(loop: str) -> list[str]:
        by_loop = {key.partition(":")[0]: clpeak[key] for key in clpeak if key.endswith(f"/{loop}")}
        return [ratio(by_loop[api]) for api in APIS]

    def trials(name: str, *verdicts: str) -> list[str]:
        every = ("faster", "slower", "same", "unclear")
        return [
            f"{sum(each[v] for v in verdicts):.0f} of {sum(each[v] for v in every):.0f}"
            for each in by_api("verdicts", f"accuracy/{name}")
        ]

    pinned = [ratio(each["of_native"]) for each in by_api("rates", "accuracy/pinned/.*")]
    return table(
        "Check | CUDA | OpenCL",
        [
            ["The rate of a `pinned` upload of 256 MiB, over a plain native loop's", *pinned],
            ["`bandwidth read` over clpeak's best; both count only reads", *of_clpeak("read")],
            ["`bandwidth copy` over the same", *of_clpeak("copy")],
            [
                "A kernel is called faster or slower than itself",
                *trials("self/kernel", "faster", "slower"),
            ],
            ["The kernel with 5% more work is called slower", *trials("planted", "slower")],
        ],
    )


def api_verdicts(name: str) -> dict[str, str]:
    """By a row's table, label and size."""
    return {
        str(
            [row["experiment"], row["scenario"], row["contender"], row["parameters"].get("size")]
        ): each["verdict"]
        for row in result(name)["results"]
        for each in row.get("ratios", [])
        if each["contrast"] == "api"
    }


@figure
def repeated() -> str:
    diff = json.loads(crosskern("diff", *map(result_file, RUNS), "--json").stdout)
    timed = [row for row in diff["rows"] if row["ratio"]]
    moved = sum(row["verdict"] in ("faster", "slower") for row in timed)
    first, second = map(api_verdicts, RUNS)
    decided = [key for key, verdict in first.items() if verdict != "unclear"]
    contradicted = sum(second.get(key, "unclear") not in ("unclear", first[key]) for key in decided)
    return table(
        "Between the two runs | Count",
        [
            ["Rows that `diff` calls faster or slower", f"{moved} of {len(timed)}"],
            ["Rows on which `diff` fails", sum(row["fails"] for row in timed)],
            [
                "Ratios between the APIs with a verdict in the first run",
                f"{len(decided)} of {len(first)}",
            ],
            ["Those that the second run gives another verdict, other than `unclear`", contradicted],
        ],
    )


@figure
def advice() -> str:
    titles = {
        "The time lay within its range": "within_range",
        "The range was within ±30%": "ranges_within_30%",
    }
    found = by_api("advice", "advice/all")
    rows = [
        [title, *(f"{each[key]:.0f} of {each['cases']:.0f}" for each in found)]
        for title, key in titles.items()
    ]
    return table("Cases in which | CUDA | OpenCL", rows)


@figure
def profile() -> str:
    def phases(own: Document) -> str:
        pairs = own["phases"].items()
        return span((each["error"] for name, each in pairs if name != "context"), change)

    cells: dict[str, Callable[[Document], str]] = {
        "The example's phases of over 1 ms": phases,
        "The example's `context`": lambda own: change(own["phases"]["context"]["error"]),
        "A long kernel, against events": lambda own: change(own["kernels"]["error"]),
        "The wall time with 5,000 short launches": lambda own: change(
            own["launches"]["wall"]["error"]
        ),
        "Added to a launch in a watched run": lambda own: (
            f"{number(own['launches']['added_us'], 2)} µs"
        ),
    }
    found = speed("profile")["figures"]
    rows = [[title, *(cell(found[api]) for api in APIS)] for title, cell in cells.items()]
    return table("`profile` against the program's timers | CUDA | OpenCL", rows)


@figure
def profile_savings() -> str:
    def measured(saving: Document) -> str:
        return "{:.0f} ({:.0f} to {:.0f})".format(saving["own_ms"], *saving["quartiles_ms"])

    rows = [
        [label, f"`{remedy}`", f"{each['profile_ms']:.0f}", measured(each)]
        for api, label in zip(APIS, ("CUDA", "OpenCL"), strict=True)
        for remedy, each in speed("profile")["figures"][api]["savings"].items()
    ]
    return table("API | Remedy | Predicted, ms | Measured, ms", rows)
