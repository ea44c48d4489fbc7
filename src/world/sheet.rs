//! The surfaces that contours and barbs lie on, each as a mesh of places.

use glam::{DVec2, DVec3};
use skybrick_field::VerticalAxis;

use super::{
    lattice::Lattice,
    map::{graticule_places, limits},
    path::{self, Point},
    space::{Height, Rect, Space},
};

/// A region of a level moves in steps of this many points, so that a small pan needs no new one.
const REGION_STEP: f64 = 16.0;
const FAR_KM: f64 = 1e6;

#[derive(Clone, PartialEq)]
pub enum Sheet {
    /// At hPa or m, or on the map.
    Level { lattice: Lattice, level: Option<f64> },
    /// Upright along a line. Its rows are evenly spaced on `height`, which is not exaggerated.
    Wall { posts: Vec<Post>, rows: usize, height: Height },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Post {
    pub point: Point,
    pub plane: DVec2,
}

/// The points of a meridian or a parallel across the map.
pub fn graticule_points(space: &Space, is_meridian: bool, degrees: f64, pieces: usize) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for lon_lat in graticule_places(limits(space), is_meridian, degrees, pieces) {
        let after = |last: &Point| last.distance_km + path::distance_km(last.lon_lat, lon_lat);
        points.push(Point { lon_lat, distance_km: points.last().map_or(0.0, after), is_waypoint: false });
    }
    points
}

/// On a globe they run on past the seam.
pub fn posts(space: &Space, points: &[Point]) -> Vec<Post> {
    let mut near = 0.0;
    let post = |&point: &Point| {
        // A projection has no place for some points, such as the far pole.
        let plane = space.plane(point.lon_lat).map(|km| if km.abs() < FAR_KM { km } else { FAR_KM });
        near = space.wrapped(plane, near).x;
        Post { point, plane: plane.with_x(near) }
    };
    points.iter().map(post).collect()
}

/// Every `2^octave`th point of `finest` that `rect` needs.
pub fn lattice_over(finest: Lattice, rect: Rect, octave: i32) -> Lattice {
    let spacing = finest.spacing * f64::from(octave).exp2();
    let in_steps = |point: DVec2| (point - finest.origin) / spacing / REGION_STEP;
    let [mut first, mut last] =
        [in_steps(rect.low).floor(), in_steps(rect.high).ceil()].map(|at| at * REGION_STEP);
    let end = finest.rect().size() / spacing;
    for axis in usize::from(finest.wraps)..2 {
        (first[axis], last[axis]) = (first[axis].max(0.0), last[axis].min((end[axis] + 1e-6).floor()));
    }
    let size = (last - first).min((end - 1e-6).ceil()).to_array().map(|steps| (steps as usize).max(1) + 1);
    Lattice { origin: finest.origin + first * spacing, spacing, size, ..finest }
}

/// What `of` gives at a fractional index of `list`.
fn between<T>(list: &[T], index: f64, of: impl Fn(&T) -> DVec2) -> DVec2 {
    let below = (index as usize).min(list.len() - 2);
    of(&list[below]).lerp(of(&list[below + 1]), index - below as f64)
}

impl Sheet {
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Level { lattice, .. } => lattice.size,
            Self::Wall { posts, rows, .. } => [posts.len(), *rows],
        }
    }

    pub fn lon_lat(&self, space: &Space, index: [usize; 2]) -> [f64; 2] {
        match self {
            Self::Level { lattice, .. } => space.lon_lat(lattice.point(index)),
            Self::Wall { posts, .. } => posts[index[0]].point.lon_lat,
        }
    }

    /// The hPa or m of a row, unless it lies on the map.
    pub fn level(&self, row: f64) -> Option<f64> {
        match self {
            Self::Level { level, .. } => *level,
            Self::Wall { rows, height, .. } => Some(height.level(height.top_z() * row / (rows - 1) as f64)),
        }
    }

    /// The same in Pa or m, and 0 on the map.
    pub fn position_of(&self, row: usize, axis: VerticalAxis) -> f64 {
        self.level(row as f64).map_or(0.0, |level| level * axis.si_per_unit())
    }

    /// The reverse of [`Self::level`], on a wall.
    pub fn row(&self, level: f64) -> f64 {
        let Self::Wall { rows, height, .. } = self else { return f64::NAN };
        (rows - 1) as f64 * height.z(level) / height.top_z()
    }

    pub fn world(&self, position: DVec2, height: Height) -> DVec3 {
        match self {
            Self::Level { lattice, level } => {
                lattice.at(position).extend(level.map_or(0.0, |level| height.z(level)))
            }
            Self::Wall { posts, rows, .. } => between(posts, position.x, |post| post.plane)
                .extend(height.top_z() * position.y / (rows - 1) as f64),
        }
    }

    /// Of a point of the plane, on a level.
    pub fn position_at(&self, space: &Space, point: DVec2) -> DVec2 {
        let Self::Level { lattice, .. } = self else { return DVec2::NAN };
        (space.nearest(point, lattice.rect().centre().x) - lattice.origin) / lattice.spacing
    }

    /// A wall's posts; a level has none.
    pub fn posts(&self) -> &[Post] {
        if let Self::Wall { posts, .. } = self { posts } else { &[] }
    }

    /// Of a position on a wall: its shares of the wall's length and height.
    pub fn unrolled(&self, position: DVec2) -> DVec2 {
        let (posts, [count, rows]) = (self.posts(), self.size());
        let km = between(posts, position.x, |post| DVec2::splat(post.point.distance_km)).x;
        DVec2::new(km / posts[count - 1].point.distance_km, position.y / (rows - 1) as f64)
    }

    /// The reverse of [`Self::unrolled`].
    pub fn position(&self, shares: DVec2) -> DVec2 {
        let (posts, [count, rows]) = (self.posts(), self.size());
        let km = shares.x * posts[count - 1].point.distance_km;
        let next = posts.partition_point(|post| post.point.distance_km < km).clamp(1, count - 1);
        let [from, to] = [next - 1, next].map(|n| posts[n].point.distance_km);
        DVec2::new(next as f64 - (to - km) / (to - from).max(1e-12), shares.y * (rows - 1) as f64)
    }
}
