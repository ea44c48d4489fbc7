//! The triangles of slices and of the faces of cuts. On a projected grid, meridians and parallels are curves.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{
    layers::Staged,
    picture::{LayerStyle, OnSweep, ResolvedLayer},
    tessellation::Tessellator,
};
use crate::{
    scene::SliceAxis,
    world::{
        camera::Camera,
        map::{graticule_line, path_line},
        sheet::Post,
        space::Rect,
    },
};

/// The most times that a line of sight is taken to pass through one upright slice.
const MOST_CROSSINGS: usize = 8;

/// A point, its layer's place in the picture, and how far along the posts of a section it is.
pub type Corner = [f32; 5];

#[derive(Default)]
pub struct Triangles {
    pub solids: Vec<Corner>,
    /// Of translucent slices.
    pub veils: Vec<Corner>,
    /// How many of those a line of sight may pass through.
    pub veil_depth: usize,
}

impl Triangles {
    /// Without a `camera`, cuts get no faces. For a `pick`, all are solid.
    pub fn of(
        staged @ Staged { picture, space, shown }: Staged,
        camera: Option<&Camera>,
        pick: bool,
    ) -> Self {
        let (mut all, tessellator) = (Self::default(), camera.and_then(Tessellator::of));
        for (n, layer) in picture.layers.iter().enumerate().filter(|(_, layer)| layer.style.opacity() > 0.0) {
            let (cuts, bounds @ [low, high]) =
                (layer.cuts(space, shown, picture.height), layer.bounds(space, shown, picture.height));
            let is_veil = layer.style.opacity() < 1.0 && !pick;
            let corners = if is_veil { &mut all.veils } else { &mut all.solids };
            let mut add = |polygon: &Vec<DVec3>, along: &dyn Fn(DVec2) -> f64| {
                let mut add = |at: DVec3| {
                    corners.push([at.x, at.y, at.z, n as f64, along(at.xy())].map(|it| it as f32))
                };
                for triangle in (2..polygon.len()).map(|last| [0, last - 1, last].map(|at| polygon[at])) {
                    match &tessellator {
                        Some(tessellator) => tessellator.divide(triangle, &mut add),
                        None => triangle.into_iter().for_each(&mut add),
                    }
                }
            };
            let rect = Rect { low: low.xy(), high: high.xy() };
            let crossings = match layer.style {
                LayerStyle::Slice { axis: SliceAxis::Level, at, .. } => {
                    let level = rect.corners().map(|corner| corner.extend(picture.height.z(at)));
                    cuts.pieces(level.into(), bounds).iter().for_each(|piece| add(piece, &|_| 0.0));
                    // Near the globe's rim, a line of sight comes out of a level again.
                    1 + usize::from(tessellator.is_some())
                }
                LayerStyle::Slice { sweep: Some(OnSweep { ref cone, is_flat, .. }), .. } => {
                    let mesh = cone.mesh(space, picture.height, rect.centre().x).into_iter();
                    mesh.flat_map(|piece| cuts.pieces(piece, bounds)).for_each(|piece| add(&piece, &|_| 0.0));
                    if is_flat { 1 } else { 2 }
                }
                LayerStyle::Slice { .. } => {
                    let footing = footing(layer, staged, rect);
                    for (post, &[a, b]) in footing.iter().enumerate().filter(|(_, [a, b])| a != b) {
                        let wall = vec![a.extend(low.z), b.extend(low.z), b.extend(high.z), a.extend(high.z)];
                        let along = |at: DVec2| post as f64 + at.distance(a) / b.distance(a);
                        cuts.pieces(wall, bounds).iter().for_each(|piece| add(piece, &along));
                    }
                    camera.map_or(1, |camera| crossings(&footing, camera))
                }
                _ => {
                    let faces = camera.into_iter().flat_map(|camera| cuts.faces(bounds, camera));
                    faces.for_each(|face| add(&face, &|_| 0.0));
                    0
                }
            };
            all.veil_depth += if is_veil { crossings } else { 0 };
        }
        all
    }
}

/// The segments that an upright slice stands on.
fn footing(layer: &ResolvedLayer, Staged { space, shown, .. }: Staged, rect: Rect) -> Vec<[DVec2; 2]> {
    let LayerStyle::Slice { axis, at, path, sample_sets, .. } = &layer.style else { return Vec::new() };
    if let Some(samples) = sample_sets.first() {
        let in_view = |pair: &[Post]| {
            let middle = (pair[0].plane.x + pair[1].plane.x) / 2.0;
            let shift = space.period.map_or(0.0, |_| space.nearest_x(middle, shown.centre().x) - middle);
            [0, 1].map(|end| pair[end].plane + DVec2::X * shift)
        };
        return samples.key.sheet.posts().windows(2).map(in_view).collect();
    }
    match axis {
        SliceAxis::Path => path_line(space, rect, path),
        _ => graticule_line(space, rect, *axis == SliceAxis::Lon, *at),
    }
}

/// A line of sight passes at most once through each unbroken stretch of a wall that turns one side to the camera.
fn crossings(footing: &[[DVec2; 2]], camera: &Camera) -> usize {
    let side = |&[a, b]: &[DVec2; 2]| (b - a).perp_dot(camera.eye_from(a.extend(0.0)).xy() - a) > 0.0;
    let goes_on = |a: &[DVec2; 2], b: &[DVec2; 2]| side(a) == side(b) && a[1].distance(b[0]) < 1e-3;
    footing.chunk_by(goes_on).count().min(MOST_CROSSINGS)
}

/// Where the level slices and flat sweeps in view lie: their part of the plane, their z, and their opacity.
pub fn levels(Staged { picture, space, shown }: Staged) -> impl Iterator<Item = (Rect, f64, f32)> {
    picture.layers.iter().filter_map(move |layer| {
        let [low, high] = layer.bounds(space, shown, picture.height);
        let (z, opacity) = match layer.style {
            LayerStyle::Slice { sweep: Some(OnSweep { is_flat: true, .. }), opacity, .. } => (0.0, opacity),
            LayerStyle::Slice { axis: SliceAxis::Level, at, opacity, .. } => (picture.height.z(at), opacity),
            _ => return None,
        };
        // Above the map, lines would float where a slice of radar data is clear.
        let is_solid = (layer.regions.whole.field.index.blend.is_linear() || z == 0.0) && opacity > 0.0;
        (is_solid && (low.z - 1e-6..=high.z + 1e-6).contains(&z)).then_some((
            Rect { low: low.xy(), high: high.xy() },
            z,
            opacity,
        ))
    })
}
