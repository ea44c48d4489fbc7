"""Builds Skybrick, runs the benchmark, and prints its table with a summary against the targets.

The exit status is 1 if a part failed to run; a missed target is only reported.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import table
from datasets import ENSEMBLE, LARGE, SHARED, SMALL, Datasets

ROOT = Path(__file__).resolve().parents[1]
BINARY = ROOT / "target/release/skybrick"
Command = list[str | Path]


@dataclass
class Extent:
    """Which datasets each measurement takes. The peers need a regular lon/lat grid."""

    native: list[str]
    peers: list[str]
    visit: list[str]
    members: list[str]
    loop: list[str]
    browser_options: list[str]


FULL = Extent(
    native=[*SMALL, *LARGE],
    peers=["era5_2020", "europe_l137", "forecast-loop", "global-l137"],
    visit=[*SMALL, *LARGE],
    members=[*SMALL, *LARGE, ENSEMBLE],
    loop=["forecast-loop"],
    browser_options=[],
)
QUICK = Extent(
    native=[*SMALL],
    peers=["europe_l137"],
    visit=[*SMALL, "global-l137"],
    members=["katrina"],
    loop=[],
    browser_options=["--frames", "3"],
)
QUICK_NOTE = (
    f"A quick run takes fewer frames and rounds. It times the classic method only on"
    f" {', '.join(QUICK.native)}; the peers on {', '.join(QUICK.peers)};"
    f" a first visit on {', '.join(QUICK.visit)}; the element's members on {', '.join(QUICK.members)}."
    " Of the operational part, it only counts the files of small steps."
)


def native(data: Datasets, *, quick: bool) -> Command:
    folders = map(data.folder, (QUICK if quick else FULL).native)
    # One package alone has other features, and so would build all its dependencies again.
    cargo = ["cargo", "build", "--release", "--locked", "--workspace", "--bin", "skybrick-bench"]
    subprocess.run(cargo, cwd=ROOT, check=True)
    return [Path(os.environ["CARGO_TARGET_DIR"], "release/skybrick-bench"), *["--quick"] * quick, *folders]


def browser(data: Datasets, *, quick: bool) -> Command:
    extent = QUICK if quick else FULL
    chosen = {"visit": extent.visit, "members": extent.members, "peers": extent.peers, "loop": extent.loop}
    options = [f"--{option}={data.folder(name)}" for option, names in chosen.items() for name in names]
    node = ["node", "--test-reporter=spec", "--test-reporter-destination=stderr"]
    return [*node, "bench/browser/main.js", *options, *extent.browser_options]


def commands(data: Datasets, *, quick: bool) -> Command:
    return [sys.executable, "bench/commands.py", data.binary, data.large_inputs(), *["--quick"] * quick]


def diagnostics(data: Datasets, *, quick: bool) -> Command:
    return [sys.executable, "bench/diagnostics.py", data.binary, data.large_inputs(), *["--quick"] * quick]


def radar(data: Datasets, *, quick: bool) -> Command:
    return [sys.executable, "bench/radar.py", data.binary, *["--quick"] * quick]


def operational(data: Datasets, *, quick: bool) -> Command:
    options: Command = ["--only", "small-files"] if quick else ["--inputs", data.model_inputs()]
    return [sys.executable, "bench/operational.py", data.binary, *options]


PARTS = {
    "native": native,
    "browser": browser,
    "commands": commands,
    "diagnostics": diagnostics,
    "radar": radar,
    "operational": operational,
}


def rows_of(command: Command) -> Iterator[table.Row]:
    environment = os.environ | {"SKYBRICK": str(BINARY)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as part:
        yield from map(json.loads, part.stdout or ())
    if part.returncode:
        raise subprocess.CalledProcessError(part.returncode, command)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--quick", action="store_true", help=QUICK_NOTE)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows and the summary here")
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part; may be repeated")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of the large inputs (default: 1)")
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"skybrick: the benchmark needs the real files and make-large in {SHARED}")
    if args.json and not args.json.parent.is_dir():
        parser.error(f"there is no folder {args.json.parent}")
    subprocess.run([ROOT / "scripts/build"], check=True)

    data, rows, failed = Datasets(BINARY, args.cache.resolve(), args.seed), [], []
    for name in args.only or PARTS:
        try:
            for row in rows_of(PARTS[name](data, quick=args.quick)):
                print(table.line(row), flush=True)
                rows.append(row)
        except subprocess.CalledProcessError:
            failed.append(name)

    print("", *table.summary_lines(rows), *[QUICK_NOTE] * args.quick, sep="\n")
    if args.json:
        args.json.write_text(json.dumps([*rows, *table.summary_rows(rows)], indent=1) + "\n")
    if failed:
        sys.exit(f"skybrick: the table is incomplete, since these parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
