//! The Delaunay triangulation of a mesh's centres on the sphere, without what lies outside the mesh.
//!
//! A stereographic projection keeps circles, so its plane has the same triangles as the sphere. No centre
//! lies within the circle through a triangle's corners. So one whose circle is far wider than those around
//! it spans a gap: a hole, or a bay of the mesh's edge.

use delaunator::{EMPTY, Point, Triangulation, triangulate};
use glam::DVec3;

/// A gap has a circle that is this many times as wide as the least at its corners.
const GAP: f32 = 2.5;
/// It reaches as far as the circles are this many times as wide. Among CAM-SE's nodes, they differ by 1.62.
const GAP_EDGE: f32 = 1.7;
/// Centres that are closer than this, in radians, are one.
const SAME: f64 = 1e-7;
/// One cell in so many may be finer than the mesh's spacing, as those around ICON's twelve corners are.
const OUTLIERS: usize = 1000;

pub struct Triangles {
    pub corners: Vec<[u32; 3]>,
    /// Of all centres.
    pub middle: DVec3,
    /// The square root of the area of the finest cells.
    pub spacing_deg: f64,
    /// The radius of the widest triangle.
    pub widest_deg: f64,
}

impl Triangles {
    /// `None` unless some centre is surrounded by others.
    pub fn new(centres: &[DVec3]) -> Option<Self> {
        let placed = || centres.iter().copied().filter(|centre| centre.is_finite());
        let middle = placed().sum::<DVec3>().try_normalize().or(placed().next())?;
        let Triangulation { triangles, halfedges, .. } = on_sphere(centres, middle)?;
        let triangles: Vec<[u32; 3]> =
            triangles.as_chunks::<3>().0.iter().map(|corners| corners.map(|cell| cell as u32)).collect();
        let at = |corners: [u32; 3]| corners.map(|cell| centres[cell as usize]);
        let radii: Vec<f32> = triangles.iter().map(|&corners| circumradius(at(corners))).collect();
        let mut least = vec![f32::INFINITY; centres.len()];
        for (corners, &radius) in triangles.iter().zip(&radii) {
            for &cell in corners {
                least[cell as usize] = least[cell as usize].min(radius);
            }
        }
        // The median of the corners, since a stray centre has only wide circles.
        let in_gap = gaps(&halfedges, |triangle| {
            let [a, b, c] = triangles[triangle].map(|cell| least[cell as usize]);
            radii[triangle] / a.min(b).max(a.max(b).min(c))
        });

        // NaN for the cells at the mesh's edge.
        let mut areas = vec![0.0; centres.len()];
        let (mut corners, mut widest) = (Vec::with_capacity(triangles.len()), 0f32);
        for (triangle, &own) in
            triangles.iter().enumerate().filter(|(triangle, _)| !radii[*triangle].is_nan())
        {
            let is_at_edge = in_gap[triangle] || halfedges[3 * triangle..][..3].contains(&EMPTY);
            for (cell, share) in own.into_iter().zip(voronoi_shares(at(own))) {
                areas[cell as usize] += if is_at_edge { f32::NAN } else { share as f32 };
            }
            if !in_gap[triangle] {
                corners.push(own);
                widest = widest.max(radii[triangle]);
            }
        }
        // A long and narrow cell, as beside the pole of a regular grid, counts as half its length.
        let inner = areas.into_iter().zip(least).filter(|(area, _)| *area > 0.0);
        let mut spacings: Vec<f32> = inner.map(|(area, radius)| area.sqrt().max(radius)).collect();
        let rank = spacings.len().checked_sub(1)? / OUTLIERS;
        let spacing = *spacings.select_nth_unstable_by(rank, f32::total_cmp).1;
        let [spacing_deg, widest_deg] =
            [spacing, widest.min(1.0).asin()].map(|arc| f64::from(arc).to_degrees());
        Some(Self { corners, middle, spacing_deg, widest_deg })
    }
}

/// With the triangles' corners as indices of `centres`.
fn on_sphere(centres: &[DVec3], middle: DVec3) -> Option<Triangulation> {
    let placed =
        || (0..).zip(centres.iter().copied()).filter(|(_, centre): &(u32, DVec3)| centre.is_finite());
    // A mesh that reaches round the globe is projected from one of its own centres.
    let farthest = placed().min_by(|a, b| a.1.dot(middle).total_cmp(&b.1.dot(middle)))?;
    let closing = Some(farthest).filter(|(_, centre)| centre.dot(middle) < -0.5);
    let pole = closing.map_or(-middle, |(_, centre)| centre);
    let (across, along) = pole.any_orthonormal_pair();

    let mut cells = Vec::with_capacity(centres.len() + 4);
    let mut points = Vec::with_capacity(centres.len() + 4);
    for (cell, centre) in placed().filter(|(_, centre)| centre.distance(pole) > SAME) {
        let scaled = (centre - pole) / centre.distance_squared(pole);
        cells.push(cell);
        points.push(Point { x: scaled.dot(across), y: scaled.dot(along) });
    }
    // That centre lies at infinity, so four far points stand in for it.
    if let Some((cell, _)) = closing {
        let far = 1e3 * points.iter().fold(1.0, |most, point| point.x.abs().max(point.y.abs()).max(most));
        cells.extend([cell; 4]);
        points.extend([[far, 0.0], [0.0, far], [-far, 0.0], [0.0, -far]].map(|[x, y]| Point { x, y }));
    }
    let mut triangulation = (points.len() > 3).then(|| triangulate(&points))?;
    triangulation.triangles.iter_mut().for_each(|corner| *corner = cells[*corner] as usize);
    Some(triangulation)
}

/// NaN if two corners are one.
fn circumradius([a, b, c]: [DVec3; 3]) -> f32 {
    let sides = [a.distance(b), b.distance(c), c.distance(a)];
    if sides.iter().any(|&side| side < SAME * 1e-3) || sides.iter().all(|&side| side < SAME) {
        return f32::NAN;
    }
    (sides.iter().product::<f64>() / (2.0 * (b - a).cross(c - a).length())) as f32
}

/// What a triangle adds to the area that is nearest to each corner, by the cotangent formula.
fn voronoi_shares([a, b, c]: [DVec3; 3]) -> [f64; 3] {
    let twice_area = (b - a).cross(c - a).length();
    let side = |from: DVec3, to: DVec3, opposite: DVec3| {
        from.distance_squared(to) * (from - opposite).dot(to - opposite) / twice_area / 8.0
    };
    let [ab, bc, ca] = [side(a, b, c), side(b, c, a), side(c, a, b)];
    [ab + ca, ab + bc, bc + ca]
}

/// Whether each triangle is in a gap, given the `width` of its circle against those around it.
fn gaps(halfedges: &[usize], width: impl Fn(usize) -> f32) -> Vec<bool> {
    let neighbours = halfedges.as_chunks::<3>().0;
    let starts = |&triangle: &usize| {
        width(triangle) > if neighbours[triangle].contains(&EMPTY) { GAP_EDGE } else { GAP }
    };
    let mut pending: Vec<usize> = (0..neighbours.len()).filter(starts).collect();
    let mut in_gap = vec![false; neighbours.len()];
    while let Some(triangle) = pending.pop() {
        if !std::mem::replace(&mut in_gap[triangle], true) {
            let others = neighbours[triangle].into_iter().filter(|&edge| edge != EMPTY).map(|edge| edge / 3);
            pending.extend(others.filter(|&other| width(other) > GAP_EDGE));
        }
    }
    in_gap
}
