"""Writes diagnostics.json: what MetPy and SciPy give on real files, for the tests in diagnostics.rs.

Usage: python crates/cli/tests/command/make_diagnostics.py ../shared/data
"""

import json
import sys
from pathlib import Path

import eccodes
import metpy.calc as mp
import numpy as np
import xarray as xr
from metpy.units import units
from scipy.integrate import solve_ivp
from scipy.interpolate import RegularGridInterpolator

GFS = "pressure-levels/gfs_2011-01-15_global_complex.grib2"
JOACHIM = "pressure-levels/ifs_2011-12-15_storm-joachim_8-times.grib1"
BRAZIL = "pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc"
UNITS = {"t": "K", "u": "m/s", "v": "m/s", "gh": "m", "r": "%", "q": "kg/kg", "z": "m^2/s^2", "sp": "Pa"}


def read_grib(path):
    """On pressure levels from the lowest up, with the surface pressure where there is one."""
    eccodes.codes_grib_multi_support_on()
    planes = {}
    with open(path, "rb") as file:
        while (message := eccodes.codes_grib_new_from_file(file)) is not None:
            name, kind, level, step = (
                eccodes.codes_get(message, key) for key in ["shortName", "typeOfLevel", "level", "endStep"]
            )
            if name in UNITS and (kind == "isobaricInhPa" or name == "sp"):
                shape = [eccodes.codes_get(message, key) for key in ["Nj", "Ni"]]
                lat, lon = (
                    eccodes.codes_get_array(message, key).reshape(shape)
                    for key in ["latitudes", "longitudes"]
                )
                plane = xr.DataArray(
                    eccodes.codes_get_values(message).reshape(shape), {"lat": lat[:, 0], "lon": lon[0]}
                )
                where = {"hours": [step]} if name == "sp" else {"hours": [step], "level": [level]}
                planes.setdefault(name, []).append(plane.expand_dims(where).rename(name))
    data = xr.merge([xr.combine_by_coords(own) for own in planes.values()], join="outer")
    for name in data:
        data[name].attrs["units"] = UNITS[name]
    data.level.attrs["units"] = "hPa"
    return data.sortby("lat").sortby("level", ascending=False)


def sounding(column):
    column = column.sel(level=column.level[100 * column.level <= column.sp])
    p, t, u, v, z = (column[name].metpy.unit_array for name in ["level", "t", "u", "v", "gh"])
    # Above its humidity, the air counts as dry.
    dew_point = mp.dewpoint_from_relative_humidity(t, column.r.fillna(0).clip(1e-4).values * units.percent)
    right, _, _ = mp.bunkers_storm_motion(p, u, v, z)
    found = {"precipitable_water": mp.precipitable_water(p, dew_point).m_as("mm")}
    for name, lift in {
        "sb": mp.surface_based_cape_cin,
        "ml": mp.mixed_layer_cape_cin,
        "mu": mp.most_unstable_cape_cin,
    }.items():
        found[f"{name}cape"], found[f"{name}cin"] = (energy.m for energy in lift(p, t, dew_point))
    found["sb_lcl_hpa"] = mp.lcl(p[0], t[0], dew_point[0])[0].m_as("hPa")
    found["shear_0_6km"] = np.hypot(*mp.bulk_shear(p, u, v, height=z, depth=6 * units.km)).m
    found["right_mover_u"], found["right_mover_v"] = right.m
    for km in [1, 3]:
        found[f"srh_0_{km}km"] = mp.storm_relative_helicity(
            z, u, v, km * units.km, storm_u=right[0], storm_v=right[1]
        )[2].m
    return {
        "at": f"{column.lon.item()},{column.lat.item()}",
        "values": {key: float(it) for key, it in found.items()},
    }


