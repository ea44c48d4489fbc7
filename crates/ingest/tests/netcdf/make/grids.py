"""One file a grid. PROJ says where its points are."""

import numpy as np
import pyproj
import xarray as xr
from common import isobaric, marker, places, save

SPHERE = {"earth_radius": 6371000.0}
WGS84 = {"semi_major_axis": 6378137.0, "inverse_flattening": 298.257223563}
X, Y = 2e5 + 3e5 * np.arange(5), -9e5 + 3e5 * np.arange(4)
ROTATED = (-8.0 + 4 * np.arange(5), 9.0 - 4 * np.arange(4))


def lambert(parallels: list[float], origin_lat: float, lon: float) -> dict[str, object]:
    return {
        "grid_mapping_name": "lambert_conformal_conic",
        "standard_parallel": parallels,
        "latitude_of_projection_origin": origin_lat,
        "longitude_of_central_meridian": lon,
    }


def polar(lat: float, **scale: float) -> dict[str, object]:
    return {
        "grid_mapping_name": "polar_stereographic",
        "latitude_of_projection_origin": lat,
        "straight_vertical_longitude_from_pole": -45.0,
        **scale,
    }


MERCATOR = {"grid_mapping_name": "mercator", "longitude_of_projection_origin": 175.0}
POLE = {
    "grid_mapping_name": "rotated_latitude_longitude",
    "grid_north_pole_longitude": -170.0,
    "grid_north_pole_latitude": 40.0,
}
MAPPINGS = {
    "lambert": lambert([33.0, 45.0], 40.0, 263.0) | SPHERE,
    "lambert_south": lambert([-30.0, -60.0], -40.0, 175.0)
    | WGS84
    | {"false_easting": 4e5, "false_northing": -3e5},
    "polar": polar(90.0, standard_parallel=60.0) | SPHERE,
    "polar_south": polar(-90.0, standard_parallel=-71.0) | WGS84,
    "polar_scaled": polar(90.0, scale_factor_at_projection_origin=0.933) | WGS84,
    "mercator": MERCATOR | {"standard_parallel": 20.0} | WGS84,
    "mercator_scaled": MERCATOR | {"scale_factor_at_projection_origin": 0.9} | SPHERE,
    # As the Met Office's 2 km grid.
    "equal_area": {
        "grid_mapping_name": "lambert_azimuthal_equal_area",
        "longitude_of_projection_origin": -2.5,
        "latitude_of_projection_origin": 54.9,
        "semi_major_axis": 6378137.0,
        "semi_minor_axis": 6356752.314140356,
    },
    "albers": lambert([29.5, 45.5], 23.0, -96.0) | WGS84 | {"grid_mapping_name": "albers_conical_equal_area"},
    # The British National Grid.
    "transverse": {
        "grid_mapping_name": "transverse_mercator",
        "longitude_of_central_meridian": -2.0,
        "latitude_of_projection_origin": 49.0,
        "scale_factor_at_central_meridian": 0.9996012717,
        "false_easting": 4e5,
        "false_northing": -1e5,
        "semi_major_axis": 6377563.396,
        "inverse_flattening": 299.3249646,
    },
    "rotated": POLE | SPHERE,
    "rotated_turned": POLE | {"north_pole_grid_longitude": 30.0} | SPHERE,
}


def projected(mapping: dict[str, object], x: np.ndarray = X, y: np.ndarray = Y) -> xr.Dataset:
    """With both the mapping and each point's place."""
    labels = [{"standard_name": f"projection_{axis}_coordinate", "units": "m"} for axis in "xy"]
    if "grid_north_pole_latitude" in mapping:
        x, y = ROTATED if x is X else (x, y)
        labels = [{"standard_name": f"grid_{axis}", "units": "degrees"} for axis in ("longitude", "latitude")]
    lon, lat = places(pyproj.CRS.from_cf(mapping), x, y)
    data = xr.Dataset(
        {"crs": ((), np.int32(0), mapping)},
        {
            "x": ("x", x, labels[0]),
            "y": ("y", y, labels[1]),
            "lon": (("y", "x"), lon.astype("f4"), {"units": "degrees_east"}),
            "lat": (("y", "x"), lat.astype("f4"), {"units": "degrees_north"}),
            "level": ("level", [85000.0, 50000], {"units": "Pa"}),
        },
    )
    return data.assign(t=marker(data.lon, data.lat, data.level).assign_attrs(grid_mapping="crs"))


