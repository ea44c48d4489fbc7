"""Forecasts as AI models and their archives write them."""

from typing import Any

import numpy as np
import xarray as xr
import zarr
from common import OUT, START, at_hours, marker, save
from stores import add

BARE = {"lon": [-10.0, -5, 0, 5], "lat": [40.0, 45, 50], "level": [500, 850]}


def hours(*counts: int) -> np.ndarray:
    return np.array(counts, "timedelta64[h]").astype("timedelta64[ns]")


def forecast(hour: Any, member: Any = 0, **coordinates: Any) -> xr.Dataset:
    """`t`, which tells its valid `hour`, on coordinates that have no attributes unless given."""
    data = xr.Dataset(coords=BARE | coordinates)
    return data.assign(t=marker(data.lon, data.lat, data.level * 100, hour, member).assign_attrs(units="K"))


def along(dimension: str, *values: float) -> xr.DataArray:
    return xr.DataArray(list(values), dims=dimension)


def write_one_lead() -> None:
    """Each starts at 0 UTC and is valid at 6 UTC."""
    six, start, valid = along("time", 6), at_hours(0), at_hours(6)
    period = {"standard_name": "forecast_period", "units": "minutes"}
    since_start = {"units": "hours since 2020-03-01"}
    cases = {
        "scalar": forecast(six, time=start, prediction_timedelta=hours(6)[0]),
        "axis": forecast(six + along("lead_time", 0), time=start, lead_time=hours(6)),
        "named_unit": forecast(six, time=start, forecast_hour=6),
        "stated_valid": forecast(
            six, time=("time", valid, {"standard_name": "time"}), forecast_period=((), 360, period)
        ),
        "counted_valid": forecast(six, time=("time", [6], since_start), step=((), 6, {"units": "hours"})),
        "along_valid": forecast(six, time=valid, leadtime=("time", [0.25], {"units": "days"})),
        "start_twice": forecast(six, time=start, init_time=START, step=hours(6)[0]),
        "start_attribute": forecast(six, time=hours(6)).assign_attrs(init_time="2020-03-01T00:00:00Z"),
    }
    for name, data in cases.items():
        save(data, f"lead_{name}")
    save(forecast(six, time=start, step=6), "unread_lead")
    months = ("lead", [1, 2], {"units": "months"})
    save(forecast(0 * six + along("lead", 0, 0), time=start, lead=months), "lead_months")


def write_tables() -> None:
    """Each has starts at 0 and 12 UTC, and leads of 3 and 6 hours."""
    table = along("time", 0, 12) + along("prediction_timedelta", 3, 6)
    data = forecast(table, time=at_hours(0, 12), prediction_timedelta=hours(3, 6))
    save(data, "ai_weatherbench")

    valid = (("batch", "time"), at_hours(0, 12)[:, None] + hours(3, 6))
    hour = along("batch", 0, 12) + along("time", 3, 6)
    save(forecast(hour, along("sample", 0, 1), time=hours(3, 6), datetime=valid), "ai_gencast")

    hour = along("init_time", 0, 12) + along("lead_time", 6) + along("lead_subtime", -3, 0)
    steps = forecast(hour, init_time=at_hours(0, 12), lead_time=hours(6), lead_subtime=hours(-3, 0))
    save(steps.rename(lat="lat_0p25", lon="lon_0p25"), "ai_weathernext")

    # Earth2Studio, with NumPy's types, and with the bare integers that it once wrote for them.
    data = data.rename(prediction_timedelta="lead_time")
    version: Any
    for name, version, types in [
        ("types2", 2, {"time": "M8[ns]", "lead_time": "m8[h]"}),
        ("types3", 3, {"time": "M8[s]", "lead_time": "m8[30m]"}),
        ("integers", 3, {"time": "i8", "lead_time": "i8"}),
    ]:
        group = zarr.create_group(OUT / f"ai_{name}.zarr", zarr_format=version)
        for key, own in data.variables.items():
            add(group, str(key), own.dims, own.values.astype(types.get(str(key), own.dtype)))


def write_fields() -> None:
    """ICAO's standard atmosphere, under ERA5's names."""
    data = xr.Dataset(coords=BARE | {"level": [250, 500, 850]})
    zero = 0 * data.lat + 0 * data.lon

    def column(*values: float) -> xr.DataArray:
        return (along("level", *values) + zero).astype("f4")

    fields = {
        "temperature": column(220.8, 251.9, 278.7),
        "geopotential": column(10363, 5574, 1457) * 9.80665,
        "u_component_of_wind": column(30, 15, 3),
        "v_component_of_wind": column(40, 20, 4),
        "specific_humidity": column(1e-5, 1e-3, 5e-3),
        "relative_humidity": column(0.1, 0.5, 0.9),
    }
    ground = {"geopotential_at_surface": zero + 500, "2m_temperature": zero + 288}
    save(data.assign(fields | ground), "ai_fields")
    scaled = {name: (own - own.mean()) / own.std() for name, own in fields.items()}
    save(data.assign(scaled), "ai_scaled")

    short = {"t": fields["temperature"], "z": column(10363, 5574, 1457), "u": fields["u_component_of_wind"]}
    layers = {
        f"{name}{hpa}": own[at] for name, own in short.items() for at, hpa in enumerate((250, 500, 850))
    }
    save(xr.Dataset(layers | {"u10": zero + 1, "u100": zero + 2}), "ai_layers")

    # Levels that are evenly spaced could be either, so the temperature tells.
    even = xr.Dataset(coords=BARE | {"level": [250, 500, 750, 1000]})
    save(even.assign(t=column(220.8, 251.9, 272.2, 287.4)), "level_even")
    save(even.assign(t=column(286.5, 284.9, 283.3, 281.7)), "unread_even")


def write_lists() -> None:
    """Anemoi's layout, in either order of the points."""
    data = forecast(along("time", 6), time=at_hours(6), level=[250, 500, 850])
    layers = xr.Dataset({f"t_{hpa}": data.t.sel(level=hpa, drop=True) for hpa in data.level.values})
    for name, order in (("rows", ["lat", "lon"]), ("columns", ["lon", "lat"])):
        save(layers.stack(values=order).reset_index("values").reset_coords(), f"ai_listed_{name}")


def write() -> None:
    write_lists()
    write_one_lead()
    write_tables()
    write_fields()
