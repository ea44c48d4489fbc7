"""One file for each way of writing times and members."""

import subprocess

import numpy as np
import xarray as xr
from common import OUT, at_hours, flat, isobaric, marker, save

LEVEL = ("level", [850.0, 500], {"units": "millibars"})


def filled(data: xr.Dataset, hour: xr.DataArray, member: xr.DataArray | float = 0) -> xr.Dataset:
    return data.assign(t=marker(data.lon, data.lat, data.level * 100, hour, member))


def write() -> None:
    cfgrib = flat(
        level=LEVEL,
        time=("time", at_hours(0, 12), {"standard_name": "forecast_reference_time"}),
        step=("step", [3.0, 6], {"standard_name": "forecast_period", "units": "hours"}),
        number=("number", [3, 1], {"standard_name": "realization"}),
    )
    cfgrib = filled(cfgrib, cfgrib.time.dt.hour + cfgrib.step, cfgrib.number)
    save(cfgrib, "time_run_and_step")
    save(cfgrib.assign_coords(time=cfgrib.time.values), "time_unlabelled_run")
    valid = (cfgrib.time + cfgrib.step.astype("timedelta64[h]")).drop_attrs(deep=False)
    cfgrib = cfgrib.assign_coords(valid_time=valid.assign_attrs(standard_name="time"))
    save(cfgrib, "time_valid")
    save(cfgrib.isel(time=1, step=1, number=0), "time_scalars")

    for name in ["tau", "fcst_hr"]:
        lone = flat(level=LEVEL, time=at_hours(0), **{name: (name, [18.0], {"units": "hours"})})
        save(filled(lone, lone.time.dt.hour + lone[name]), f"time_{name}")

    named = flat(level=LEVEL, member_id=["r1i1p1f1", "r2i1p1f1"], time=at_hours(6))
    save(filled(named, named.time.dt.hour, xr.DataArray([0, 1], dims="member_id")), "members_named")

    save(isobaric(time=at_hours(0)).assign_coords(time=[0.0]), "time_undated")
    save(isobaric().assign_coords(time=("time", [0.0, 6], {"units": "hours"})), "unread_times")
    one = isobaric(time=at_hours(6))
    save(one.assign(t=one.t + 200).assign_attrs(realization_index=2), "members_cmip")

    days = flat(
        level=LEVEL, time=("time", [59.25], {"units": "days since 2020-01-01", "calendar": "360_day"})
    )
    save(filled(days, 0 * days.time + 6), "time_360_day")

    # The old Climate Data Store, where final and preliminary ERA5 meet.
    data = isobaric()
    early = data.time == data.time[0]
    save(
        xr.concat([data.where(early), data.where(~early)], xr.DataArray(np.int32([1, 5]), dims="expver")),
        "time_expver",
    )
    subprocess.run(
        ["cdo", "-s", "--no_history", "-a", "copy", OUT / "classic.nc", OUT / "time_absolute.nc"], check=True
    )
