"""Measures what hosting an operational model costs, and prints one JSON row a line.

Nothing here knows the dataset format. A `*_cpu_ratio` row is a cost on a dataset of thousands of steps
over that on one of nine, so less is better. The two take turns, and each cost is a median.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count, islice, product
from pathlib import Path

import usage
from datasets import SHARED
from small_steps import FEW, MANY, Run
from usage import Usage, disk_mb, file_count

Row = tuple[str, str, float | None]

SMALL_FILES = [
    "radar-polar/KLBB20160601_150025_V06",
    "radar-polar/cfradial_KHTX_2009-04-10_supercells.nc.gz",
    "radar-polar/Z_RADR_I_ZG170_20260329064800_O_DOR_YTD2_CAP_FMT.bin.bz2",
    "pressure-levels/gfs_2011-01-15_global_complex.grib2",
    "pressure-levels/ifs_2024-01-01_global_ccsds.grib2",
    "pressure-levels/nam_2007-01-24_lambert_jpeg2000.grib2",
    "hybrid-levels/ifs_2018-11-15_europe_l137.grib2",
]
MEMBERS, HOURS = range(50), range(40)
# Files in a dataset before the first job that is measured.
SHORT_RUN, LONG_RUN = 9, 6577
ROUNDS = 7
QUICK_REFUSAL_SECONDS = 10


@dataclass
class Bench:
    binary: Path
    inputs: Path
    scratch: Path

    def convert(self, source: Path, dataset: Path) -> Usage:
        return usage.run(self.binary, "convert", source, "-o", dataset)

    def converted(self, *sources: Path) -> Path:
        """A new dataset in place of the last, from one job for each source."""
        dataset = self.scratch / "dataset"
        shutil.rmtree(dataset, ignore_errors=True)
        for source in sources:
            self.convert(source, dataset).succeeded()
        return dataset

    def publish(self, dataset: Path, site: Path) -> Usage:
        # Drawing the poster would hide the rest.
        return usage.run(self.binary, "site", dataset, "-o", site, "--no-poster").succeeded()

    def visit(self, measure: str, folder: Path, case: str, view: str) -> Iterator[Row]:
        node = ["node", "--test-reporter=spec", "--test-reporter-destination=stderr"]
        command = [*node, str(Path(__file__).parent / "browser/traffic.js"), view, str(folder)]
        printed = subprocess.check_output(command, env=os.environ | {"SKYBRICK": str(self.binary)})
        for row in map(json.loads, printed.splitlines()):
            yield f"{measure}_{row['measure']}", case, row["value"]


def small_files(bench: Bench) -> Iterator[Row]:
    for path in (SHARED / "data" / name for name in SMALL_FILES):
        yield "small_step_files", path.name, file_count(bench.converted(path))


def gfs(bench: Bench) -> Iterator[Row]:
    dataset = bench.converted(bench.inputs / "gfs.grib2")
    yield "gfs_step_files", "gfs.grib2", file_count(dataset)
    yield "gfs_step_disk_mb", "gfs.grib2", disk_mb(dataset)
    yield from bench.visit("gfs_view", dataset, "gfs.grib2", "default")


def mean(bench: Bench) -> Iterator[Row]:
    few, many = (bench.inputs / f"members-{levels}-levels" for levels in (9, 31))
    site = bench.scratch / "site"
    yield from bench.visit("mean_slice", bench.converted(few), "one job, serve", "mean")
    bench.publish(bench.converted(*sorted(few.iterdir())), site)
    yield from bench.visit("mean_slice", site, "a member a job, site", "mean")
    yield from bench.visit("deep_mean_slice", bench.converted(many), "31 levels, one job, serve", "mean")


def memory(bench: Bench) -> Iterator[Row]:
    """A failure gives no number, unless it is a quick refusal that leaves nothing behind."""
    for name in ("tiny.nc", "hrrr.grib2", "ifs.grib2"):
        dataset = bench.converted()
        job = bench.convert(bench.inputs / name, dataset)
        is_clean = job.is_refusal and job.seconds < QUICK_REFUSAL_SECONDS and not dataset.exists()
        case = name + (", refused" if job.is_refusal else ", failed" if job.status else "")
        yield "step_peak_mb", case, job.peak_mb if is_clean or not job.status else None
        yield "step_cpu_seconds", case, job.cpu_seconds


def disk(bench: Bench) -> Iterator[Row]:
    orders = {
        "time by time": list(product(HOURS, MEMBERS)),
        "member by member": [(hour, member) for member, hour in product(MEMBERS, HOURS)],
    }
    for kind, names in (("3 variables", FEW), ("14 variables", MANY)):
        run = Run(bench.scratch / kind, names)
        paths = {step: run.write(*step) for step in product(HOURS, MEMBERS)}
        at_once = disk_mb(bench.converted(run.folder))
        yield "one_job_disk_mb", kind, at_once
        for order, steps in orders.items():
            piecemeal = disk_mb(bench.converted(*(paths[step] for step in steps)))
            yield "many_jobs_disk_mb", f"{kind}, {order}", piecemeal
            yield "many_jobs_over_one_job", f"{kind}, {order}", piecemeal / at_once


class Growing:
    """A run's first files, converted in one job, to which the next ones come one by one."""

    def __init__(self, bench: Bench, folder: Path, member_count: int, step_count: int) -> None:
        self.bench, self.dataset, self.site = bench, folder / "dataset", folder / "site"
        self.run = Run(folder / "steps", MANY)
        self.files = (self.run.write(*divmod(n, member_count)) for n in count())
        list(islice(self.files, step_count))
        bench.convert(self.run.folder, self.dataset).succeeded()
        shutil.rmtree(self.run.folder)

    def add(self) -> Usage:
        return self.bench.convert(next(self.files), self.dataset).succeeded()

    def publish(self) -> Usage:
        return self.bench.publish(self.dataset, self.site)

    def add_and_publish(self) -> Usage:
        self.add()
        return self.publish()

    def contradict(self) -> Usage:
        job = self.bench.convert(self.run.write(0, 0, version=1), self.dataset)
        if not job.is_refusal:
            raise RuntimeError(f"other values for the first step were not refused: {job.messages}")
        return job

    def seconds_for_two(self) -> float:
        return self.add().seconds + self.add().seconds

    def seconds_for_two_beside_refused(self) -> float:
        """The first job runs beside the refused one, and the second meets what that leaves."""
        with ThreadPoolExecutor() as pool:
            refused = pool.submit(self.contradict)
            seconds = self.seconds_for_two()
            refused.result()
        return seconds


