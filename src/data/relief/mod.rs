//! The ground under a picture's layers, as a surface in the world.
//!
//! It is one mesh of lines along x and y, which lie closer together across a finer region. Two
//! meshes would leave cracks between them. Each cell is split from its low corner to its high one.

mod source;

use glam::{DVec2, DVec3, Vec3Swizzles};

pub use self::source::Source;
use crate::world::{
    map::{Stroke, clip},
    space::Rect,
};

/// A position, and the normal there.
pub type Vertex = [[f32; 3]; 2];
type Segment = [[f32; 3]; 2];

/// A z this small is a rounding error.
const ON_MAP: f32 = 1e-4;

pub struct Relief {
    /// Where the mesh's lines cross x, and y.
    lines: [Vec<f64>; 2],
    /// The z of each crossing, column by column. What is below 0 lies under the map.
    heights: Vec<f64>,
    normals: Vec<[f32; 3]>,
    /// The distance after which the plane repeats along x.
    period: Option<f64>,
    /// Whether the mesh circles the globe.
    wraps: bool,
    /// The z of the scene's top.
    pub top: f64,
}

/// One is made once, and then shared.
impl PartialEq for Relief {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Relief {
    pub fn rect(&self) -> Rect {
        let [x, y] = &self.lines;
        Rect { low: DVec2::new(x[0], y[0]), high: DVec2::new(x[x.len() - 1], y[y.len() - 1]) }
    }

    /// The z of what one sees from above at a point: the ground, or else the map.
    pub fn z(&self, point: DVec2) -> f64 {
        let point = point - self.shift_to(point);
        if self.rect().contains(point) { self.height(point).max(0.0) } else { 0.0 }
    }

    /// The parts of a stroke on the map that the ground covers, laid on the ground.
    pub fn drape(&self, stroke: &Stroke) -> Stroke {
        let mut segments = Vec::new();
        for ends in &stroke.segments {
            let [a, b] = on_plane(ends);
            // A segment across the seam meets the mesh twice.
            let shifts = [a, b].map(|end| self.shift_to(end));
            for &shift in &shifts[..1 + usize::from(shifts[0] != shifts[1])] {
                let profile = self.profile([a - shift, b - shift]);
                let pairs = profile.windows(2).filter_map(|pair| above_map(pair[0], pair[1]));
                segments
                    .extend(pairs.map(|ends| ends.map(|end| (end + shift.extend(0.0)).as_vec3().to_array())));
            }
        }
        Stroke { segments, ..*stroke }
    }

    /// Segments that lie on the map, laid on the ground where that covers it. Others stay as they are.
    pub fn lay(&self, segments: &[Segment]) -> Vec<Segment> {
        let mut laid = Vec::new();
        for ends in segments {
            if ends.iter().any(|end| end[2].abs() > ON_MAP) {
                laid.push(*ends);
                continue;
            }
            let [a, b] = on_plane(ends);
            let shift = self.shift_to(a);
            let mut last = a.extend(self.z(a));
            let bends = self.profile([a - shift, b - shift]).into_iter();
            for next in
                bends.map(|bend| (bend.xy() + shift).extend(bend.z.max(0.0))).chain([b.extend(self.z(b))])
            {
                if next.distance(last) > 1e-5 {
                    laid.push([last, next].map(|end| end.as_vec3().into()));
                    last = next;
                }
            }
        }
        laid
    }

    /// The whole surface as one triangle strip, column by column.
    pub fn strip(&self) -> Vec<Vertex> {
        let [nx, ny] = self.shape();
        let mut strip = Vec::with_capacity((nx - 1) * self.column_length());
        for i in 0..nx - 1 {
            let column = (0..ny).flat_map(|j| [[i + 1, j], [i, j]]);
            // Repeated ends join the columns by triangles without area.
            let points = [[i + 1, 0]].into_iter().chain(column).chain([[i, ny - 1]]);
            strip
                .extend(points.map(|at| [self.point(at).as_vec3().into(), self.normals[at[0] * ny + at[1]]]));
        }
        strip
    }

    /// The copies of the mesh that reach into `shown`: how far each is moved along x, and the part
    /// of [`Self::strip`] that it needs.
    pub fn copies_in(&self, shown: Rect) -> impl Iterator<Item = (f64, std::ops::Range<u32>)> {
        self.parts_in(shown).map(|(shift, part)| {
            let [first, last] = [part.low, part.high].map(|corner| self.cell(corner)[0]);
            (shift, (first * self.column_length()) as u32..((last + 1) * self.column_length()) as u32)
        })
    }

