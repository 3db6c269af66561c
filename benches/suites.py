"""The length of suites, as symbols plus resets, beside what FSMlib and hybrid-ads achieve.

Arguments pick methods, and `-v` lists every model.
"""

import sys
from collections.abc import Iterator

from measure import QUIESCO, SHARED, Run, baseline, build, geometric_mean, run, table

NAMESAKES = {"w": "W", "wp": "Wp", "hsi": "HSI", "h": "H", "spy": "SPY", "spyh": "SPYH", "s": "S", "ads": "hybrid-ads"}
TIMED = [
    ("tcp/TCP_FreeBSD_Server.dot", 1, "best"),
    ("ssh/BitVise.dot", 1, "best"),
    ("esm/esm-3410.dot.gz", 0, "best"),
    ("esm/esm-3410.dot.gz", 0, "ads"),
]


def generate(model: str, extra: int, method: str) -> Run:
    spec = SHARED / "data/mealy" / model
    return run(QUIESCO, "gen", spec, "--method", method, "--extra-states", extra, "-o", "/dev/null", "--json")


def peers(method: str, extra: int) -> dict[str, int]:
    if method == "best":
        rows = baseline("baselines/suites-best.tsv")
        return {row["model"]: int(row["length"]) for row in rows if row["extra_states"] == str(extra)}
    rows = [row for row in baseline("baselines/suites.tsv") if row["method"] == NAMESAKES[method]]
    return {row["model"]: int(row["tests"]) + int(row["symbols"]) for row in rows if row["extra_states"] == str(extra)}


def lengths(methods: list[str]) -> Iterator[list[object]]:
    for method in methods:
        for extra in (0, 1):
            ratios = {}
            for model, length in peers(method, extra).items():
                ours = generate(model, extra, method)
                ratios[model] = (ours.json()["tests"] + ours.json()["symbols"]) / length
                if "-v" in sys.argv:
                    print(f"{model} {ratios[model]:.3f} {ours.seconds:.1f} s", file=sys.stderr)
            worst = max(ratios, key=lambda model: ratios[model])
            yield [method, extra, len(ratios), f"{geometric_mean(ratios.values()):.3f}", f"{ratios[worst]:.3f}"]


def main() -> None:
    build()
    methods = [name for name in sys.argv[1:] if name != "-v"] or ["best", *NAMESAKES]
    table(["Method", "Extra states", "Models", "Ours / peer, geometric mean", "Worst"], lengths(methods))
    runs = ((case, generate(*case)) for case in TIMED)
    rows = ([*case, f"{one.seconds:.1f} s", f"{one.mebibytes:.0f} MiB"] for case, one in runs)
    table(["Model", "Extra states", "Method", "Time", "Memory"], rows)


if __name__ == "__main__":
    main()