def in_turns(*costs: Callable[[], float]) -> list[float]:
    # A job flushes the whole file system, and would pay for what was written before it.
    os.sync()
    rounds = [[cost() for cost in costs] for _ in range(ROUNDS)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def ageing(bench: Bench, case: str, member_count: int) -> Iterator[Row]:
    short, long = (Growing(bench, bench.scratch / str(n), member_count, n) for n in (SHORT_RUN, LONG_RUN))

    def compare(measure: str, job: Callable[[Growing], Usage]) -> Iterator[Row]:
        early, late = in_turns(lambda: job(short).cpu_seconds, lambda: job(long).cpu_seconds)
        yield f"{measure}_cpu_seconds", case, late
        yield f"{measure}_cpu_ratio", case, late / early

    before_mb = disk_mb(long.dataset)
    yield "long_run_files", case, file_count(long.dataset)
    yield from compare("add", Growing.add)
    yield "add_disk_mb", case, (disk_mb(long.dataset) - before_mb) / ROUNDS
    short.publish()
    long.publish()
    yield from compare("idle_site", Growing.publish)
    yield from compare("site_update", Growing.add_and_publish)
    yield from compare("refusal", Growing.contradict)
    alone, beside = in_turns(long.seconds_for_two, long.seconds_for_two_beside_refused)
    yield "refusal_slows_others", case, beside / alone


GROUPS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "small-files": small_files,
    "gfs": gfs,
    "mean": mean,
    "memory": memory,
    "disk": disk,
    "long-ensemble": partial(ageing, case="51 members", member_count=51),
    "long-series": partial(ageing, case="one member", member_count=1),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path, help="a release build of skybrick")
    parser.add_argument(
        "--inputs", type=Path, default=Path(), help="what model_steps.py writes, for gfs, mean and memory"
    )
    parser.add_argument("--only", action="append", choices=GROUPS, help="run this group; may be repeated")
    args = parser.parse_args()
    for group in args.only or GROUPS:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(args.binary.resolve(), args.inputs, Path(scratch))
            for name, case, value in GROUPS[group](bench):
                print(json.dumps({"measure": name, "case": case, "value": value}), flush=True)


if __name__ == "__main__":
    main()
