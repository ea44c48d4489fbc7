"""Writes projections.txt and factors.txt, the expected values of projections.rs. Needs pyproj."""

from pathlib import Path

import pyproj

SPHERE, WGS84 = "+R=6371229", "+ellps=WGS84"
NORTH = [(-97.5, 38.5), (-122.7, 21.1), (-60.9, 52.6), (175, 65)]
SOUTH = [(170, -41), (-172.5, -20), (120, -66.6), (170, -89)]
BRITAIN = [(-2.5, 54.9), (-24.5, 61.3), (9.2, 44.9)]
CASES = {
    "lambert_tangent": ("+proj=lcc +lon_0=262.5 +lat_0=38.5 +lat_1=38.5 +lat_2=38.5", NORTH),
    "lambert_secant": ("+proj=lcc +lon_0=-96 +lat_0=23 +lat_1=33 +lat_2=45", NORTH),
    "lambert_south": ("+proj=lcc +lon_0=173 +lat_0=-41 +lat_1=-30 +lat_2=-60", SOUTH),
    "polar_north": ("+proj=stere +lon_0=-105 +lat_0=90 +lat_ts=60", [*NORTH, (75, 89.9), (0, -10)]),
    "polar_true_at_pole": ("+proj=stere +lon_0=0 +lat_0=90 +lat_ts=90", NORTH),
    "polar_south": ("+proj=stere +lon_0=100 +lat_0=-90 +lat_ts=-71", SOUTH),
    "mercator": ("+proj=merc +lon_0=160 +lat_ts=-20", NORTH + SOUTH[:3]),
    "equal_area": ("+proj=laea +lon_0=-2.5 +lat_0=54.9", [*BRITAIN, *NORTH, (30, 90)]),
    "equal_area_south": ("+proj=laea +lon_0=20 +lat_0=-90", SOUTH),
    "equal_area_equator": ("+proj=laea +lon_0=-150 +lat_0=0", NORTH[:2] + SOUTH[:2]),
    "albers": ("+proj=aea +lon_0=-96 +lat_0=23 +lat_1=29.5 +lat_2=45.5", NORTH),
    "albers_south": ("+proj=aea +lon_0=132 +lat_0=0 +lat_1=-27 +lat_2=-27", SOUTH[:3]),
    "transverse": ("+proj=tmerc +lon_0=-2 +lat_0=49", [*BRITAIN, (15, -33)]),
}
POLES = {"rotated": (-170, 40, 0), "rotated_turned": (140, 22, 30), "rotated_south": (20, -35, 180)}


def rows(name: str, earth: str, crs: pyproj.CRS, places: list[tuple[float, float]]) -> list[str]:
    forward = pyproj.Transformer.from_crs(crs.source_crs, crs, always_xy=True).transform
    return [" ".join([name, earth, *(str(n) for n in (*place, *forward(*place)))]) for place in places]


lines = []
for name, (proj, places) in CASES.items():
    for earth, figure in (("sphere", SPHERE), ("wgs84", WGS84)):
        lines += rows(name, earth, pyproj.CRS(f"{proj} {figure}"), places)
for name, pole in POLES.items():
    keys = ("grid_north_pole_longitude", "grid_north_pole_latitude", "north_pole_grid_longitude")
    mapping = {"grid_mapping_name": "rotated_latitude_longitude", **dict(zip(keys, pole, strict=True))}
    lines += rows(name, "sphere", pyproj.CRS.from_cf(mapping), NORTH + SOUTH)
lines += rows("equidistant", "sphere", pyproj.CRS(f"+proj=aeqd +lon_0=-97.5 +lat_0=38.4 {SPHERE}"), NORTH)
Path(__file__).with_name("projections.txt").write_text("\n".join(lines) + "\n")

lines = []
for name in ("equal_area", "equal_area_south", "albers", "transverse"):
    proj, places = CASES[name]
    for place in places[1:3]:
        factors = pyproj.Proj(f"{proj} {WGS84}").get_factors(*place)
        numbers = (*place, factors.meridian_convergence, factors.meridional_scale, factors.parallel_scale)
        lines.append(" ".join([name, *map(str, numbers)]))
Path(__file__).with_name("factors.txt").write_text("\n".join(lines) + "\n")
