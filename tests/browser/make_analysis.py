"""Writes analysis.json: what NumPy and MetPy give for the tests in analysis.test.js.

Usage: python tests/browser/make_analysis.py ../shared/data
"""

import json
import sys
from pathlib import Path

import metpy.calc as mpcalc
import numpy as np
import xarray as xr
from metpy.units import units

ERA5 = "pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc"
MEPS = "hybrid-levels/meps_2017-05-22_lambert_3-members_cf.nc"


def statistics(members: np.ndarray, threshold: float) -> dict[str, float]:
    return {
        "mean": members.mean(),
        "spread": members.std(),
        "min": members.min(),
        "max": members.max(),
        "above": 100 * (members > threshold).mean(),
        "below": 100 * (members < threshold).mean(),
    }


def era5(data: xr.Dataset) -> dict[str, object]:
    """Points where the members disagree about 50 % humidity, places between points, and one column."""
    humidity = data.r.isel(time=1)
    share = (humidity > 50).mean("number")
    is_clear_cut = (abs(humidity - 50) > 0.05).all("number")
    points = []
    for level, row, column in np.argwhere(((share > 0) & (share < 1) & is_clear_cut).values)[::9]:
        at = humidity.isel(level=level, latitude=row, longitude=column)
        place = {"lon": at.longitude, "lat": at.latitude, "pressure_hpa": at.level}
        place = {name: float(value) for name, value in place.items()}
        points.append({"place": place, "values": statistics(at.values, 50)})
    for lon, lat, hpa in [(-48.13, -23.71, 780), (-46.37, -24.42, 835), (-47.61, -20.93, 500)]:
        column = humidity.interp(longitude=lon, latitude=lat).sortby("level").transpose("number", "level")
        members = np.array([np.interp(np.log(hpa), np.log(column.level), own) for own in column.values])
        place = {"lon": lon, "lat": lat, "pressure_hpa": hpa}
        points.append({"place": place, "values": statistics(members, 50)})
    at = data.isel(time=1, number=3).sel(longitude=-47.5, latitude=-23).sortby("level", ascending=False)
    dew_point = mpcalc.dewpoint_from_specific_humidity(at.level.values * units.hPa, at.q.values * units("1"))
    knots = (1 * units("m/s")).m_as("knot")
    columns = [at.level, at.z / 9.80665, at.t - 273.15, dew_point.m_as("degC"), at.u * knots, at.v * knots]
    return {"file": ERA5, "points": points, "sounding": np.array(columns).T.tolist()}


def meps(data: xr.Dataset) -> dict[str, object]:
    """At the time when the third member is all fill: the others, at the first one's pressures."""
    at = data.isel(time=1, x=2, y=3, height0=0).dropna("ensemble_member", subset=["x_wind_ml"])
    pressures = (at.ap + at.b * at.surface_air_pressure).transpose("ensemble_member", "hybrid").values
    winds = at.x_wind_ml.transpose("ensemble_member", "hybrid").values
    points = []
    for pa in pressures[0, 10:62:17]:
        columns = zip(np.log(pressures), winds, strict=True)
        members = np.array([np.interp(np.log(pa), *column) for column in columns])
        place = {"lon": float(at.longitude), "lat": float(at.latitude), "pressure_hpa": pa / 100}
        points.append({"place": place, "values": statistics(members, 5)})
    return {"file": MEPS, "points": points}


def main() -> None:
    folder = Path(sys.argv[1])
    expected = {
        "era5": era5(xr.open_dataset(folder / ERA5)),
        "meps": meps(xr.open_dataset(folder / MEPS)),
    }
    rounded = json.loads(json.dumps(expected), parse_float=lambda text: round(float(text), 6))
    Path(__file__).with_name("analysis.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
