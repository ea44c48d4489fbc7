"""Times a radar's derived fields, dealiasing beside Py-ART, and prints one JSON row a line.

A field's time is what it adds to a conversion that stores all its ingredients, so it includes storing the
field. Py-ART's time is that of `dealias_region_based` alone, on a volume that it has read.
"""

import argparse
import gzip
import json
import os
import shutil
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import usage
from commands import Bench, Row, report
from datasets import SHARED

# Its greeting would go among the rows.
os.environ["PYART_QUIET"] = "1"
import pyart

FILES = {
    "KLBB": "KLBB20160601_150025_V06",
    "KLIX": "KLIX20050828_180149.gz",
    "KHTX": "cfradial_KHTX_2009-04-10_supercells.nc.gz",
}
CLEAN = ["reflectivity", "correlation_coefficient", "differential_reflectivity", "clean_reflectivity"]
VELOCITY = ["radial_velocity", "dealiased_velocity"]
INGREDIENTS = {
    "dealiased_velocity": VELOCITY[:-1],
    "clean_reflectivity": CLEAN[:-1],
    "azimuthal_shear": CLEAN + VELOCITY,
    "composite_reflectivity": CLEAN,
    "echo_top": CLEAN,
    "vil": CLEAN,
}


def pyart_seconds(bench: Bench, path: Path) -> float:
    if path.name.startswith("cfradial"):
        plain = bench.scratch / "volume.nc"
        plain.write_bytes(gzip.decompress(path.read_bytes()))
        radar, name = pyart.io.read_cfradial(plain), "VEL"
    else:
        radar, name = pyart.io.read_nexrad_archive(str(path)), "velocity"
    radar = radar.extract_sweeps([at for at in range(radar.nsweeps) if radar.get_field(at, name).count()])
    dealias = partial(pyart.correct.dealias_region_based, radar, vel_field=name)
    return min(timeit.repeat(dealias, number=1, repeat=bench.rounds))


def measure(bench: Bench, case: str, path: Path) -> Iterator[Row]:
    bench.run("convert", path, "-o", bench.scratch / case)
    variables = json.loads((bench.scratch / case / "skybrick.json").read_text())["variables"]
    names = {variable.get("standard_name") for variable in variables}

    def convert(own: list[str]) -> float:
        shutil.rmtree(bench.output, ignore_errors=True)
        words = ["convert", path, "-o", bench.output, "--variables", ",".join(own)]
        return usage.run(bench.binary, *words).succeeded().seconds

    def times(*lists: list[str]) -> list[float]:
        """The least of many rounds, since other work on the machine would swamp a small difference."""
        rounds = [[convert(own) for own in lists] for _ in range(5 * bench.rounds)]
        return [min(own) for own in zip(*rounds, strict=True)]

    for field in filter(names.__contains__, INGREDIENTS):
        ingredients = [name for name in INGREDIENTS[field] if name in names]
        without, with_it = times(ingredients, [*ingredients, field])
        yield "radar_field_ms", f"{field} of {case}", 1000 * (with_it - without)
        if field == "dealiased_velocity":
            yield "dealias_vs_pyart", case, pyart_seconds(bench, path) / (with_it - without)
    everything = [variable["name"] for variable in variables]
    moments, whole = times([name for name in everything if name not in INGREDIENTS], everything)
    yield "radar_fields_over_moments", case, whole / moments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of skybrick")
    parser.add_argument("--quick", action="store_true", help="a third of the rounds")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch), rounds=1 if args.quick else 3)
        for case, name in FILES.items():
            report(measure(bench, case, SHARED / "data/radar-polar" / name))


if __name__ == "__main__":
    main()
