"""Runs each command that a message advises, as it is printed, and converts what it makes."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import eccodes
import numpy as np
import xarray as xr

ROOT = Path(__file__).resolve().parents[2]
SKYBRICK = os.environ.get("SKYBRICK", ROOT / "target/release/skybrick")
FIXTURES = ROOT / "crates/ingest/tests/netcdf/fixtures"
RAINBOW = ROOT / "../shared/reported/real/2013051000000600dBZ.vol"
TOOLS = "cdo|cfgrib|copygb|cp|grib_\\w+|gzip|h\\d\\w+|nc\\w+|python|tar|unzip|wgrib2?|xz|zstd"
ADVICE = re.compile(f"`((?:{TOOLS})\\b[^`]*)`")


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path}
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


def fixture(name, change=None):
    """Writes a fixture, or what `change` makes of it."""

    def write(path):
        if change is None:
            return shutil.copy(FIXTURES / f"{name}.nc", path)
        data = xr.open_dataset(FIXTURES / f"{name}.nc", decode_cf=False)
        change(data).to_netcdf(path, format="NETCDF3_CLASSIC")

    return write


def relabelled(variable, **attributes):
    return fixture("classic", lambda data: data.assign({variable: data[variable].assign_attrs(attributes)}))


def grib(sample, keys=None, then=None):
    """Writes a temperature on two levels."""

    def message(level):
        handle = eccodes.codes_grib_new_from_samples(sample)
        for key, value in ((keys or {}) | {"shortName": "t", "typeOfLevel": "isobaricInhPa"}).items():
            eccodes.codes_set(handle, key, value)
        eccodes.codes_set(handle, "level", level)
        if keys:
            count = eccodes.codes_get(handle, "numberOfDataPoints")
            eccodes.codes_set_values(handle, 250 + 10 * np.sin(np.arange(count) / 9))
        for key, value in (then or {}).items():
            eccodes.codes_set(handle, key, value)
        return eccodes.codes_get_message(handle)

    return lambda path: path.write_bytes(message(850) + message(500))


def through(write, command):
    """Writes what a command makes of another input."""

    def rewrite(path):
        write(path.with_name("before"))
        done = shell(command.replace("OUT", path.name).replace("IN", "before"), path.parent)
        assert done.returncode == 0, done.stderr

    return rewrite


def many_levels(path):
    data = xr.open_dataset(FIXTURES / "classic.nc", decode_cf=False).isel(level=[0] * 1100)
    data.assign_coords(level=("level", np.linspace(1000, 100, 1100), {"units": "hPa"})).to_netcdf(path)


def in_a_group(path):
    xr.open_dataset(FIXTURES / "classic.nc", decode_cf=False).to_netcdf(path, group="forecast")


def linked_store(path):
    shutil.copytree(FIXTURES / "v2.zarr", path)
    (path / "t").rename(path.with_name("elsewhere"))
    (path / "t").symlink_to("../elsewhere")


def without(name, variable):
    return through(fixture(name), f"ncks -C -x -v {variable} IN OUT")


CLASSIC, WRF = fixture("classic"), FIXTURES / "wrf_lambert.nc"
SPECTRAL, REDUCED = grib("sh_pl_grib1"), grib("reduced_gg_pl_32_grib2", {"bitsPerValue": 16})
# What writes the input; a variable that it has only after the remedy; what a user would fill in.
CASES = {
    "calendar": (relabelled("time", calendar="lunar"), "t", {}),
    "time unit": (relabelled("time", units="hours since the start"), "t", {}),
    "lead without a unit": (fixture("unread_lead"), "t", {}),
    "lead without a start": (fixture("unread_times"), "t", {}),
    "levels without a unit": (fixture("unread_no_units"), "t", {}),
    "ECMWF's levels": (fixture("unread_ecmwf_levels"), "t", {}),
    "heights above what": (fixture("unread_heights"), "t", {}),
    "winds": (fixture("wind_in_doubt"), "eastward_wind", {}),
    "coefficients": (
        fixture("unread_hybrid"),
        "t",
        {"A,B": "hyam,hybm", "SOURCE": FIXTURES / "hybrid_cesm.nc"},
    ),
    "too many levels": (many_levels, "t", {"FIRST,LAST": "0,9"}),
    "another dimension": (fixture("unread_dimension"), "t", {}),
    "a group": (in_a_group, "t", {"GROUP": "forecast"}),
    "a moving grid": (fixture("unread_moving"), "t", {",N ": ",0 "}),
    "curvilinear": (fixture("unread_curvilinear"), "t", {}),
    "stations": (fixture("unread_stations"), "t", {}),
    "ICON without centres": (
        fixture("unread_centres"),
        "t",
        {"LON,LAT": "clon,clat", "MESH": FIXTURES / "cells_icon.nc"},
    ),
    "MPAS without centres": (
        without("cells_mpas", "lonCell,latCell"),
        "pressure",
        {"LON,LAT": "lonCell,latCell", "MESH": FIXTURES / "cells_mpas.nc"},
    ),
    "unnamed places": (fixture("unread_columns"), "t", {}),
    "spectral NetCDF": (through(SPECTRAL, "cdo -f nc copy IN OUT"), "t", {}),
    "reduced NetCDF": (through(REDUCED, "cdo -f nc copy IN OUT"), "t", {}),
    "WRF without places": (fixture("wrf_unplaced_nest"), "T", {"WRFOUT": WRF}),
    "WRF without times": (without("wrf_lambert", "Times"), "T", {"WRFOUT": WRF}),
    "WRF without PB": (fixture("wrf_perturbation"), "TK", {"WRFOUT": WRF}),
    "WRF cropped": (fixture("wrf_badly_cropped"), "U", {" IN": f" {WRF}"}),
    "WRF without its levels": (
        without("wrf_pressure_levels", "P_PL"),
        "T_PL",
        {"WRFOUT": FIXTURES / "wrf_pressure_levels.nc"},
    ),
    "CM1 without its top": (
        without("cm1_terrain", "ztop"),
        "th",
        {"CM1OUT": FIXTURES / "cm1_terrain.nc"},
    ),
    "spectral GRIB": (SPECTRAL, "t", {}),
    "second-order packing": (
        grib("regular_ll_pl_grib2", {"bitsPerValue": 16}, {"packingType": "grid_second_order"}),
        "t",
        {},
    ),
    "no Earth": (
        grib("polar_stereographic_pl_grib2", {"bitsPerValue": 16}, {"shapeOfTheEarth": 255}),
        "t",
        {},
    ),
    "zip": (through(CLASSIC, "mv IN out && python -m zipfile -c OUT out && rm out"), "t", {}),
    "tar": (through(CLASSIC, "mv IN out && tar -cf OUT out && rm out"), "t", {}),
    "xz": (through(CLASSIC, "xz < IN > OUT"), "t", {}),
    "Zstandard": (through(CLASSIC, "zstd < IN > OUT"), "t", {}),
    "compress": (through(CLASSIC, "compress < IN > OUT"), "t", {}),
    "a link": (linked_store, "t", {}),
    "GAMIC": (
        lambda path: shutil.copy(ROOT / "crates/convert/tests/convert/radar/fixtures/gamic.h5", path),
        "reflectivity",
        {},
    ),
    "Rainbow": (lambda path: shutil.copy(RAINBOW, path), "reflectivity", {}),
}


def signature(command):
    """What tells one remedy from another, whatever names are filled in."""
    tool, *words = command.split()
    return tool, words[0].split(",")[0] if words else ""


class Remedies(unittest.TestCase):
    def follow_advice(self, folder, variable, blanks):
        """Gives the commands that were run."""
        said = shell(f"'{SKYBRICK}' convert in -o first", folder).stderr
        self.assertNotEqual(
            shell(f"'{SKYBRICK}' info first | grep -w '^{variable}'", folder).returncode, 0, said
        )
        commands = list(dict.fromkeys(ADVICE.findall(said)))
        self.assertTrue(commands, said)
        for command in commands:
            for blank, filled in ({"FILE": "in", " IN": " in", " OUT": " out"} | blanks).items():
                command = command.replace(blank, str(filled))
            done = shell(command, folder)
            self.assertEqual(done.returncode, 0, f"{command}: {done.stderr}")
        mended = "out" if (folder / "out").exists() else "in"
        done = shell(f"'{SKYBRICK}' convert {mended} -o second && '{SKYBRICK}' info second --json", folder)
        self.assertIn(f'name": "{variable}"', done.stdout, done.stderr)
        return commands

    def test_every_remedy_makes_its_file_readable(self):
        ran = set()
        for name, (write, variable, blanks) in CASES.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                if name == "Rainbow" and not RAINBOW.exists():
                    self.skipTest("the real file is absent")
                write(Path(folder) / "in")
                ran.update(map(signature, self.follow_advice(Path(folder), variable, blanks)))
        sources = "".join(path.read_text() for path in (ROOT / "crates/ingest/src").rglob("*.rs"))
        code = re.sub(r"^\s*//.*", "", sources, flags=re.MULTILINE)
        # Some operators are filled in.
        advised = {signature(command) for command in ADVICE.findall(code) if "cdo {" not in command}
        self.assertEqual(advised - ran, set())

    def test_a_store_is_advised_no_command_that_cannot_open_it(self):
        for name in ["unread_lead", "unread_heights", "unread_dimension", "unread_centres"]:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                data = xr.open_dataset(FIXTURES / f"{name}.nc", decode_cf=False)
                data.to_zarr(Path(folder) / "in.zarr", consolidated=False)
                said = shell(f"'{SKYBRICK}' convert in.zarr -o bricks", folder).stderr
                self.assertIn("Skipped t", said)
                self.assertEqual(ADVICE.findall(said), [])
