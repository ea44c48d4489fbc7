"""Files in which only units, shapes and values tell what places the levels."""

import numpy as np
import xarray as xr
from common import flat, marker, save, surface
from levels import A_HALF, B_HALF, PA, A, B, hybrid

METRES = {"units": "m"}


def write_coefficients() -> None:
    numbers, ratio = [1.0, 2, 3, 4], {"units": "Pa Pa**-1"}
    halves = {"a_half": ("half_level", A_HALF, PA), "b_half": ("half_level", B_HALF, ratio)}
    full = {"a_model": ("lev", A, PA), "b_model": ("lev", B, ratio), "eta": ("lev", A / 1e5 + B)}
    rda = hybrid(numbers, {"long_name": "hybrid model level", "units": "dimensionless"}, **halves, **full)
    save(rda.isel(lev=[1, 2, 3]), "unnamed_full")
    save(rda.drop_vars(full).isel(lev=[1, 2, 3]), "unnamed_half")
    save(rda.drop_vars([*halves, "lev"]), "unnamed_no_coordinate")
    shares = hybrid(numbers, {}, c1=("lev", B), c2=("lev", A / 1e5)).rename(PS="p2d")
    save(shares.assign(other=(1e5 + 0 * shares.p2d).assign_attrs(PA)), "unnamed_shares")


def write_fields() -> None:
    data = flat()
    relief = surface(data.lon, data.lat)
    base = xr.DataArray([0.95, 0.7, 0.3], dims="k") * (1e5 - 2e4 * relief)
    # Positive, and falling upward, as WRF's often is.
    perturbation = (xr.DataArray([900.0, 500, 100], dims="k") + relief).assign_attrs(PA)
    whole = (base + perturbation).assign_attrs(PA)
    data["t"] = marker(data.lon, data.lat, whole)
    save(data.assign(PL=whole, DELP=(whole / 10).assign_attrs(PA)), "unnamed_pressure")
    save(data.assign(P=perturbation, PREF2=base.assign_attrs(PA)), "unread_perturbation")

    ground = (2000 * relief).assign_attrs(METRES, description="Terrain Height")
    above = xr.DataArray([20.0, 2000, 9000], dims="k") * (1 - ground / 2e4)
    data["t"] = marker(data.lon, data.lat, above + ground)
    save(data.assign(ZZ=(above + ground).drop_attrs(deep=False).assign_attrs(METRES)), "unnamed_height")
    save(data.assign(ZZ=above.drop_attrs(deep=False).assign_attrs(METRES)), "unread_height_over_ground")

    data = flat(z=("z", np.array([10.0, 500, 3000]), {"standard_name": "height", "units": "m"}))
    save(data.assign(t=marker(data.lon, data.lat, data.z + ground), HGT=ground), "unnamed_orography")


def write() -> None:
    write_coefficients()
    write_fields()
