"""`quiesco test` beside a bare echo loop, and against a model in process."""

from measure import QUIESCO, ROOT, WORK, build, fastest, table

STEPS = 200_000


def main() -> None:
    build()
    build(ROOT / "benches", "echo")
    echo, spec = ROOT / "benches/target/release/echo", WORK / "echo.dot"
    spec.write_text('digraph { __start0 -> s; s -> s [label="ping/ping"] }')
    bare = fastest(echo, "drive", STEPS)
    piped = fastest(QUIESCO, "test", spec, "--exec", f"'{echo}' serve", "--quiet-line", "done", "--steps", STEPS)
    if piped.status != 0:
        raise SystemExit("the echo server failed its test")
    rates = [f"{STEPS / one.seconds:,.0f}" for one in (piped, bare)]
    print(
        f"Over a pipe: {rates[0]} round trips a second, {bare.seconds / piped.seconds:.2f}× a bare loop's {rates[1]}."
    )
    models = ROOT / "corpus/models/upload"
    rows = []
    for steps in (2_000_000, 10_000_000):
        one = fastest(QUIESCO, "test", models / "spec.dot", "--model", models / "good.dot", "--steps", steps)
        rows.append([f"{steps:,}", f"{steps / one.seconds / 1e6:.1f} million", f"{one.mebibytes:.0f} MiB"])
    table(["Steps in process", "Steps a second", "Memory"], rows)


if __name__ == "__main__":
    main()
