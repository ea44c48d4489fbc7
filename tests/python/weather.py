"""Made-up forecasts, and the command's view of a dataset."""

import csv
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import xarray as xr
from skybrick.command import program

START = np.datetime64("2024-05-01T00", "ns")
HOUR = np.timedelta64(1, "h")


def forecast(times=3):
    """Each value differs from its neighbours along every dimension."""
    data = xr.Dataset(
        coords={
            "time": START + 6 * HOUR * np.arange(times),
            "level": ("level", [1000.0, 850, 500, 250], {"units": "hPa"}),
            "lat": ("lat", np.linspace(60, 40, 21), {"units": "degrees_north"}),
            "lon": ("lon", np.linspace(-10, 20, 31), {"units": "degrees_east"}),
        }
    )
    hours = (data.time - START) / HOUR
    t = hours / 3 + 200 + data.level / 12 - data.lat / 4 + 5 * np.sin(data.lon / 4)
    data["t"] = t.drop_attrs(deep=False).assign_attrs(standard_name="air_temperature", units="K")
    return data


def hybrid_forecast():
    """Only `formula_terms` tells what its terms are."""
    data = forecast().assign_coords(level=[0, 1, 2, 3])
    data.level.attrs = {
        "standard_name": "atmosphere_hybrid_sigma_pressure_coordinate",
        "formula_terms": "ap: first b: second ps: third",
    }
    data["first"] = "level", [0, 5e3, 15e3, 20e3], {"units": "Pa"}
    data["second"] = "level", [0.99, 0.8, 0.35, 0.05]
    data["third"] = (data.t.isel(level=0, drop=True) * 350).drop_attrs(deep=False).assign_attrs(units="Pa")
    return data


def command(*words, given=None):
    return subprocess.check_output([program(), *map(str, words)], input=given, text=True)


def info(folder):
    return json.loads(command("info", "--json", folder))


def probe(folder, variable, places):
    """`places` has a DataArray or a number for each column. The values come in the shape of them all."""
    columns = xr.broadcast(*map(xr.DataArray, places.values()))
    rows = [places, *zip(*(column.values.ravel() for column in columns), strict=True)]
    table = "".join(",".join(map(str, row)) + "\n" for row in rows)
    answer = command("probe", folder, "--variable", variable, "--points", "-", given=table)
    values = [float(row["value"]) for row in csv.DictReader(answer.splitlines())]
    return columns[0].copy(data=np.reshape(values, columns[0].shape))


def counted(coordinate):
    return coordinate.copy(data=np.arange(coordinate.size).reshape(coordinate.shape))


class Case(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.scratch / "bricks"

    def assert_holds(self, field, **places):
        """At every point of xarray's `field`, to the precision that a dataset has."""
        places = {"lon": field.lon, "lat": field.lat, "time_index": counted(field.time)} | places
        places.setdefault("pressure_hpa", field.level)
        found = probe(self.folder, field.name, places).transpose(*field.dims)
        np.testing.assert_allclose(found, field, rtol=0, atol=float(field.max() - field.min()) / 8000)
