"""`quiesco assume` by its three methods, beside the check of the whole product."""

from collections.abc import Iterator

from measure import QUIESCO, SHARED, WORK, baseline, build, fastest, table

FOLDER = SHARED / "data/fsp/abp"


def rows() -> Iterator[list[str]]:
    for case in baseline("data/fsp/abp/answers.tsv"):
        first, second, watcher = (FOLDER / case[key] for key in ("system", "environment", "property"))
        cells = []
        for method in ("lsep", "lstar", "weakest"):
            one = fastest(QUIESCO, "assume", first, second, "--property", watcher, "-m", method, "--json")
            found = one.json()
            queries = f"{found['membership_queries']} + {found['containment_queries']}"
            cells.append(f"{found['states']} states, {queries} queries, {1000 * one.seconds:.0f} ms")
        whole = WORK / "whole.lts"
        whole.write_text(f"{first.read_text()}\n{second.read_text()}\n||ALL = (SYS || ENV)@{{input, output}}.")
        product = fastest(QUIESCO, "check", whole, watcher, "-r", "traces")
        if product.status != one.status:
            raise SystemExit(f"the verdicts on {first.name} differ")
        yield [first.stem, *cells, case["weakest_assumption_states_as_published"], f"{1000 * product.seconds:.0f} ms"]


def main() -> None:
    build()
    table(["System", "L^sep", "L*", "Weakest", "Weakest, as published", "Whole product"], rows())


if __name__ == "__main__":
    main()
