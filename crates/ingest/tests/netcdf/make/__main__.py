"""Writes ../fixtures anew: `python crates/ingest/tests/netcdf/make`.

Needs xarray, netCDF4, h5py, h5netcdf, zarr and pyproj, and CDO on the path.
"""

import shutil

import cm1
import containers
import conventions
import forecasts
import grids
import hostile
import levels
import meshes
import stores
import times
import unnamed
import winds
import wrf
from common import OUT

shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir()
for module in (
    cm1,
    containers,
    conventions,
    forecasts,
    grids,
    hostile,
    levels,
    meshes,
    stores,
    times,
    unnamed,
    winds,
    wrf,
):
    module.write()
