"""The length of checking sequences, beside the shortest of FSMlib's."""

import math
from collections.abc import Iterator
from pathlib import Path

from measure import QUIESCO, ROOT, SHARED, Run, baseline, build, geometric_mean, run, table

WITHOUT_ADS = ["mqtt/mosquitto__two_client_will_retain.dot", "ble/CC2640R2-no-feature-req.dot", "kiss2/dk16.kiss2"]
METHODS = ["gonenc", "postman", "greedy", "uio", "best", "shortest"]


def sequence(spec: Path, *flags: str) -> Run:
    return run(QUIESCO, "sequence", spec, *flags, "-o", "/dev/null", "--json")


def length(spec: Path, *flags: str) -> object:
    return sequence(spec, *flags).json().get("symbols", "refused")


def beside_fsmlib(ratios: list[float]) -> Iterator[list[object]]:
    for row in baseline("baselines/sequences.tsv"):
        ours = sequence(SHARED / "data/mealy" / row["model"])
        ratios.append(ours.json()["symbols"] / int(row["best"]))
        yield [row["model"], ours.json()["symbols"], row["best"], f"{ratios[-1]:.2f}", f"{ours.seconds:.1f} s"]


def main() -> None:
    build()
    ratios: list[float] = []
    table(["Model", "best", "FSMlib", "Ratio", "Time"], beside_fsmlib(ratios))
    print(f"Geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios, default=math.nan):.3f}.")
    specs = ((name, SHARED / "data/mealy" / name) for name in WITHOUT_ADS)
    rows = ([name, length(spec), length(spec, "--method", "locating")] for name, spec in specs)
    table(["Without a distinguishing sequence", "best", "locating"], rows)
    four = ROOT / "corpus/models/mealy/four-states.dot"
    starts = {"adaptive": [], "preset yxy": ["--preset", "yxy"]}
    rows = ([name, *(length(four, "--method", one, *flags) for one in METHODS)] for name, flags in starts.items())
    table(["four-states.dot", *METHODS], rows)


if __name__ == "__main__":
    main()
