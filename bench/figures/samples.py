"""What the manual shows of the kept files themselves: their output, hardware and commands."""

import re
import shlex
import subprocess
import tempfile

from kept import ROOT, Document, crosskern, result, result_file, speed
from text import figure, table


def excerpt(name: str, options: list[str], *patterns: str) -> str:
    """What `show` prints that matches the group of each regular expression, a paragraph each."""
    printed = crosskern("show", result_file(name), *options).stdout
    parts = []
    for pattern in patterns:
        found = re.search(pattern, printed, re.MULTILINE)
        if not found:
            raise LookupError(f"`show` prints nothing like {pattern} for {name}")
        parts.append(found[1])
    return "\n```text\n" + "\n".join(parts) + "```\n"


@figure
def readme_sample() -> str:
    findings = r"^(Two APIs.*\n(?:.+\n)+?)Short kernels"
    return excerpt("compare", [], findings, r"^(hartree 256x256x256, ms.*\n(?: .*\n)+)")


@figure
def compare_sample() -> str:
    return excerpt("compare", ["--details"], r"^== mxdefm(?s:.*?)^(warm: .*\n(?:.+\n)+)")


@figure
def energy_sample() -> str:
    return excerpt(
        "energy", [], r"^(energy of a call.*\n(?:.+\n)+)", r"^(against cpu.*\n(?:\S.*\n)+)"
    )


def hardware(document: Document) -> str:
    devices = {each["id"].partition(":")[0]: each for each in document["system"]["devices"]}
    cpu = f"{devices['cpu']['compute_units']} cores of an {devices['cpu']['name']}"
    if "cuda" not in devices:
        return cpu
    drivers = [each["driver"] for each in document["system"]["devices"] if each["type"] == "gpu"]
    return f"an {devices['cuda']['name']} ({'; '.join(drivers)}) beside {cpu}"


@figure
def gpu_hardware() -> str:
    return hardware(result("compare"))


@figure
def fortran_hardware() -> str:
    return hardware(speed("fortran"))


@figure
def fft_versions() -> str:
    found = result("compare")["system"]["fft_libraries"]
    versions = found["cuda"] | found["opencl"] | found["cpu"]
    labels = ("cuFFT", "VkFFT", "clFFT", "FFTW")
    return ", ".join(f"{label} {versions[label.lower()].partition('-')[0]}" for label in labels)


@figure
def result_files() -> str:
    names = sorted(file.name.partition(".")[0] for file in (ROOT / "docs/h200").glob("*.json.gz"))
    commands = [shlex.join(result(name)["command"]).partition(" --device")[0] for name in names]
    rows = [[f"`{name}`", f"`{command}`"] for name, command in zip(names, commands, strict=True)]
    return table("File | `crosskern …`", rows)


def draw_report() -> None:
    """The top of the default comparison's HTML report, as the picture that the README links to."""
    with tempfile.TemporaryDirectory() as folder:
        crosskern("report", result_file("compare"), "--output", f"{folder}/report.html")
        options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1100,1380"]
        picture = f"--screenshot={ROOT}/docs/h200/report.png"
        command = [
            "chromium",
            *options,
            f"--user-data-dir={folder}",
            picture,
            f"{folder}/report.html",
        ]
        subprocess.run(command, capture_output=True, check=True)
