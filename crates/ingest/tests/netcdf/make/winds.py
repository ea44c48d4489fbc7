"""Winds on a Lambert grid that do not say which way they point."""

import numpy as np
import pyproj
import xarray as xr
from common import places, save

CONE = {"grid_mapping_name": "lambert_conformal_conic", "standard_parallel": 45.0, "earth_radius": 6371229.0}
CONE |= {"latitude_of_projection_origin": 45.0, "longitude_of_central_meridian": 0.0}
AXIS = np.arange(-6, 6) * 3e5


def write_wind(name: str, axis: np.ndarray, u: np.ndarray | float, v: np.ndarray | float) -> None:
    data = xr.Dataset(coords={own: (own, axis, {"units": "m"}) for own in "xy"})
    data = data.assign_coords(level=("level", [500.0, 300], {"units": "hPa"})).assign(crs=((), 0, CONE))
    for component, values in (("u", u), ("v", v)):
        filled = np.full((2, axis.size, axis.size), values, "f4")
        data[component] = (("level", "y", "x"), filled, {"units": "m/s"})
    save(data, f"wind_{name}")


def write() -> None:
    # A jet with waves, from a stream function, so that it does not diverge.
    x, y = np.meshgrid(AXIS / 8e5, AXIS / 8e5)
    u, v = 10 - 30 * np.sin(x) * np.cos(y), 30 * np.cos(x) * np.sin(y)
    write_wind("along_grid", AXIS, u, v)
    crs = pyproj.CRS.from_cf(CONE)
    turn = np.radians(pyproj.Proj(crs).get_factors(*places(crs, AXIS, AXIS)).meridian_convergence)
    write_wind("over_earth", AXIS, u * np.cos(turn) + v * np.sin(turn), v * np.cos(turn) - u * np.sin(turn))
    write_wind("hardly_turned", AXIS[4:8] / 10, 30, 40)
    write_wind("in_doubt", AXIS[4:8], 30, 40)
