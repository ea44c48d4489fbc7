//! The plane that each of a scene's projections lays the data on.

use glam::DVec2;
use skybrick_field::{Grid, Projection, wrap_degrees};

use super::space::{Reach, Rect, Space};
use crate::scene::{MapProjection, Scene};

/// Beyond these latitudes a map is stretched too far: Mercator's, and the sides of a polar one for global data.
const MERCATOR_LAT: f64 = 80.0;
const POLAR_LAT: f64 = 15.0;
/// How far a Lambert map reaches from its centre, in m.
const LAMBERT_REACH: DVec2 = DVec2::new(6e6, 4e6);

/// Whether a grid covers the Earth, or all but its poles.
pub fn is_global(grid: &Grid) -> bool {
    grid.wraps && grid.projection.is_in_degrees() && (grid.y.last() - grid.y.first()).abs() > 150.0
}

/// The latitudes of the poles that lie inside a grid, so that it has all longitudes there.
pub fn poles_in(grid: &Grid) -> impl Iterator<Item = f64> {
    let is_inside =
        move |&lat: &f64| [0.0, 120.0, 240.0].iter().all(|&lon| grid.stencil([lon, lat]).is_some());
    [-90.0, 90.0].into_iter().filter(is_inside)
}

/// Places that span a grid.
pub fn places_of(grid: &Grid) -> impl Iterator<Item = [f64; 2]> {
    let last = DVec2::from(grid.shape().map(|count| (count - 1) as f64));
    let columns = Rect { low: DVec2::ZERO, high: last }.mesh(33);
    let poles = poles_in(grid).map(|lat| [0.0, lat]);
    columns.map(|index| grid.lon_lat([index.x as usize, index.y as usize])).chain(poles)
}

impl Space {
    /// For the first and the last grid of the scene's dataset. Without a projection, global data are on the
    /// globe, unless the scene's camera was placed for their plane.
    pub fn of(scene: &Scene, first: &Grid, last: &Grid) -> Self {
        let is_free = is_global(first) && scene.camera.distance_km.is_none();
        let kind =
            scene.projection.unwrap_or(if is_free { MapProjection::Globe } else { MapProjection::Data });
        let own = Self::new(first, last);
        let (middle, [[west, east], [south, north]]) =
            (own.lon_lat(own.extent.centre()), own.lon_lat_limits());
        let centre = scene.centre.unwrap_or(if first.wraps { [0.0, 45.0] } else { middle });
        let mut space = match (kind, first.projection) {
            (MapProjection::Data, _)
            | (_, Projection::Cartesian { .. })
            | (MapProjection::Globe, Projection::LonLat | Projection::RotatedPole { .. }) => own,
            (MapProjection::Mercator, Projection::Mercator { .. }) => own,
            (MapProjection::Lambert, Projection::Lambert { .. }) if scene.centre.is_none() => own,
            _ => Self::projected(kind, centre, [first, last]),
        };
        space.choice = (kind, scene.centre);
        space.reach = Reach { circles_earth: east - west >= 360.0, south, north };
        space
    }

    fn projected(kind: MapProjection, [central_lon, lat]: [f64; 2], grids: [&Grid; 2]) -> Self {
        let (earth, circles) = (grids[0].earth, grids[0].wraps || poles_in(grids[0]).next().is_some());
        let side = if kind == MapProjection::SouthPolar { -1.0 } else { 1.0 };
        let origin_lat = lat.abs().clamp(20.0, 70.0).copysign(lat);
        let projection = match kind {
            MapProjection::Data | MapProjection::Globe => Projection::LonLat,
            MapProjection::Mercator => Projection::Mercator { central_lon, true_lat: 0.0 },
            MapProjection::Lambert => {
                Projection::Lambert { central_lon, origin_lat, parallels: [origin_lat; 2] }
            }
            _ => Projection::PolarStereographic { central_lon, true_lat: 60.0 * side },
        };
        let at = |[lon, lat]: [f64; 2]| {
            DVec2::from(projection.forward(earth, [central_lon + wrap_degrees(lon - central_lon), lat]))
        };
        let mirrored = |high: DVec2| Rect { low: -high, high };
        let turn = projection.x_period(earth);
        let half_turn = turn.unwrap_or(0.0) / 2.0;
        let limit = match projection {
            Projection::LonLat => mirrored(DVec2::new(half_turn, 90.0)).shifted(DVec2::X * central_lon),
            Projection::Mercator { .. } => mirrored(at([central_lon, MERCATOR_LAT]).with_x(half_turn)),
            Projection::Lambert { .. } => {
                // Beyond the pole the cone is cut open.
                let short_of_pole = at([central_lon, 87f64.copysign(lat)]).y;
                let y = [-LAMBERT_REACH.y, LAMBERT_REACH.y]
                    .map(|y| if y / short_of_pole > 1.0 { short_of_pole } else { y });
                Rect { low: -LAMBERT_REACH.with_y(-y[0]), high: LAMBERT_REACH.with_y(y[1]) }
            }
            _ => mirrored(DVec2::splat(
                at([0.0, if is_global(grids[0]) { POLAR_LAT * side } else { -30.0 * side }]).length(),
            )),
        };
        let mut reached = Rect::around(grids.into_iter().flat_map(places_of).map(at));
        if circles && turn.is_some() {
            (reached.low.x, reached.high.x) = (limit.low.x, limit.high.x);
        }
        let extent = Some(reached.intersect(&limit)).filter(Rect::has_area).unwrap_or(limit);
        Self::spanning(projection, earth, extent, circles && turn.is_some())
    }
}
