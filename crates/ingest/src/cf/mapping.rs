//! Grid mappings (CF appendix F).

use skybrick_field::{Earth, Projection};

use crate::{container::Attributes, mesh::WGS84};

/// Where a file names no figure: the sphere of GRIB2's shape 6, which netCDF-Java assumes too.
pub const DEFAULT_EARTH: Earth = Earth::sphere(6_371_229.0);

pub struct Mapping {
    pub projection: Projection,
    pub earth: Earth,
    false_origin: [f64; 2],
    /// The file's plane is the projection's, enlarged by these along x and y.
    pub scale: [f64; 2],
    /// How far from the origin the projection can stand for the file's.
    pub reach_m: f64,
}

impl Mapping {
    /// The false easting or northing in the unit of x and y, as CF wants it. Writers that change those
    /// to km may leave it in metres, which shows where it would lie beyond the Earth.
    pub fn false_origin(&self, axis: usize, unit_m: f64) -> f64 {
        const AROUND_THE_EARTH_M: f64 = 4e7;
        let stated = self.false_origin[axis];
        if (stated * unit_m).abs() > AROUND_THE_EARTH_M { stated / unit_m } else { stated }
    }

    /// `None` for a projection that is not read, or that lacks a parameter or a known figure of the Earth.
    pub fn new(attributes: &Attributes) -> Option<Self> {
        let number = |name| attributes.number(name);
        let parallels = attributes.numbers("standard_parallel");
        let (parallel, origin_lat) = (parallels.first().copied(), number("latitude_of_projection_origin"));
        let central_lon = number("straight_vertical_longitude_from_pole")
            .or(number("longitude_of_central_meridian"))
            .or(number("longitude_of_projection_origin"));
        let projection = match attributes.text("grid_mapping_name") {
            "latitude_longitude" => Projection::LonLat,
            "rotated_latitude_longitude" => Projection::RotatedPole {
                pole_lon: number("grid_north_pole_longitude")?,
                pole_lat: number("grid_north_pole_latitude")?,
                north_pole_grid_lon: number("north_pole_grid_longitude").unwrap_or(0.0),
            },
            // netCDF-Java's names for GRIB's parameters.
            "rotated_latlon_grib" if number("grid_south_pole_angle").unwrap_or(0.0) == 0.0 => {
                Projection::RotatedPole {
                    pole_lon: number("grid_south_pole_longitude")? - 180.0,
                    pole_lat: -number("grid_south_pole_latitude")?,
                    north_pole_grid_lon: 0.0,
                }
            }
            "lambert_conformal_conic" => Projection::Lambert {
                central_lon: central_lon?,
                origin_lat: origin_lat.or(parallel)?,
                parallels: [parallel?, *parallels.last()?],
            },
            "polar_stereographic" | "stereographic" if origin_lat.is_none_or(|lat| lat.abs() == 90.0) => {
                let true_lat = parallel.unwrap_or(90.0).copysign(origin_lat.or(parallel)?);
                Projection::PolarStereographic { central_lon: central_lon?, true_lat }
            }
            "mercator" => {
                Projection::Mercator { central_lon: central_lon?, true_lat: parallel.unwrap_or(0.0) }
            }
            "azimuthal_equidistant" => {
                Projection::AzimuthalEquidistant { lon: central_lon?, lat: origin_lat? }
            }
            "lambert_azimuthal_equal_area" => {
                Projection::AzimuthalEqualArea { lon: central_lon?, lat: origin_lat? }
            }
            "albers_conical_equal_area" => Projection::Albers {
                central_lon: central_lon?,
                origin_lat: origin_lat?,
                parallels: [parallel?, *parallels.last()?],
            },
            "transverse_mercator" => {
                Projection::TransverseMercator { central_lon: central_lon?, origin_lat: origin_lat? }
            }
            _ => return None,
        };
        // Off the equator, a standard parallel already fixes the scale.
        let scale = number("scale_factor_at_projection_origin").filter(|_| parallel.unwrap_or(0.0) == 0.0);
        let scale = number("scale_factor_at_central_meridian").or(scale);
        // Angles mean the same on any figure.
        let mut earth = earth(attributes).or(projection.is_in_degrees().then_some(DEFAULT_EARTH))?;
        let (mut scale, mut reach_m) = ([scale.unwrap_or(1.0); 2], f64::INFINITY);
        if let Projection::AzimuthalEquidistant { lat, .. } = projection
            && earth.flattening != 0.0
        {
            // The sphere that touches the ellipsoid along the origin's parallel, with y scaled to the
            // meridian's own curvature. At 250 km that is right to within 100 m, and the error grows
            // with the square of the distance.
            reach_m = 1e6;
            let squared_eccentricity = earth.flattening * (2.0 - earth.flattening);
            let shrink = 1.0 - squared_eccentricity * lat.to_radians().sin().powi(2);
            scale[1] *= (1.0 - squared_eccentricity) / shrink;
            earth = Earth::sphere(earth.radius_m / shrink.sqrt());
        }
        Some(Self {
            projection,
            earth,
            false_origin: ["false_easting", "false_northing"].map(|name| number(name).unwrap_or(0.0)),
            scale,
            reach_m,
        })
    }
}

