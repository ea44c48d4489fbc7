"""Writes fixtures/ anew. Needs h5py, netCDF4, pyproj, eccodes and xradar.

The sweeps hold the formulas of mod.rs. The grids hold `grid_dbz`, at places that PROJ gives.
"""

import gzip
from pathlib import Path

import eccodes
import h5py
import netCDF4
import numpy as np
import pyproj
import xradar

OUT = Path(__file__).with_name("fixtures")
LON, LAT, ALTITUDE = 10.0, 50.0, 300.0


def dbz(azimuths: np.ndarray, elevation: float, ranges: np.ndarray) -> np.ndarray:
    """NaN where there is no echo."""
    values = 20 + 10 * np.sin(np.radians(azimuths))[:, None] + 2 * elevation + ranges / 2000
    return np.where(ranges > 30e3, np.nan, values)


def velocity(azimuths: np.ndarray, ranges: np.ndarray, nyquist: float = 1e3) -> np.ndarray:
    return (0 * azimuths[:, None] + ranges / 1000 + nyquist) % (2 * nyquist) - nyquist


def describe(group: h5py.Group, name: str, **attributes: object) -> None:
    target = group.require_group(name).attrs
    for key, value in attributes.items():
        target[key] = np.bytes_(value) if isinstance(value, str) else value


def odim(name: str, kind: str, time: str, version: str = "V2_2") -> h5py.File:
    file = h5py.File(OUT / name, "w")
    file.attrs["Conventions"] = np.bytes_(f"ODIM_H5/{version}")
    describe(file, "what", object=kind, date="20200301", time=time, source="WMO:10999,PLC:Testberg")
    describe(file, "where", lon=LON, lat=LAT, height=ALTITUDE)
    return file


def moment(dataset: h5py.Group, number: int, codes: np.ndarray, **what: object) -> None:
    data = dataset.create_group(f"data{number}")
    data.create_dataset("data", data=codes, compression="gzip")
    describe(data, "what", **what)


