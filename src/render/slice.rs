//! The triangles of slices. On a projected grid, meridians and parallels are curves.

use glam::{DVec3, Vec3Swizzles};

use super::layers::Staged;
use crate::{map::graticule_line, picture::Look, scene::SliceAxis, space::Rect};

/// Corners, each with its layer's place in the picture as a fourth number.
pub fn triangles(Staged { picture, space, shown }: Staged) -> Vec<[f32; 4]> {
    let mut corners = Vec::new();
    for (n, layer) in picture.layers.iter().enumerate() {
        let Look::Slice { axis, at, .. } = layer.look else { continue };
        let [low, high] = layer.bounds(space, shown, picture.height);
        let rect = Rect { low: low.xy(), high: high.xy() };
        let mut add = |[a, b, c, d]: [DVec3; 4]| {
            corners.extend([a, b, c, a, c, d].map(|corner| corner.as_vec3().extend(n as f32).to_array()))
        };
        if axis == SliceAxis::Level {
            add(rect.corners().map(|corner| corner.extend(picture.height.z(at))));
            continue;
        }
        for [a, b] in graticule_line(space, rect, axis == SliceAxis::Lon, at) {
            add([a.extend(low.z), b.extend(low.z), b.extend(high.z), a.extend(high.z)]);
        }
    }
    corners.retain(|corner| corner.iter().all(|number| number.is_finite()));
    corners
}

/// Where the level slices that are in view lie: their part of the plane, and their z.
pub fn levels(Staged { picture, space, shown }: Staged) -> impl Iterator<Item = (Rect, f64)> {
    picture.layers.iter().filter_map(move |layer| {
        let Look::Slice { axis: SliceAxis::Level, at, .. } = layer.look else { return None };
        let ([low, high], z) = (layer.bounds(space, shown, picture.height), picture.height.z(at));
        (low.z..=high.z).contains(&z).then_some((Rect { low: low.xy(), high: high.xy() }, z))
    })
}