/// `None` if it is only named, by a name that is not known.
fn earth(attributes: &Attributes) -> Option<Earth> {
    let proj = attributes.first_text(&["proj4", "proj4_params", "proj4string", "proj4text"]).unwrap_or("");
    let in_proj = |key| proj.split_whitespace().find_map(|word| word.strip_prefix(key));
    let number = |name, key| attributes.number(name).or_else(|| in_proj(key)?.parse().ok());
    // Older netCDF-Java gives kilometres.
    let metres = |length: f64| if length < 1e4 { length * 1e3 } else { length };
    let length = |name, key| number(name, key).map(metres);
    let flattened = |radius_m, inverse: f64| Earth {
        radius_m,
        flattening: if inverse > 1.0 { 1.0 / inverse } else { 0.0 },
    };

    if let Some(radius_m) = attributes.number("earth_radius").map(metres) {
        return Some(Earth::sphere(radius_m));
    }
    if let Some(radius_m) = length("semi_major_axis", "+a=") {
        let by_axes = || Some(radius_m / (radius_m - length("semi_minor_axis", "+b=")?));
        let inverse = number("inverse_flattening", "+rf=").filter(|inverse| *inverse > 1.0).or_else(by_axes);
        return Some(flattened(radius_m, inverse.unwrap_or(0.0)));
    }
    let in_wkt = || {
        let wkt = attributes.first_text(&["crs_wkt", "spatial_ref"])?;
        let (_, figure) = wkt.split_once("ELLIPSOID[").or(wkt.split_once("SPHEROID["))?;
        let mut numbers =
            figure.splitn(3, '"').nth(2)?.split([',', ']']).skip(1).map(|part| part.trim().parse().ok());
        Some(flattened(numbers.next()??, numbers.next()??))
    };
    let names = ["reference_ellipsoid_name", "horizontal_datum_name"].map(|name| attributes.text(name));
    let mut names = names.into_iter().chain(in_proj("+ellps=")).chain(in_proj("+datum="));
    let named = names.find(|name| !matches!(*name, "" | "unknown")).map(|name| {
        // GRS 80 differs from WGS 84 by a tenth of a millimetre.
        let letters = name.to_lowercase().replace([' ', '_', '-'], "");
        ["wgs84", "wgs1984", "worldgeodeticsystem1984", "grs80", "grs1980"]
            .contains(&&*letters)
            .then_some(WGS84)
    });
    length("earth_radius", "+R=").map(Earth::sphere).or_else(in_wkt).or(named.unwrap_or(Some(DEFAULT_EARTH)))
}
