//! Map projections, after the formulas in Snyder (1987), "Map Projections: A Working Manual".
//!
//! They are written out here because the viewer ships them, and a general projection library would
//! weigh more than the renderer. Lambert, polar stereographic and Mercator are one family: cones
//! of constant `n` over the isometric latitude, with `|n| = 1` a plane and `n = 0` a cylinder.

use serde::{Deserialize, Serialize};

use crate::{
    Earth,
    equal_area::{Albers, Azimuthal},
    transverse_mercator,
};

/// All angles are in degrees. Plane coordinates are degrees for the first two, else metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    LonLat,
    /// As CF's `rotated_latitude_longitude`: where the grid's north pole lies, and the grid
    /// longitude of the true north pole.
    RotatedPole {
        pole_lon: f64,
        pole_lat: f64,
        north_pole_grid_lon: f64,
    },
    /// The plane's origin is at (`central_lon`, `origin_lat`).
    Lambert {
        central_lon: f64,
        origin_lat: f64,
        parallels: [f64; 2],
    },
    /// The origin is the pole on the side of `true_lat`.
    PolarStereographic {
        central_lon: f64,
        true_lat: f64,
    },
    /// The origin is on the equator.
    Mercator {
        central_lon: f64,
        true_lat: f64,
    },
    /// Distances and bearings from the origin are true. On a sphere only.
    AzimuthalEquidistant {
        lon: f64,
        lat: f64,
    },
    /// Lambert's, about this origin.
    AzimuthalEqualArea {
        lon: f64,
        lat: f64,
    },
    /// The equal-area cone. The plane's origin is at (`central_lon`, `origin_lat`).
    Albers {
        central_lon: f64,
        origin_lat: f64,
        parallels: [f64; 2],
    },
    /// True along the central meridian.
    TransverseMercator {
        central_lon: f64,
        origin_lat: f64,
    },
    /// The flat ground of an idealised run, which is nowhere on the Earth. Places are addressed by
    /// x and y as arcs of the equator. Its Coriolis parameter is `coriolis + beta · y`, in 1/s.
    Cartesian {
        coriolis: f64,
        beta: f64,
    },
}

