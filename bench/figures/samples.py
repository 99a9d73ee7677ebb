"""What the manual shows of the kept files themselves: their output, hardware and commands."""

import re
import shlex
import subprocess
import tempfile

from kept import ROOT, crosskern, result, result_file
from text import figure, table


def excerpt(name: str, options: list[str], *patterns: str) -> str:
    """What `show` prints that matches the group of each regular expression."""
    printed = crosskern("show", result_file(name), *options).stdout
    parts = []
    for pattern in patterns:
        found = re.search(pattern, printed, re.MULTILINE)
        if not found:
            raise LookupError(f"`show` prints nothing like {pattern} for {name}")
        parts.append(found[1])
    return "\n```text\n" + "".join(parts) + "```\n"


@figure
def readme_sample() -> str:
    topics = ("Two APIs", "Large kernels", "Biggest gain", "Other gains")
    findings = [rf"^({topic} .*\n(?: .*\n)*)" for topic in topics]
    return excerpt("compare", [], *findings, r"^(\n.*, ms +context.*\n(?: .*\n)+)")


@figure
def compare_sample() -> str:
    return excerpt("compare", ["--details"], r"^== mxdefm(?s:.*?)^(warm: .*\n(?:.+\n)+)")


@figure
def energy_sample() -> str:
    return excerpt(
        "energy", [], r"^(energy of a call.*\n(?:.+\n)+)", r"^(\nagainst cpu.*\n(?:\S.*\n)+)"
    )


@figure
def hardware() -> str:
    cuda, opencl, cpu = result("compare")["system"]["devices"]
    drivers = f"{cuda['driver']}; for OpenCL, {opencl['driver']}"
    return f"an {cuda['name']} ({drivers}) beside {cpu['compute_units']} cores of an {cpu['name']}"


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
        subprocess.run(command, check=True)