def odim_volume() -> None:
    """Sweeps from the top down that differ in all their geometry, with attributes at every depth."""
    with odim("volume.h5", "PVOL", "120000") as file:
        describe(file, "how", NI=12.0, beamwidth=2.0)
        for number, (elevation, rays, spacing, start) in enumerate(
            [(90, 36, 1000, 0), (4.5, 40, 1000, 0), (2.5, 72, 500, 1000), (0.5, 60, 2000, 0)], 1
        ):
            dataset = file.create_group(f"dataset{number}")
            ranges = start + (np.arange(40_000 // spacing) + 0.5) * spacing
            azimuths = (np.arange(rays) + 0.5) * 360 / rays
            describe(dataset, "where", elangle=elevation, rscale=spacing, rstart=start / 1e3, a1gate=7)
            describe(dataset, "what", product="SCAN", gain=0.5, offset=-32.0, nodata=255.0, undetect=0.0)
            if elevation == 2.5:
                azimuths = azimuths - 2.5
                describe(dataset, "how", startazA=(azimuths - 2.5) % 360, stopazA=azimuths + 2.5)
            codes = np.nan_to_num(np.round(2 * dbz(azimuths, min(elevation, 9), ranges) + 64)).astype("u1")
            codes[:, ranges > 36e3] = 255
            moment(dataset, 1, codes, quantity="TH")
            moment(dataset, 2, codes, quantity="DBZH")
            speeds = np.round(100 * velocity(azimuths, ranges, 12) + 5000).astype("u2")
            moment(dataset, 3, speeds, quantity="VRADH", gain=0.01, offset=-50.0, nodata=65535.0)
            if elevation == 0.5:
                moment(dataset, 4, 66 + 12 * (ranges > 20e3) + 0 * codes, quantity="CLASS")


def odim_scans() -> None:
    """Two cycles of single sweeps from the top down, whose highest differ. `rstart` is in metres."""
    azimuths, ranges = np.arange(5, 360, 10.0), np.arange(1000, 40e3, 1000)
    times = {"120040": 4.5, "120200": 1.5, "120420": 0.5, "120540": 3.5, "120700": 1.5}
    for time, elevation in times.items():
        with odim(f"scan_{time}.h5", "SCAN", time, "V2_4") as file:
            dataset = file.create_group("dataset1")
            describe(dataset, "where", elangle=elevation, rscale=1000.0, rstart=500.0)
            values = np.nan_to_num(dbz(azimuths, elevation, ranges), nan=-8888).astype("f4").round(1)
            moment(dataset, 1, values, quantity="DBZH", undetect=-8888.0, nodata=-9999.0)


def odim_unwritten() -> None:
    """Just over 2^30 values, none of which is stored."""
    path = OUT / "unwritten.h5"
    with odim(path.name, "PVOL", "120000") as file:
        dataset = file.create_group("dataset1")
        describe(dataset, "where", elangle=0.5, rscale=100.0)
        for number in range(1, 130):
            dataset.create_dataset(f"data{number}/data", (1024, 8192), "u1", compression="gzip")
    pack(path.name)


def pack(name: str) -> None:
    path = OUT / name
    (OUT / f"{name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    path.unlink()


def odim_codes(azimuths: np.ndarray, elevation: float) -> np.ndarray:
    """On 40 gates of 1 km."""
    return np.nan_to_num(np.round(2 * dbz(azimuths, elevation, np.arange(500, 40e3, 1000)) + 64)).astype("u1")


def odim_sweep(file: h5py.File, number: int, elevation: float) -> h5py.Group:
    dataset = file.create_group(f"dataset{number}")
    describe(dataset, "where", elangle=elevation, rscale=1000.0)
    describe(dataset, "what", gain=0.5, offset=-32.0, nodata=255.0, undetect=0.0)
    return dataset


def odim_malfunctions() -> None:
    """One file flags its second sweep and the third's TH, and one flags all."""
    for name, time, flags in [
        ("malfunc_part.h5", "120000", {"/": "False", "dataset2": "True", "dataset3/data2": 1}),
        ("malfunc_all.h5", "120500", {"/": np.True_}),
    ]:
        with odim(name, "PVOL", time) as file:
            for number, elevation in enumerate([0.5, 1.5, 2.5], 1):
                dataset, codes = (
                    odim_sweep(file, number, elevation),
                    odim_codes(np.arange(5, 360, 10), elevation),
                )
                moment(dataset, 1, codes, quantity="DBZH")
                moment(dataset, 2, codes, quantity="TH")
            for path, flag in flags.items():
                describe(file[path], "how", malfunc=flag)
        pack(name)


def gamic() -> None:
    """Enough for xradar to read."""
    azimuths, limits = np.arange(5, 360, 10.0), {"dyn_range_min": -31.5, "dyn_range_max": 95.5}
    with h5py.File(OUT / "gamic.h5", "w") as file:
        file.require_group("what").attrs.update(object="PVOL", date="2020-03-01T12:00:00Z", sets=2)
        file.require_group("where").attrs.update(lon=LON, lat=LAT, height=ALTITUDE)
        file.require_group("how")
        for number, elevation in enumerate([0.5, 2.5]):
            scan = file.create_group(f"scan{number}")
            scan.require_group("what")
            how = scan.require_group("how").attrs
            how.update(elevation=elevation, bin_count=40, range_step=1e3, range_samples=1, ray_count=36)
            how.update(timestamp="2020-03-01T12:00:00Z", angle_step=10.0)
            level, times = np.full(36, elevation), (1_583_064_000 + 36 * number + np.arange(36)) * 10**6
            names = "azimuth_start,azimuth_stop,elevation_start,elevation_stop,timestamp"
            scan["ray_header"] = np.rec.fromarrays(
                [azimuths - 5, azimuths + 5, level, level, times], names=names
            )
            scan["moment_0"] = odim_codes(azimuths, elevation)
            scan["moment_0"].attrs.update(moment="Zh", format="UV8", unit="dBZ", **limits)


def put(file: netCDF4.Dataset, name: str, along: str, values: object, **attributes: object) -> None:
    array = np.ma.asarray(values)
    for dimension, size in zip(along.split(), array.shape, strict=True):
        if dimension not in file.dimensions:
            file.createDimension(dimension, size)
    fill = attributes.pop("fill", None)
    kind = "i2" if "scale_factor" in attributes else "i4" if array.dtype == "i8" else array.dtype
    variable = file.createVariable(name, kind, along.split(), fill_value=fill, zlib=array.size > 500)
    variable.setncatts(attributes)
    variable[...] = array


def masked(values: np.ndarray) -> np.ma.MaskedArray:
    return np.ma.array(np.nan_to_num(values), mask=np.isnan(values), dtype="f4")


def cfradial(name: str, is_ragged: bool) -> None:
    """A split cut whose first half has no velocity, a higher sweep, and the lowest again."""
    azimuths = (np.arange(38) * 10.0 + 203) % 360
    sweeps = [(0.5, 0, 40), (0.5, 7, 40), (2.5, 0, 34), (0.5, 13, 40)]
    with netCDF4.Dataset(OUT / name, "w", format="NETCDF3_CLASSIC" if is_ragged else "NETCDF4") as file:
        put_site(file)
        ranges = np.arange(40) * 1000.0 + 500
        put(file, "range", "range", ranges, units="meters")
        put(file, "time", "time", np.arange(152) + 0.5, units="seconds since 2020-03-01T12:00:00Z")
        put(file, "azimuth", "time", np.tile(azimuths, 4))
        put(file, "elevation", "time", np.repeat([own[0] for own in sweeps], 38))
        put(file, "nyquist_velocity", "time", np.repeat([8.0, 12, 12, 8], 38))
        put(file, "sweep_start_ray_index", "sweep", np.arange(4) * 38)
        put(file, "sweep_end_ray_index", "sweep", np.arange(4) * 38 + 37)
        # The first two rays of the higher sweep are on the way there.
        in_transition = np.isin(np.arange(152), [76, 77])
        put(file, "antenna_transition", "time", in_transition.astype("i1"))
        counts = np.repeat([own[2] for own in sweeps], 38)
        blank = np.full((38, 40), np.nan)
        folded, whole = velocity(azimuths, ranges, 12), velocity(azimuths, ranges)
        fields = {
            "DBZ": ([dbz(azimuths, elevation, ranges) + extra for elevation, extra, _ in sweeps], "dBZ"),
            "VEL": ([blank, folded, folded, blank], "meters_per_second"),
            "V_FIXED": ([blank, whole, whole, blank], "m/s"),
            "PHIDP": ([velocity(azimuths, 9 * ranges, 90) + 90] * 4, "degrees"),
        }
        for key, (planes, units) in fields.items():
            values = masked(np.concatenate(planes) + 30 * in_transition[:, None])
            if is_ragged:
                values = values[np.arange(40) < counts[:, None]]
            along = "n_points" if is_ragged else "time range"
            put(file, key, along, values, units=units, scale_factor=0.01, fill=-32768)
        file["V_FIXED"].standard_name = "radial_velocity_of_scatterers_away_from_instrument"
        if is_ragged:
            put(file, "ray_n_gates", "time", counts)
            put(file, "ray_start_index", "time", np.cumsum(counts) - counts)


def put_site(file: netCDF4.Dataset) -> None:
    file.instrument_name = "Testberg"
    for key, value in {"longitude": LON, "latitude": LAT, "altitude": ALTITUDE}.items():
        put(file, key, "", value)


def cfradial_2() -> None:
    """Sweeps of different geometry, and what xradar makes of them."""
    with netCDF4.Dataset(OUT / "cfradial2.nc", "w") as file:
        put_site(file)
        file.setncatts({"Conventions": "Cf/Radial", "version": "2.0", "history": ""})
        file.createDimension("sweep", 2)
        file.createVariable("sweep_group_name", str, "sweep")[:] = np.array(["sweep_0001", "sweep_0002"])
        put(file.createGroup("radar_parameters"), "radar_beam_width_v", "", 2.0)
        for number, (elevation, rays, spacing) in enumerate([(0.5, 36, 1000), (2.5, 40, 500)]):
            sweep = file.createGroup(f"sweep_{number + 1:04}")
            azimuths, ranges = (
                (np.arange(rays) * 360 / rays + 203) % 360,
                np.arange(spacing / 2, 40e3, spacing),
            )
            sweep.createVariable("sweep_mode", str)[...] = "azimuth_surveillance"
            put(sweep, "sweep_number", "", number)
            put(sweep, "sweep_fixed_angle", "", elevation)
            put(
                sweep,
                "time",
                "time",
                np.arange(rays) + 40.0 * number,
                units="seconds since 2020-03-01T12:00:00Z",
            )
            put(sweep, "range", "range", ranges, units="meters")
            put(sweep, "azimuth", "time", azimuths)
            put(sweep, "elevation", "time", np.full(rays, elevation))
            put(sweep, "nyquist_velocity", "time", np.full(rays, 12.0))
            packing = {"scale_factor": 0.01, "fill": -32768}
            put(sweep, "DBZH", "time range", masked(dbz(azimuths, elevation, ranges)), units="dBZ", **packing)
            put(sweep, "VRADH", "time range", velocity(azimuths, ranges, 12), units="m/s", **packing)
    tree = xradar.io.open_gamic_datatree(OUT / "gamic.h5")
    xradar.io.to_odim(tree, OUT / "odim_xradar.h5", source="NOD:", optional_how=True)
    xradar.io.to_cfradial2(tree, OUT / "cfradial2_xradar.nc")
    pack("odim_xradar.h5")
    pack("cfradial2_xradar.nc")


def two_turns() -> None:
    """One sweep that rises from 1° to 2° after a turn, with a ray on the way. Most are at 2°."""
    azimuths, ranges = (np.arange(76) * 10.0 + 205) % 360, np.arange(500, 40e3, 1000)
    elevations = np.repeat([1.0, 1.4, 2.0], [36, 1, 39])
    values = dbz(azimuths, 0, ranges) + 2 * elevations[:, None]
    with netCDF4.Dataset(OUT / "two_turns.nc", "w", format="NETCDF3_CLASSIC") as file:
        put_site(file)
        put(file, "range", "range", ranges, units="meters")
        put(file, "time", "time", np.arange(76.0), units="seconds since 2020-03-01T12:00:00Z")
        put(file, "azimuth", "time", azimuths)
        put(file, "elevation", "time", elevations)
        for key, value in {"sweep_start_ray_index": 0, "sweep_end_ray_index": 75, "fixed_angle": 1.0}.items():
            put(file, key, "sweep", [value])
        put(file, "DBZ", "time range", masked(values), units="dBZ", scale_factor=0.01, fill=-32768)
    with odim("two_turns.h5", "SCAN", "120000") as file:
        dataset = odim_sweep(file, 1, 1.0)
        describe(dataset, "how", startazA=azimuths - 5, stopazA=azimuths + 5, elangles=elevations)
        moment(dataset, 1, np.nan_to_num(np.round(2 * values + 64)).astype("u1"), quantity="DBZH")
    pack("two_turns.h5")


def grid_dbz(lon: np.ndarray, lat: np.ndarray, heights: np.ndarray) -> np.ndarray:
    return 30 + 4 * (lon - LON) + 6 * (lat - LAT) - heights[:, None, None] / 500


def projected(name: str, earth: str, base_m: float) -> netCDF4.Dataset:
    """Its north-east column is filled."""
    file = netCDF4.Dataset(OUT / name, "w", format="NETCDF3_CLASSIC")
    side, z = np.arange(-10, 11) * 20e3, np.array([500.0, 1500])
    proj = pyproj.Proj(f"+proj=aeqd +lon_0={LON} +lat_0={LAT} {earth}")
    values = grid_dbz(*proj(*np.meshgrid(side, side), inverse=True), z + base_m)
    values[:, -1, -1] = np.nan
    put(file, "time", "time", [0.0], units="seconds since 2020-03-01T12:00:00Z")
    for axis, coordinates in {"x": side, "y": side, "z": z}.items():
        put(file, axis, axis, coordinates, units="m", standard_name=f"projection_{axis}_coordinate")
    put(file, "corrected_reflectivity", "time z y x", masked(values[None]), units="dBZ", fill=-9999)
    return file


def grids() -> None:
    with projected("pyart.nc", "+R=6370997", ALTITUDE) as file:
        for key, value in {"longitude": LON, "latitude": LAT, "altitude": ALTITUDE}.items():
            put(file, f"origin_{key}", "time", [value], standard_name=key)
        put(file, "projection", "", 1, proj="pyart_aeqd")
    with projected("ellipsoid.nc", "+ellps=WGS84", 0) as file:
        origin = {"longitude_of_projection_origin": LON, "latitude_of_projection_origin": LAT}
        earth = {"semi_major_axis": 6378137.0, "inverse_flattening": 298.257223563}
        put(file, "crs", "", 1, grid_mapping_name="azimuthal_equidistant", **origin, **earth)


def mosaics() -> None:
    """Along the northern row: no echo, no data, then values."""
    lon, lat, heights = LON + np.arange(4) / 2, LAT + 1 - np.arange(3) / 2, np.array([500.0, 1500])
    values = grid_dbz(*np.meshgrid(lon, lat), heights)
    values[:, 0, :2] = [-99, -999]
    for name, flags in {"mosaic.nc": {"missing_value": np.float32(-99)}, "mosaic_plain_flags.nc": {}}.items():
        with netCDF4.Dataset(OUT / name, "w", format="NETCDF3_CLASSIC") as file:
            put(file, "lon", "lon", lon, units="degrees_east")
            put(file, "lat", "lat", lat, units="degrees_north")
            put(file, "height", "height", heights / 1000, units="km")
            put(file, "ZH", "height lat lon", values.astype("f4"), units="dBZ", fill=-999, **flags)
    for height, plane in zip(heights, values, strict=True):
        message = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2")
        eccodes.codes_set_key_vals(
            message,
            "centre=161,discipline=209,parameterCategory=9,parameterNumber=0,typeOfFirstFixedSurface=102,"
            f"scaleFactorOfFirstFixedSurface=0,scaledValueOfFirstFixedSurface={height:.0f},Ni=4,Nj=3,"
            "latitudeOfFirstGridPoint=51000000,latitudeOfLastGridPoint=50000000,jDirectionIncrement=500000,"
            "longitudeOfFirstGridPoint=10000000,longitudeOfLastGridPoint=11500000,iDirectionIncrement=500000,"
            "bitsPerValue=16,decimalScaleFactor=1",
        )
        eccodes.codes_set_values(message, plane.ravel())
        packed = gzip.compress(eccodes.codes_get_message(message), mtime=0)
        (OUT / f"mrms_{height:04.0f}.grib2.gz").write_bytes(packed)


OUT.mkdir(exist_ok=True)
odim_volume()
odim_scans()
odim_unwritten()
cfradial("cfradial.nc", is_ragged=False)
cfradial("cfradial_ragged.nc", is_ragged=True)
odim_malfunctions()
gamic()
cfradial_2()
two_turns()
grids()
mosaics()
