"""Zarr stores with each layout, codec, type and fill value, as zarr-python and netCDF-C write them."""

from typing import Any

import netCDF4
import numcodecs
import numpy as np
import xarray as xr
import zarr
from common import OUT, at_hours, isobaric
from zarr import codecs

MAP = ("lat", "lon")
SOME = np.resize([0, 7], (3, 4))


def add(group: zarr.Group, name: str, dimensions: Any, values: np.ndarray, **options: Any) -> None:
    """An array that xarray has no hand in."""
    attributes = options.pop("attributes", {})
    if group.metadata.zarr_format == 2:
        attributes = attributes | {"_ARRAY_DIMENSIONS": list(dimensions)}
    else:
        options["dimension_names"] = list(dimensions)
    options.setdefault("dtype", values.dtype)
    group.create_array(name, shape=values.shape, attributes=attributes, **options)[...] = values


def write_codecs(data: xr.Dataset) -> None:
    halves = {"chunks": (2, 3, 4)}
    scaled = numcodecs.FixedScaleOffset(offset=100, scale=100, dtype="<f4", astype="<i2")
    sharded = codecs.ShardingCodec(chunk_shape=(1, 2, 4), index_location="start")
    cases: dict[Any, dict[str, dict[str, Any]]] = {
        2: {
            "fortran": {"order": "F", **halves},
            "nested": {"chunk_key_encoding": {"name": "v2", "separator": "/"}, **halves},
            "lz4": {"compressors": numcodecs.LZ4()},
            "bz2": {"compressors": numcodecs.BZ2()},
            "lzma": {"compressors": numcodecs.LZMA()},
            "delta": {"filters": [numcodecs.Delta("<f4")]},
            "rounded": {"filters": [numcodecs.Quantize(4, "<f4"), numcodecs.BitRound(20)]},
            "scaled": {"filters": [scaled, numcodecs.Delta("<i2")]},
            "shuffled": {"filters": [numcodecs.Shuffle(4)], "compressors": numcodecs.Zlib()},
            "big_endian": {"dtype": ">f8"},
        },
        3: {
            "transposed": {"filters": [codecs.TransposeCodec(order=(1, 2, 0))], **halves},
            "checked": {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()]},
            "dotted": {"chunk_key_encoding": {"name": "default", "separator": "."}},
            "old_keys": {"chunk_key_encoding": {"name": "v2", "separator": "."}},
            "index_first": {"serializer": sharded, "compressors": None, "chunks": (3, 4, 4)},
            "lz4": {"compressors": codecs.numcodecs.LZ4()},
            "lzma": {"compressors": codecs.numcodecs.LZMA()},
            "delta": {"filters": [codecs.numcodecs.Delta(dtype="<f4")]},
            "big_endian": {"serializer": codecs.BytesCodec(endian="big")},
        },
    }
    for version, layouts in cases.items():
        path = OUT / f"codecs{version}.zarr"
        gaps = data.drop_vars("t").assign(gaps=(MAP, np.where(SOME, SOME, np.nan)))
        encoding = {"gaps": {"dtype": "u1", "scale_factor": 0.5, "_FillValue": 0}}
        gaps.to_zarr(path, zarr_format=version, encoding=encoding, consolidated=False)
        group = zarr.open_group(path)
        for name, options in layouts.items():
            fill = None if name == "scaled" else np.nan
            add(group, name, data.t.dims, data.t.values, fill_value=fill, **options)
        add(group, "half", MAP, np.where(SOME, -2, 0.5).astype("f2"))
        add(group, "mask", MAP, SOME == 0)


def write_zeros(data: xr.Dataset) -> None:
    """With zarr-python's default fill value throughout."""
    version: Any
    for version in (2, 3):
        group = zarr.create_group(OUT / f"zeros{version}.zarr", zarr_format=version)
        for name in ("lon", "lat", "level", "t"):
            add(group, name, data[name].dims, data[name].values, attributes=data[name].attrs)
        add(group, "floats", MAP, SOME.astype("f4"))
        add(group, "integers", MAP, SOME.astype("i2"))
        add(group, "unwritten", MAP, np.zeros((3, 4), "f4"))
        add(group, "marked", MAP, SOME.astype("f4"), attributes={"missing_value": 0})
        add(group, "unwritten_marker", MAP, np.full((3, 4), -9999, "f4"), fill_value=-9999)


def write_nczarr(data: xr.Dataset) -> None:
    with netCDF4.Dataset(f"file://{OUT}/nczarr.zarr#mode=nczarr,file", "w") as store:
        for dimension, length in data.sizes.items():
            store.createDimension(str(dimension), length)
        for name, own in data.variables.items():
            variable = store.createVariable(str(name), own.dtype, own.dims)
            variable.setncatts(own.attrs)
            variable[...] = own.values


def write() -> None:
    data = isobaric().isel(time=0, drop=True)
    write_codecs(data)
    write_zeros(data)
    tree = xr.DataTree.from_dict({"/": data[["lon", "lat"]], "/forecast/upper_air": data})
    tree.to_zarr(OUT / "tree.zarr", consolidated=False)
    dated = isobaric(time=at_hours(6)).isel(time=0)
    write_nczarr(dated.assign_coords(time=((), 6.0, {"units": "hours since 2020-03-01"})))