def write() -> None:
    for name, mapping in MAPPINGS.items():
        save(projected(mapping).drop_vars(["lon", "lat"]), f"grid_{name}")
    for name in ("lambert", "lambert_south", "polar", "mercator", "rotated"):
        save(projected(MAPPINGS[name]).drop_vars(["x", "y", "crs"]), f"mesh_{name}")
    around_pole = projected(MAPPINGS["polar_south"] | {"inverse_flattening": 0.0}, X - 7e5, Y + 4e5)
    save(around_pole.drop_vars(["x", "y", "crs"]), "mesh_around_pole")

    small = projected(MAPPINGS["polar"], (X - 7e5) / 30, (Y + 4e5) / 30)
    save(small.drop_vars(["x", "y", "crs"]), "mesh_small_polar")

    polar_mesh = projected(MAPPINGS["polar"]).drop_vars(["x", "y", "crs"])
    save(polar_mesh.isel(y=slice(None, None, -1)), "mesh_polar_flipped")
    save(polar_mesh.transpose("level", "x", "y"), "mesh_polar_transposed")
    hemisphere = projected(MAPPINGS["polar"], 40 * (X - 7e5), 40 * (Y + 4e5))
    save(hemisphere.drop_vars(["x", "y", "crs"]), "mesh_hemisphere")

    data = projected(MAPPINGS["lambert"])
    save(
        data.drop_vars(["x", "y", "crs"]).transpose("x", "level", "y").rename(x="i", y="j"), "mesh_transposed"
    )
    save(data.assign(crs=data.crs.assign_attrs(false_easting=5e4)), "mesh_wrong_mapping")
    bent = data.assign_coords(lat=data.lat.copy(data=data.lat + np.sin(data.lon)))
    save(bent.drop_vars(["x", "y", "crs"]), "unread_curvilinear")
    write_winds(data)

    data = projected(MAPPINGS["lambert_south"]).drop_vars(["lon", "lat"])
    data = data.assign_coords(
        {axis: (axis, data[axis].values / 1e3, data[axis].attrs | {"units": "km"}) for axis in "xy"}
    )
    save(data.assign(crs=data.crs.assign_attrs(false_easting=400.0, false_northing=-300.0)), "grid_km")
    save(data, "grid_km_origin_m")
    data.crs.attrs["grid_mapping_name"] = "sinusoidal"
    save(data, "unread_mapping")
    save(data.drop_vars("crs"), "unread_unmapped")
    plain = data.drop_vars("crs").assign_coords(
        {axis: (axis, data[axis].values, {"units": "km"}) for axis in "xy"}
    )
    save(plain.assign(t=plain.t.drop_attrs(deep=False)), "grid_cartesian")

    spellings = {
        "0_360": np.arange(0, 360, 60),
        "repeated": np.arange(0, 361, 60),
        "180": np.arange(-180, 181, 60),
    }
    gaussian = (
        "lat",
        np.degrees(np.arcsin(np.polynomial.legendre.leggauss(6)[0]))[::-1],
        {"units": "degree_N"},
    )
    for name, lon in spellings.items():
        save(isobaric(lon=("lon", lon * 1.0, {"units": "degree_E"}), lat=gaussian), f"global_{name}")
    write_patched()


def patched(mapping: dict[str, object], *patches: tuple[slice, slice, float]) -> xr.Dataset:
    """The places in some columns and rows are shifted to the south-west, by a share of a cell."""
    step = 0.25 if "grid_north_pole_latitude" in mapping else 3e4
    west, south = (-7.5, -6.5) if "straight_vertical_longitude_from_pole" in mapping else (7, -30)
    x, y = step * (west + np.arange(16)), step * (south + np.arange(13))
    data = projected(mapping, x, y)
    for columns, rows, shift in patches:
        shifted = projected(mapping, x - shift * step, y - shift * step)
        for name in ("lon", "lat"):
            data[name].values[rows, columns] = shifted[name].values[rows, columns]
    return data


def write_patched() -> None:
    bare = ["x", "y", "crs"]
    most = (slice(1, 14), slice(2, 12), 0.2)
    for name in ("lambert", "polar", "mercator", "rotated"):
        save(patched(MAPPINGS[name], most).drop_vars(bare), f"patched_{name}")
    cone = MAPPINGS["lambert"]
    save(patched(cone, (slice(3, None), slice(2, None), 0.25)).drop_vars(bare), "patched_corner")
    several = [(slice(1, 6), slice(1, 11), 0.2), (slice(8, 15), slice(3, 12), 0.33)]
    save(patched(cone, *several).drop_vars(bare), "patched_twice")
    save(patched(cone, (slice(5, None), slice(None), 0.2)), "patched_strip")

    data = patched(cone).drop_vars(bare)
    hump = 0.08 * np.outer(*(np.sin(np.linspace(0, np.pi, count)) ** 2 for count in data.lat.shape))
    save(data.assign_coords(lat=data.lat.copy(data=data.lat + hump.astype("f4"))), "unread_humped")


def write_winds(data: xr.Dataset) -> None:
    """Each way to say, or not to say, which way a wind's components point."""
    east = {"standard_name": "eastward_wind"}
    labels = {
        "true": east,
        "along": {"standard_name": "x_wind"},
        "cfgrib": east | {"GRIB_paramId": 131, "GRIB_uvRelativeToGrid": 1},
        "java": {"long_name": "u-component of wind @ Isobaric surface"},
    }
    save(data.assign({name: data.t.assign_attrs(own, units="m/s") for name, own in labels.items()}), "winds")
