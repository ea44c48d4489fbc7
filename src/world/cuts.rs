//! A layer's `clip` in the world: a box, less what lies beyond a plane and within a quadrant.

use glam::{DVec2, DVec3, DVec4};

use super::{
    camera::Camera,
    space::{Height, Rect, Space},
};
use crate::scene::{Clip, Cut};

/// A plane is positive on the side that is cut away.
pub const CUTS_NOTHING: DVec4 = DVec4::NEG_W;
/// A point this near to a plane, in km, lies on it.
const ON_PLANE: f64 = 1e-6;

pub type Polygon = Vec<DVec3>;

pub struct Cuts {
    /// The low and high corner of the box. A side that the clip does not name is infinitely far.
    pub corners: [DVec3; 2],
    pub plane: DVec4,
    pub quadrant: [DVec4; 2],
    /// A vertical range alone only limits a layer, and gets no lid.
    is_box: bool,
}

fn through(point: DVec3, normal: DVec3) -> DVec4 {
    normal.extend(-normal.dot(point))
}

/// What is left of a convex polygon.
fn cut(polygon: &[DVec3], plane: DVec4) -> Polygon {
    let beyond = |point: DVec3| plane.dot(point.extend(1.0)) - ON_PLANE;
    let mut left = Vec::new();
    for (n, &a) in polygon.iter().enumerate() {
        let b = polygon[(n + 1) % polygon.len()];
        left.extend((beyond(a) <= 0.0).then_some(a));
        left.extend((beyond(a) * beyond(b) < 0.0).then(|| a.lerp(b, beyond(a) / (beyond(a) - beyond(b)))));
    }
    left
}

/// The sides of a box, without its bottom.
fn sides([low, high]: [DVec3; 2]) -> [DVec4; 5] {
    let [x, y, z] = DVec3::AXES;
    [through(low, -x), through(low, -y), through(high, x), through(high, y), through(high, z)]
}

impl Cuts {
    /// `shown` is the part of the plane that is drawn.
    pub fn new(clip: &Clip, space: &Space, shown: Rect, height: Height) -> Self {
        let mut corners = [DVec3::splat(-1e9), DVec3::splat(1e9)];
        // Most layers have no clip, and projecting is slow.
        if *clip == Clip::default() {
            return Self { corners, plane: CUTS_NOTHING, quadrant: [CUTS_NOTHING; 2], is_box: false };
        }
        let on_plane = |lon_lat, near: f64| space.nearest(space.plane(lon_lat), near);
        let lon = clip.lon.map(|[west, east]| [west, if east < west { east + 360.0 } else { east }]);
        let lon = lon.filter(|[west, east]| east - west < 359.9);
        let middle = space.lon_lat(shown.centre());
        let [[west, east], [south, north]] =
            [lon.unwrap_or([middle[0]; 2]), clip.lat.unwrap_or([middle[1]; 2])];
        let [mid_lon, mid_lat] = [(west + east) / 2.0, (south + north) / 2.0];
        let centre = on_plane([mid_lon, mid_lat], shown.centre().x);
        let ends = [[west, mid_lat], [east, mid_lat], [mid_lon, south], [mid_lon, north]];
        let rect = Rect::around(ends.map(|end| on_plane(end, centre.x)));
        for axis in (0..2).filter(|&axis| [lon, clip.lat][axis].is_some()) {
            [corners[0][axis], corners[1][axis]] = [rect.low[axis], rect.high[axis]];
        }
        if let Some([a, b]) = clip.level.map(|levels| levels.map(|level| height.z(level))) {
            [corners[0].z, corners[1].z] = [a.min(b), a.max(b)];
        }

        let plane = |cut: Cut, turn: f64, tilt: f64| {
            let bearing = (cut.facing + turn + space.north_at([cut.lon, cut.lat])).to_radians();
            let (up, level) = tilt.to_radians().sin_cos();
            let point = on_plane([cut.lon, cut.lat], shown.centre().x).extend(height.top_z() / 2.0);
            through(point, (DVec2::from(bearing.sin_cos()) * level).extend(up))
        };
        Self {
            corners,
            plane: clip.plane.map_or(CUTS_NOTHING, |cut| plane(cut, 0.0, cut.tilt.unwrap_or(0.0))),
            quadrant: [-45.0, 45.0]
                .map(|turn| clip.quadrant.map_or(CUTS_NOTHING, |cut| plane(cut, turn, 0.0))),
            is_box: clip.lon.or(clip.lat).is_some(),
        }
    }

    /// Whether the plane or the quadrant takes a point away.
    pub fn removes(&self, point: DVec3) -> bool {
        let is_beyond = |plane: &DVec4| plane.dot(point.extend(1.0)) > 0.0;
        is_beyond(&self.plane) || self.quadrant.iter().all(is_beyond)
    }

    /// The convex pieces that are left of a convex polygon, within the box `bounds`.
    pub fn pieces(&self, polygon: Polygon, bounds: [DVec3; 2]) -> [Polygon; 2] {
        let planes = sides(bounds).into_iter().chain([through(bounds[0], DVec3::NEG_Z), self.plane]);
        let inside = planes.fold(polygon, |polygon, plane| cut(&polygon, plane));
        let [first, second] = self.quadrant;
        let beyond_first = cut(&inside, -first + DVec4::W * 2.0 * ON_PLANE);
        [cut(&inside, first), cut(&beyond_first, second)]
    }

    /// The faces that the cuts leave within `bounds`, as far as they are turned to the camera.
    pub fn faces(&self, bounds: [DVec3; 2], camera: &Camera) -> impl Iterator<Item = Polygon> {
        let [first, second] = self.quadrant;
        let whole = sides(self.corners).into_iter().filter(|_| self.is_box).chain([self.plane]);
        let halves = [(first, -second), (second, -first)];
        let planes = whole.map(|plane| (plane, CUTS_NOTHING)).chain(halves);
        let near = camera.target.clamp(bounds[0], bounds[1]);
        let is_facing = move |&(plane, _): &(DVec4, _)| {
            let foot = near - plane.truncate() * plane.dot(near.extend(1.0));
            plane.dot(camera.eye_from(foot.clamp(bounds[0], bounds[1])).extend(1.0)) > ON_PLANE
        };
        planes.filter(is_facing).flat_map(move |(plane, limit)| {
            let (normal, middle, reach) =
                (plane.truncate(), bounds[0].midpoint(bounds[1]), bounds[0].distance(bounds[1]));
            let (foot, (u, v)) =
                (middle - normal * plane.dot(middle.extend(1.0)), normal.any_orthonormal_pair());
            self.pieces(cut(&[u, v, -u, -v].map(|way| foot + way * reach), limit), bounds)
        })
    }
}