/// `degrees` brought into [-180, 180).
pub fn wrap_degrees(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

impl Projection {
    pub fn is_in_degrees(&self) -> bool {
        matches!(self, Self::LonLat | Self::RotatedPole { .. })
    }

    /// As in the dataset format.
    pub fn name(&self) -> &'static str {
        match self {
            Self::LonLat => "lon_lat",
            Self::RotatedPole { .. } => "rotated_pole",
            Self::Lambert { .. } => "lambert",
            Self::PolarStereographic { .. } => "polar_stereographic",
            Self::Mercator { .. } => "mercator",
            Self::AzimuthalEquidistant { .. } => "azimuthal_equidistant",
            Self::AzimuthalEqualArea { .. } => "azimuthal_equal_area",
            Self::Albers { .. } => "albers",
            Self::TransverseMercator { .. } => "transverse_mercator",
            Self::Cartesian { .. } => "cartesian",
        }
    }

    /// Whether its longitudes and latitudes are places on the Earth.
    pub fn is_on_earth(&self) -> bool {
        !matches!(self, Self::Cartesian { .. })
    }

    /// Whether x and y cross at right angles on the ground.
    pub(crate) fn is_square(&self) -> bool {
        !matches!(
            self,
            Self::AzimuthalEquidistant { .. } | Self::AzimuthalEqualArea { .. } | Self::Albers { .. }
        )
    }

    pub(crate) fn is_sound(&self) -> bool {
        let are = |lons: &[f64], lats: &[f64]| {
            lons.iter().all(|lon| lon.abs() <= 720.0) && lats.iter().all(|lat| lat.abs() <= 90.0)
        };
        match *self {
            Self::LonLat => true,
            Self::RotatedPole { pole_lon, pole_lat, north_pole_grid_lon } => {
                are(&[pole_lon, north_pole_grid_lon], &[pole_lat])
            }
            Self::Lambert { central_lon, origin_lat, parallels: [first, second] }
            | Self::Albers { central_lon, origin_lat, parallels: [first, second] } => {
                // Parallels that mirror each other make a cylinder.
                are(&[central_lon], &[origin_lat, first, second]) && (first + second).abs() > 1e-6
            }
            Self::PolarStereographic { central_lon: lon, true_lat: lat }
            | Self::TransverseMercator { central_lon: lon, origin_lat: lat }
            | Self::AzimuthalEquidistant { lon, lat }
            | Self::AzimuthalEqualArea { lon, lat } => are(&[lon], &[lat]),
            Self::Cartesian { coriolis, beta } => coriolis.is_finite() && beta.is_finite(),
            Self::Mercator { central_lon, true_lat } => are(&[central_lon], &[]) && true_lat.abs() < 89.0,
        }
    }

    /// The distance along x after which a cylindrical plane repeats.
    pub fn x_period(&self, earth: Earth) -> Option<f64> {
        match *self {
            Self::LonLat | Self::RotatedPole { .. } => Some(360.0),
            Self::Mercator { true_lat, .. } => {
                Some(std::f64::consts::TAU * earth.parallel_radius_m(true_lat))
            }
            _ => None,
        }
    }

    pub(crate) fn cone(&self, earth: Earth) -> Option<Cone> {
        match *self {
            Self::Lambert { origin_lat, parallels, .. } => Some(Cone::lambert(earth, origin_lat, parallels)),
            Self::PolarStereographic { true_lat, .. } => Some(Cone::polar(earth, true_lat)),
            _ => None,
        }
    }

    pub fn forward(&self, earth: Earth, [lon, lat]: [f64; 2]) -> [f64; 2] {
        match *self {
            Self::LonLat => [lon, lat],
            Self::RotatedPole { pole_lon, pole_lat, north_pole_grid_lon } => {
                let [x, y] = swap_poles(pole_lat, lon - pole_lon, lat);
                [wrap_degrees(x + north_pole_grid_lon), y]
            }
            Self::Mercator { central_lon, true_lat } => {
                let radius = earth.parallel_radius_m(true_lat);
                [
                    radius * wrap_degrees(lon - central_lon).to_radians(),
                    radius * earth.isometric_latitude(lat),
                ]
            }
            Self::Lambert { central_lon, origin_lat, parallels } => {
                Cone::lambert(earth, origin_lat, parallels).forward(lon - central_lon, lat)
            }
            Self::PolarStereographic { central_lon, true_lat } => {
                Cone::polar(earth, true_lat).forward(lon - central_lon, lat)
            }
            Self::AzimuthalEquidistant { lon: origin_lon, lat: origin_lat } => {
                let [turn, rise] = swap_poles(origin_lat, lon - origin_lon, lat);
                let (distance, (sin, cos)) =
                    (earth.radius_m * (90.0 - rise).to_radians(), turn.to_radians().sin_cos());
                [-distance * sin, distance * cos]
            }
            Self::AzimuthalEqualArea { lon: origin_lon, lat: origin_lat } => {
                Azimuthal::new(earth, origin_lat).forward(lon - origin_lon, lat)
            }
            Self::Albers { central_lon, origin_lat, parallels } => {
                Albers::new(earth, origin_lat, parallels).forward(lon - central_lon, lat)
            }
            Self::TransverseMercator { central_lon, origin_lat } => {
                transverse_mercator::forward(earth, origin_lat, lon - central_lon, lat)
            }
            Self::Cartesian { .. } => [wrap_degrees(lon), lat].map(|arc| earth.radius_m * arc.to_radians()),
        }
    }

    /// Longitude in [-180, 180) and latitude.
    pub fn inverse(&self, earth: Earth, [x, y]: [f64; 2]) -> [f64; 2] {
        let (central_lon, [lon, lat]) = match *self {
            Self::LonLat => (0.0, [x, y]),
            Self::RotatedPole { pole_lon, pole_lat, north_pole_grid_lon } => {
                (pole_lon, swap_poles(pole_lat, x - north_pole_grid_lon, y))
            }
            Self::Mercator { central_lon, true_lat } => {
                let radius = earth.parallel_radius_m(true_lat);
                (central_lon, [(x / radius).to_degrees(), earth.latitude_from_isometric(y / radius)])
            }
            Self::Lambert { central_lon, origin_lat, parallels } => {
                (central_lon, Cone::lambert(earth, origin_lat, parallels).inverse(x, y))
            }
            Self::PolarStereographic { central_lon, true_lat } => {
                (central_lon, Cone::polar(earth, true_lat).inverse(x, y))
            }
            Self::AzimuthalEquidistant { lon, lat } => (
                lon,
                swap_poles(
                    lat,
                    (-x).atan2(y).to_degrees(),
                    90.0 - (x.hypot(y) / earth.radius_m).to_degrees(),
                ),
            ),
            Self::AzimuthalEqualArea { lon, lat } => (lon, Azimuthal::new(earth, lat).inverse(x, y)),
            Self::Albers { central_lon, origin_lat, parallels } => {
                (central_lon, Albers::new(earth, origin_lat, parallels).inverse(x, y))
            }
            Self::TransverseMercator { central_lon, origin_lat } => {
                (central_lon, transverse_mercator::inverse(earth, origin_lat, x, y))
            }
            Self::Cartesian { .. } => (0.0, [x, y].map(|m| (m / earth.radius_m).to_degrees())),
        };
        [wrap_degrees(central_lon + lon), lat]
    }
}

