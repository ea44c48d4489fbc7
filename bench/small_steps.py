"""Writes a run of thousands of steps as one small NetCDF file each. No two have the same values."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from model_steps import FIELDS
from scipy.io import netcdf_file

NAMES = {
    "u": ("eastward_wind", "m s-1"),
    "t": ("air_temperature", "K"),
    "v": ("northward_wind", "m s-1"),
    "q": ("specific_humidity", "kg kg-1"),
    "gh": ("geopotential_height", "m"),
    "w": ("lagrangian_tendency_of_air_pressure", "Pa s-1"),
    "absv": ("atmosphere_absolute_vorticity", "s-1"),
}
# With their derived fields, they are 3 variables and 14.
FEW, MANY = ["u", "t"], list(NAMES)
HPA = [1000, 925, 850, 700, 600, 500, 400, 300, 250, 200]
LAT, LON = np.arange(40, 52), np.arange(16)
HOURS = "hours since 2024-01-01"


@dataclass
class Run:
    folder: Path
    names: list[str]

    def write(self, hour: int, member: int, version: int = 0) -> Path:
        """Another `version` of a step has other values."""
        noise = np.random.default_rng([hour, member, version]).normal(size=(2, len(HPA), LAT.size, LON.size))
        u, v = noise.cumsum(axis=2).cumsum(axis=3) / 2
        axes = {
            "time": ([hour], {"units": HOURS, "standard_name": "time"}),
            "number": ([member], {"standard_name": "realization"}),
            "level": (HPA, {"units": "hPa", "standard_name": "air_pressure"}),
            "lat": (LAT, {"units": "degrees_north"}),
            "lon": (LON, {"units": "degrees_east"}),
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{hour:04}-{member:02}-{version}.nc"
        with netcdf_file(path, "w") as file:

            def add(name: str, dims: list[str], values: object, attributes: dict[str, str]) -> None:
                variable = file.createVariable(name, "f4", dims)
                variable[...] = values
                for key, text in attributes.items():
                    setattr(variable, key, text)

            for name, (values, attributes) in axes.items():
                file.createDimension(name, np.size(values))
                add(name, [name], values, attributes)
            add("run", [], 0, {"units": HOURS, "standard_name": "forecast_reference_time"})
            for name in self.names:
                planes = [FIELDS[name](u[k], v[k], hpa / 1000) for k, hpa in enumerate(HPA)]
                standard_name, units = NAMES[name]
                attributes = {"standard_name": standard_name, "units": units, "coordinates": "run"}
                add(name, list(axes), planes, attributes)
        return path
