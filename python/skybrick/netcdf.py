"""Hands a Dataset to the command, as a plain NetCDF file that has xarray's own values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

# What xarray may have moved out of the attributes. The rest of an encoding is how a file was stored, and
# an old packing would silently wrap values that have changed or come from other files.
MEANINGS = {"bounds", "calendar", "coordinates", "formula_terms", "grid_mapping", "units"}


def write(data: xr.Dataset, path: Path) -> None:
    # MetPy's coordinate is an object that repeats the grid mapping.
    data = data.drop_vars("metpy_crs", errors="ignore").compute()
    data.attrs = storable(data.attrs)
    for variable in data.variables.values():
        variable.attrs = storable(variable.attrs)
        # xarray unpacks the values, and leaves their range that of the packed integers.
        for name in ("valid_min", "valid_max", "valid_range"):
            if variable.dtype.kind == "f" and np.asarray(variable.attrs.get(name)).dtype.kind in "iu":
                del variable.attrs[name]
        # Only times have their units there, and may need fractions of them.
        kept = MEANINGS | ({"dtype"} if "units" in variable.encoding else set())
        variable.encoding = {name: value for name, value in variable.encoding.items() if name in kept}
        if variable.dtype == np.float16:
            variable.encoding["dtype"] = np.float32
        if "_FillValue" not in variable.attrs:
            variable.encoding["_FillValue"] = None
    # netCDF-C crashes if two threads call it, and `to_netcdf` holds this lock only for some of its calls.
    with NETCDF4_PYTHON_LOCK, netCDF4.Dataset(path, "w") as file:
        file.set_fill_off()
        data.dump_to_store(xr.backends.NetCDF4DataStore(file, lock=False))


def storable(attributes: Mapping[Any, Any]) -> dict[Any, Any]:
    """A Zarr store's may be any JSON."""
    return {name: value for name, value in attributes.items() if is_plain(value)}


def is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(np.isscalar(item) and is_plain(item) for item in value)
    return np.ndim(value) <= 1 and np.asarray(value).dtype.kind in "iufSU"
