"""Small files that claim much: bombs, vast dimensions and groups without end."""

import bz2
import zlib

import h5py
import netCDF4
import numcodecs
import numpy as np
from common import OUT, flat, save


def write_groups() -> None:
    with h5py.File(OUT / "hostile_cycle.nc", "w") as file:
        file.create_group("inner")["outer"] = file
    with h5py.File(OUT / "hostile_deep.nc", "w", libver="latest") as file:
        file.create_group("g/" * 40)
    # Two links on each of 30 floors make a thousand million paths.
    with h5py.File(OUT / "hostile_paths.nc", "w", libver="latest") as file:
        group = file
        for _ in range(30):
            group["right"] = group.create_group("left")
            group = group["left"]


def write_bombs() -> None:
    """Each variable's one chunk of 48 bytes unpacks to 4 MiB. `outside` is stored in another file."""
    packers = {"zlib": zlib.compress, "zstd": numcodecs.Zstd().encode, "bzip2": bz2.compress}
    path = save(flat(), "hostile_bombs", format="NETCDF4")
    with netCDF4.Dataset(path, "a") as file:
        for name in packers:
            file.createVariable(name, "f4", ("lat", "lon"), compression=name, shuffle=True)
    with h5py.File(path, "a") as file:
        for name, pack in packers.items():
            file[name].id.write_direct_chunk((0, 0), pack(bytes(4 << 20)))
        outside = file.create_dataset("outside", (3, 4), "f4", external=[("../values", 0, 48)])
        for along, name in zip(outside.dims, ("lat", "lon"), strict=True):
            along.attach_scale(file[name])


def declare(name: str, lengths: dict[str, int], **storage: object) -> None:
    """A file with coordinates of up to 8192 points, and a variable that was never written."""
    units = {"lon": "degrees_east", "lat": "degrees_north", "level": "Pa", "time": "hours since 2000-01-01"}
    with netCDF4.Dataset(OUT / f"hostile_{name}.nc", "w") as file:
        for dimension, length in lengths.items():
            file.createDimension(dimension, length)
            own = file.createVariable(dimension, "i2", dimension, zlib=True, complevel=9)
            own.setncatts({"units": units[dimension], "scale_factor": 0.0078125})
            own.set_auto_maskandscale(False)
            if length <= 8192:
                own[:] = 1 + np.arange(length)
        file.createVariable("t", "f4", tuple(lengths), **storage)


def write() -> None:
    write_groups()
    write_bombs()
    declare("vast", {"level": 1000, "lat": 8192, "lon": 8192}, zlib=True)
    declare("wide", {"lat": 2, "lon": 1 << 24}, zlib=True)
    declare("long", {"time": 1 << 24, "lat": 2, "lon": 2}, zlib=True)
    declare("crumbs", {"lat": 2048, "lon": 2048}, chunksizes=(1, 1))
    declare("fields", {"time": 8192, "lat": 2, "lon": 2}, zlib=True)
    with netCDF4.Dataset(OUT / "hostile_fields.nc", "a") as file:
        file.createDimension("member", 128)
        file.createVariable("u", "f4", ("member", "time", "lat", "lon"), zlib=True)
    with netCDF4.Dataset(save(flat(), "hostile_counts"), "a") as file:
        dimensions = [file.createDimension(f"d{index}", 1) for index in range(31)]
        file.createVariable("ranks", "f4", (*dimensions, "lat", "lon"))
        file.createVariable("fills", "f4", ("lat", "lon")).missing_value = np.arange(65, dtype="f4")