def formulas(data):
    """In SI units, at grid points of the first time."""
    data = data.isel(hours=0).metpy.assign_crs(grid_mapping_name="latitude_longitude", earth_radius=6367470)
    u, v, t = data.u, data.v, data.t
    height = data.z.metpy.quantify() / (9.80665 * units("m/s^2"))
    theta = mp.potential_temperature(data.level, t).transpose(*t.dims)
    shear = np.hypot(*(mp.first_derivative(part.metpy.unit_array, x=height.data, axis=0) for part in [u, v]))
    weights = np.cos(np.radians(data.lat))
    aloft = {
        "divergence": mp.divergence(u, v),
        "deformation": mp.total_deformation(u, v),
        "= vorticity(eastward_wind, northward_wind)": mp.vorticity(u, v),
        "temperature_advection": mp.advection(t, u, v),
        "frontogenesis": mp.frontogenesis(theta, u, v),
        "vertical_shear": shear,
        "ellrod_index": shear * mp.total_deformation(u, v).data,
        "richardson_number": mp.gradient_richardson_number(
            height.data, theta.data, u.metpy.unit_array, v.metpy.unit_array
        ),
        "moisture_flux": data.q * np.hypot(u, v),
        "temperature_anomaly": t - t.weighted(weights).mean(["lat", "lon"]),
        "thickness": (height.sel(level=500) - height.sel(level=1000)).broadcast_like(t),
        "= column(q)": (-(data.q.integrate("level")) * 100 / 9.80665).broadcast_like(t),
    }
    isentropic = mp.isentropic_interpolation(
        [315] * units.K, data.level.metpy.unit_array, t.metpy.unit_array, u.metpy.unit_array
    )
    # MetPy takes the temperature as linear in ln p, and not the potential temperature.
    aloft["= pressure[315 K]"] = np.broadcast_to(isentropic[0].m_as("Pa"), t.shape)
    points = [(1, 20, 18), (2, 24, 30), (3, 30, 45), (2, 40, 10), (1, 26, 60)]
    places = [f"{data.lon[i].item()},{data.lat[j].item()},{data.level[k].item()}" for k, j, i in points]
    plain = {
        name: np.asarray(getattr(it, "data", it) if isinstance(it, xr.DataArray) else it)
        for name, it in aloft.items()
    }
    return {
        "file": JOACHIM,
        "places": places,
        "values": {name: [float(it[at]) for at in points] for name, it in plain.items()},
    }


def path_of(wind, radius, start, hours):
    """`wind(seconds, level, lat, lon)` gives u, v and the rate of the vertical coordinate."""

    def rates(seconds, place):
        lon, lat, level = place
        u, v, rise = wind(seconds, level, lat, lon)
        return [np.degrees(u / radius / np.cos(np.radians(lat))), np.degrees(v / radius), rise]

    return solve_ivp(rates, [0, 3600 * hours], start, rtol=1e-9, atol=1e-9, max_step=300).y[:, -1]


def kinematic(data):
    data = data.isel(number=0).sortby("latitude").sortby("level")
    axes = [
        (data.time - data.time[0]).values / np.timedelta64(1, "s"),
        np.log(data.level.values),
        data.latitude.values,
        data.longitude.values,
    ]
    sample = RegularGridInterpolator(axes, np.stack([data.u, data.v, data.w / 100], -1).astype(float))
    starts = [[-48.5, -22.5, 800], [-47.5, -23.5, 700], [-48.0, -22.0, 850]]
    ends = [
        path_of(lambda s, hpa, lat, lon: sample([s, np.log(hpa), lat, lon])[0], 6371229, it, 4)
        for it in starts
    ]
    return {"file": BRAZIL, "hours": 4, "starts": starts, "ends": [end.tolist() for end in ends]}


def isentropic(data):
    """On each isentrope, the wind and the pressure are found in the columns first."""
    theta = (data.t * (1000 / data.level) ** (2 / 7)).transpose("hours", "lat", "lon", "level")
    fields = [
        it.broadcast_like(theta).transpose(*theta.dims).values for it in [data.u, data.v, np.log(data.level)]
    ]
    axes = [3600 * (data.hours - data.hours[0]).values, data.lat.values, data.lon.values]
    starts, ends = [[-44, 40, 500], [-30, 56, 500], [-60, 36, 300]], []
    for lon, lat, hpa in starts:
        own = theta.isel(hours=0).sel(lon=lon, lat=lat, level=hpa).item()
        on = np.vectorize(
            lambda column, values, own=own: np.interp(own, column, values), signature="(n),(n)->()"
        )
        planes = [on(theta.values, field) for field in fields]
        sample = RegularGridInterpolator(axes, np.stack([*planes[:2], np.exp(planes[2])], -1))
        end = path_of(
            lambda s, _, lat, lon, sample=sample: [*sample([s, lat, lon])[0][:2], 0],
            6367470,
            [lon, lat, 0],
            24,
        )
        ends.append([end[0], end[1], sample([24 * 3600, end[1], end[0]])[0][2]])
    return {"file": JOACHIM, "hours": 24, "starts": starts, "ends": ends}


def main():
    folder = Path(sys.argv[1])
    gfs, joachim = read_grib(folder / GFS).isel(hours=0), read_grib(folder / JOACHIM)
    places = [
        (130, -15),
        (300, -25),
        (302.5, -32.5),
        (25, -22.5),
        (180, -10),
        (150, -27.5),
        (262.5, 35),
        (0, 50),
    ]
    expected = {
        "soundings": {"file": GFS, "columns": [sounding(gfs.sel(lon=lon, lat=lat)) for lon, lat in places]},
        "formulas": formulas(joachim),
        "trajectories": [kinematic(xr.open_dataset(folder / BRAZIL)), isentropic(joachim)],
    }
    rounded = json.loads(json.dumps(expected), parse_float=lambda text: float(f"{float(text):.6g}"))
    Path(__file__).with_name("diagnostics.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
