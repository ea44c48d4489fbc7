"""Makes the benchmark's inputs and datasets, and keeps them until what they are made from changes."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import model_steps
from ensemble import write_ensemble

SHARED = Path(__file__).resolve().parents[2] / "shared"
SMALL = {
    "era5_2020": "pressure-levels/era5_2020-02-23_us_new-cds.nc",
    "europe_l137": "hybrid-levels/ifs_2018-11-15_europe_l137.grib2",
    "katrina": "aux-pressure/wrf_2005-08-28_hurricane-katrina_mercator.nc",
    "khtx": "radar-polar/cfradial_KHTX_2009-04-10_supercells.nc.gz",
}
LARGE = {
    "forecast-loop": "forecast-loop.nc",
    "global-l137": "global-l137.grib2",
    "regional-aux": "regional-aux.nc",
    "storm-mosaic": "storm-mosaic.nc",
}
# Only the element's members are timed on it.
ENSEMBLE = "ensemble"


def cached(folder: Path, sources: list[Path], make: Callable[[Path], object]) -> Path:
    """`make` fills the folder. The stamp is written last, so that an interrupted run is not trusted."""
    stamp, digests = folder / ".made-from", []
    for source in sources:
        with source.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    if not stamp.exists() or stamp.read_text().split() != digests:
        print(f"skybrick: making {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        make(folder)
        stamp.write_text("\n".join(digests))
    return folder


@dataclass
class Datasets:
    binary: Path
    cache: Path
    seed: int

    def large_inputs(self) -> Path:
        script = SHARED / "make-large"

        def make(folder: Path) -> None:
            command = [sys.executable, str(script), str(folder), *LARGE.values(), "--seed", str(self.seed)]
            subprocess.run(command, stdout=sys.stderr, check=True)

        return cached(self.cache / f"seed-{self.seed}" / "inputs", [script], make)

    def ensemble_input(self) -> Path:
        source = self.large_inputs() / LARGE["global-l137"]

        def make(folder: Path) -> None:
            folder.mkdir()
            write_ensemble(source, folder / "ensemble.nc")

        return cached(self.cache / f"seed-{self.seed}" / "ensemble-input", [source], make) / "ensemble.nc"

    def model_inputs(self) -> Path:
        source = self.large_inputs() / LARGE["global-l137"]
        place, script = self.cache / f"seed-{self.seed}" / "model-inputs", Path(model_steps.__file__)
        return cached(place, [source, script], partial(model_steps.write_all, source))

    def folder(self, name: str) -> Path:
        if real := SMALL.get(name):
            source, place, options = SHARED / "data" / real, "real", []
        elif name == ENSEMBLE:
            source, place, options = self.ensemble_input(), f"seed-{self.seed}", ["--variables", "u,v"]
        else:
            source, place = self.large_inputs() / LARGE[name], f"seed-{self.seed}"
            options = ["--variables", "DBZ" if name == "storm-mosaic" else "u"]

        def convert(folder: Path) -> None:
            command = list(map(str, [self.binary, "convert", source, "-o", folder, *options]))
            subprocess.run(command, stdout=sys.stderr, check=True)

        return cached(self.cache / place / name, [self.binary, source], convert)