/// Coordinates about another pole, which lies at `pole_lat` on longitude 0. It is its own inverse.
pub(crate) fn swap_poles(pole_lat: f64, lon: f64, lat: f64) -> [f64; 2] {
    let (sin_pole, cos_pole) = pole_lat.to_radians().sin_cos();
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
    let x = cos_pole * sin_lat - sin_pole * cos_lat * cos_lon;
    let y = -cos_lat * sin_lon;
    let z = sin_pole * sin_lat + cos_pole * cos_lat * cos_lon;
    [y.atan2(x).to_degrees(), z.atan2(x.hypot(y)).to_degrees()]
}

/// A conformal cone. Radii take the sign of `n`, which is negative in the south.
pub(crate) struct Cone {
    earth: Earth,
    n: f64,
    equator_radius: f64,
    origin_radius: f64,
}

impl Cone {
    fn lambert(earth: Earth, origin_lat: f64, [first, second]: [f64; 2]) -> Self {
        let (radius, psi) = (earth.parallel_radius_m(first), earth.isometric_latitude(first));
        let n = if (first - second).abs() < 1e-7 {
            first.to_radians().sin()
        } else {
            (radius / earth.parallel_radius_m(second)).ln() / (earth.isometric_latitude(second) - psi)
        };
        let cone = Self { earth, n, equator_radius: radius * (n * psi).exp() / n, origin_radius: 0.0 };
        Self { origin_radius: cone.radius_at(origin_lat), ..cone }
    }

    fn polar(earth: Earth, true_lat: f64) -> Self {
        let (n, sin, e) = (true_lat.signum(), true_lat.abs().to_radians().sin(), earth.eccentricity());
        // The parallel's radius times exp(psi), in a form that stays finite at the pole.
        let radius =
            earth.radius_m * (1.0 + sin) * (-e * (e * sin).atanh()).exp() / (1.0 - (e * sin).powi(2)).sqrt();
        Self { earth, n, equator_radius: n * radius, origin_radius: 0.0 }
    }

    fn radius_at(&self, lat: f64) -> f64 {
        self.equator_radius * (-self.n * self.earth.isometric_latitude(lat)).exp()
    }

    fn forward(&self, lon: f64, lat: f64) -> [f64; 2] {
        let (radius, (sin, cos)) = (self.radius_at(lat), (self.n * wrap_degrees(lon).to_radians()).sin_cos());
        [radius * sin, self.origin_radius - radius * cos]
    }

    /// At a point of the plane: the sine of its latitude, and the metres in one unit. `None` at the apex.
    pub(crate) fn locally(&self, position: [f64; 2]) -> Option<(f64, f64)> {
        let (_, radius) = self.seen_from_apex(position);
        let lat = self.earth.latitude_from_isometric(-(radius / self.equator_radius).ln() / self.n);
        let metres = self.earth.parallel_radius_m(lat) / (self.n * radius);
        (lat.abs() < 89.999).then(|| (lat.to_radians().sin(), metres))
    }

    /// The sine and cosine of the y axis's bearing. `None` at the apex, where north is no direction.
    pub(crate) fn bearing(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        let (offset, radius) = self.seen_from_apex(position);
        (radius.abs() > 100.0).then(|| offset.map(|part| part / radius))
    }

    fn seen_from_apex(&self, [x, y]: [f64; 2]) -> ([f64; 2], f64) {
        let y = self.origin_radius - y;
        ([x, y], (x * x + y * y).sqrt().copysign(self.n))
    }

    fn inverse(&self, x: f64, y: f64) -> [f64; 2] {
        let (x, y) = (x * self.n.signum(), (self.origin_radius - y) * self.n.signum());
        let psi = -(x.hypot(y) / self.equator_radius.abs()).ln() / self.n;
        [(x.atan2(y) / self.n).to_degrees(), self.earth.latitude_from_isometric(psi)]
    }
}