    /// A triangle strip of walls from the map up to the ground, wherever that ends within `shown`.
    pub fn skirts(&self, shown: Rect) -> Vec<Vertex> {
        let mut strip = Vec::new();
        for (shift, part) in self.parts_in(shown) {
            for [a, b] in part.edges() {
                let is_seam = self.wraps
                    && a.x == b.x
                    && (shown.low.x + 1e-6..shown.high.x - 1e-6).contains(&(a.x + shift));
                let normal = (a - b).perp().normalize().extend(0.0).as_vec3().into();
                let start = strip.len();
                for top in self.profile([a, b]).into_iter().filter(|_| !is_seam) {
                    let top = top + DVec3::X * shift;
                    strip.extend([top, top.with_z(top.z.min(0.0))].map(|end| [end.as_vec3().into(), normal]));
                }
                if strip.len() > start {
                    strip.insert(start, strip[start]);
                    strip.push(strip[strip.len() - 1]);
                }
            }
        }
        strip
    }

    fn parts_in(&self, shown: Rect) -> impl Iterator<Item = (f64, Rect)> {
        let (nearest, period) = (self.shift_to(shown.centre()), DVec2::X * self.period.unwrap_or(0.0));
        let shifts = [nearest, nearest - period, nearest + period];
        shifts.into_iter().take(if self.period.is_some() { 3 } else { 1 }).filter_map(move |shift| {
            let part = self.rect().intersect(&shown.shifted(-shift));
            (part.size().min_element() > 1e-6).then_some((shift.x, part))
        })
    }

    /// From the mesh to its copy that is nearest to a point.
    fn shift_to(&self, point: DVec2) -> DVec2 {
        DVec2::X
            * self.period.map_or(0.0, |period| period * ((point.x - self.rect().centre().x) / period).round())
    }

    fn shape(&self) -> [usize; 2] {
        [self.lines[0].len(), self.lines[1].len()]
    }

    fn column_length(&self) -> usize {
        2 * self.lines[1].len() + 2
    }

    fn crossing(&self, [i, j]: [usize; 2]) -> DVec2 {
        DVec2::new(self.lines[0][i], self.lines[1][j])
    }

    fn point(&self, [i, j]: [usize; 2]) -> DVec3 {
        self.crossing([i, j]).extend(self.heights[i * self.lines[1].len() + j])
    }

    /// The low corner of the cell that is nearest to a point.
    fn cell(&self, point: DVec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            let lines = &self.lines[axis];
            lines.partition_point(|&line| line <= point[axis]).clamp(1, lines.len() - 1) - 1
        })
    }

    /// Where a point lies in a cell, from 0 to 1.
    fn share(&self, [i, j]: [usize; 2], point: DVec2) -> DVec2 {
        let low = self.crossing([i, j]);
        (point - low) / (self.crossing([i + 1, j + 1]) - low)
    }

    /// The corners of the triangle under a point, as places in `heights` with their weights.
    fn triangle(&self, point: DVec2) -> [(usize, f64); 3] {
        let (cell, ny) = (self.cell(point), self.lines[1].len());
        let (first, share) = (cell[0] * ny + cell[1], self.share(cell, point));
        let (aside, least, most) =
            (if share.x > share.y { ny } else { 1 }, share.min_element(), share.max_element());
        [(first, 1.0 - most), (first + aside, most - least), (first + ny + 1, least)]
    }

    fn height(&self, point: DVec2) -> f64 {
        self.triangle(point).iter().map(|&(corner, weight)| weight * self.heights[corner]).sum()
    }

    /// The surface along the part of a segment that is over it, with a point at every bend.
    fn profile(&self, segment: [DVec2; 2]) -> Vec<DVec3> {
        const PAST: f64 = 1e-7;
        let Some([a, b]) = clip(segment, self.rect().grown(DVec2::splat(1e-6))) else { return Vec::new() };
        let (mut points, mut t) = (Vec::new(), 0.0);
        loop {
            let point = a.lerp(b, t);
            points.push(point.extend(self.height(point)));
            if t == 1.0 {
                return points;
            }
            let cell = self.cell(a.lerp(b, t + 2.0 * PAST));
            let start = self.share(cell, a);
            let way = self.share(cell, b) - start;
            let (to_low, to_high) = (-start / way, (1.0 - start) / way);
            let to_diagonal = (start.y - start.x) / (way.x - way.y);
            let edges = [to_low.x, to_low.y, to_high.x, to_high.y, to_diagonal];
            t = edges.into_iter().filter(|&edge| edge > t + PAST && edge < 1.0 - PAST).fold(1.0, f64::min);
        }
    }
}

fn on_plane(ends: &Segment) -> [DVec2; 2] {
    ends.map(|[x, y, _]| DVec2::new(x.into(), y.into()))
}

fn above_map(a: DVec3, b: DVec3) -> Option<[DVec3; 2]> {
    let cut = |end: DVec3| if end.z < 0.0 { a.lerp(b, a.z / (a.z - b.z)).xy().extend(0.0) } else { end };
    (a.z.max(b.z) >= 0.0).then(|| [cut(a), cut(b)])
}
