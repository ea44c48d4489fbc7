//! The part of the screen in which a ray can meet anything. No ray is cast in the rest.

use glam::{DMat4, DVec2, DVec3, Vec3Swizzles, Vec4Swizzles};

use super::{
    cache::GpuCache,
    layers::Staged,
    motion::{Core, WIDEST_SPACING},
    occupancy::Occupancy,
    uniforms::{lattice_corners, voxel_size},
    view::ViewUniform,
};
use crate::world::{camera::Camera, space::Rect};

/// How far `compose.wgsl` spreads an outline.
const SMOOTHING_PIXELS: f64 = 1.5;
const BEAM_WIDTH: f64 = 1f64.to_radians();

/// Those of each region's boxes that `choose` takes, in the world: each as its low and high corner, with the
/// size of a native cell.
fn placed_boxes(
    staged: Staged,
    cache: &GpuCache,
    choose: fn(&Occupancy) -> &[[DVec3; 2]],
) -> Vec<([DVec3; 2], DVec3)> {
    let mut boxes = Vec::new();
    for layer in &staged.picture.layers {
        let [least, most] = layer.bounds(staged.space, staged.shown, staged.picture.height);
        for region in layer.regions.iter() {
            let Some(occupancy) = cache.occupancy(layer, region) else { continue };
            let ([first, last], voxel) = (lattice_corners(region, staged), voxel_size(region, staged));
            let (period, cell) = (last.x - first.x, voxel * DVec3::from(region.native()));
            for &[low, high] in choose(&occupancy) {
                let (low, high) = (first + voxel * low, first + voxel * high);
                // Nothing is narrower than the beam that has seen it.
                let beam = region
                    .polar
                    .as_ref()
                    .map_or(0.0, |_| BEAM_WIDTH * (low - first.midpoint(last)).xy().length());
                let (from, to) =
                    ((staged.shown.low.x - high.x) / period, (staged.shown.high.x - low.x) / period);
                let turns =
                    if region.plan.lattice.wraps { from.ceil() as i32..=to.floor() as i32 } else { 0..=0 };
                for turn in turns {
                    let shift = DVec3::X * period * f64::from(turn);
                    let (low, high) = ((low + shift).max(least), (high + shift).min(most));
                    if low.cmplt(high).all() {
                        boxes.push(([low, high], cell.max(DVec3::splat(beam))));
                    }
                }
            }
        }
    }
    boxes
}

/// Boxes in the world that hold all occupied cells.
pub fn occupied_boxes(staged: Staged, cache: &GpuCache) -> Vec<[DVec3; 2]> {
    placed_boxes(staged, cache, |occupancy| &occupancy.blocks).into_iter().map(|it| it.0).collect()
}

/// The features in view that may be only one native cell wide.
pub fn cores(staged: Staged, cache: &GpuCache, camera: &Camera, view: &ViewUniform) -> Vec<Core> {
    let (clip_from_bent, scale) = (view.clip_from_bent(), view.width() / camera.size.x);
    let core = |(corners, cell): ([DVec3; 2], DVec3)| {
        let [low, high] = camera.bent_box(corners)?;
        let (seen, middle) = (on_screen(&clip_from_bent, low, high)?, low.midpoint(high));
        let up = camera.globe.map_or(DVec3::Z, |globe| (middle - globe.centre()).normalize());
        let (side, steepness) = (cell.x.min(cell.y), camera.way_to_eye(middle).normalize().dot(up).abs());
        let width = side.min(side * steepness + cell.z * (1.0 - steepness.powi(2)).max(0.0).sqrt());
        Some((seen, width * scale / camera.pixel_km_at(middle).abs()))
    };
    placed_boxes(staged, cache, |occupancy| &occupancy.cores).into_iter().filter_map(core).collect()
}

/// Rectangles that do not overlap, from the top down: left, top, right and bottom, in pixels.
pub type Footprint = Vec<[u32; 4]>;

/// Whole tiles that cover `boxes` on a target of `size` pixels, as far as it reaches.
pub fn covering(
    boxes: impl IntoIterator<Item = [DVec3; 2]>,
    clip_from_bent: DMat4,
    size: [usize; 2],
) -> Footprint {
    // Squares of this side make each row of the screen one 64-bit mask.
    let side = size[0].div_ceil(64).next_multiple_of(WIDEST_SPACING);
    let squares = DVec2::from(size.map(|pixels| pixels as f64)) / side as f64;
    let mut rows = vec![0u64; size[1].div_ceil(side)];
    let margin = SMOOTHING_PIXELS / side as f64;
    for seen in boxes.into_iter().filter_map(|[low, high]| on_screen(&clip_from_bent, low, high)) {
        let [low, high] = [seen.low * squares - margin, seen.high * squares + margin]
            .map(|corner| corner.clamp(DVec2::ZERO, squares - 1e-9).as_uvec2());
        let mask = (u64::MAX << low.x) & (u64::MAX >> (63 - high.x));
        for row in &mut rows[low.y as usize..=high.y as usize] {
            *row |= mask;
        }
    }

    let (mut footprint, mut y) = (Vec::new(), 0);
    let [width, height] = size.map(|pixels| pixels as u32);
    for band in rows.chunk_by(|a, b| a == b) {
        let (mut row, top) = (band[0], y);
        y += band.len() as u32;
        while row != 0 {
            let left = row.trailing_zeros();
            let right = left + (row >> left).trailing_ones();
            let [x0, y0, x1, y1] = [left, top, right, y].map(|squares| squares * side as u32);
            footprint.push([x0, y0, x1.min(width), y1.min(height)]);
            row &= u64::MAX.checked_shl(right).unwrap_or(0);
        }
    }
    footprint
}

/// What a box covers, with the screen from 0 to 1.
fn on_screen(clip_from_bent: &DMat4, low: DVec3, high: DVec3) -> Option<Rect> {
    let (centre, half) = ((*clip_from_bent * low.midpoint(high).extend(1.0)).xyw(), (high - low) / 2.0);
    let DMat4 { x_axis, y_axis, z_axis, .. } = *clip_from_bent;
    let (x, y, z) = (x_axis.xyw() * half.x, y_axis.xyw() * half.y, z_axis.xyw() * half.z);
    let is_off = |side: f64| {
        let beyond = |point: DVec3| point.truncate() * side - point.z;
        beyond(centre).cmpgt(beyond(x).abs() + beyond(y).abs() + beyond(z).abs()).any()
    };
    let depth = x.z.abs() + y.z.abs() + z.z.abs();
    if centre.z <= -depth || is_off(1.0) || is_off(-1.0) {
        return None;
    }
    // A box that reaches behind the eye has no outline.
    if centre.z <= depth {
        return Some(Rect { low: DVec2::ZERO, high: DVec2::ONE });
    }
    let mut seen = Rect { low: DVec2::MAX, high: DVec2::MIN };
    for offset in [x + y + z, x + y - z, x - y + z, x - y - z] {
        for corner in [centre + offset, centre - offset] {
            let place = corner.truncate() * DVec2::new(0.5, -0.5) / corner.z + 0.5;
            seen = Rect { low: seen.low.min(place), high: seen.high.max(place) };
        }
    }
    Some(seen)
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use glam::{DMat4, DVec3, DVec4, Vec2, Vec4Swizzles};

    use super::covering;

    #[test]
    fn every_point_of_a_box_that_is_in_view_is_covered() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut point = || DVec3::from([(); 3].map(|()| random.f64()));
        let lens = DMat4::from_cols(DVec4::X * 2.3, DVec4::Y * 3.7, DVec4::W, DVec4::Z);
        let (mut seen, mut area) = (0, 0.0);
        for _ in 0..2000 {
            let turn = DMat4::from_axis_angle((point() - 0.5).normalize(), point().x);
            let low = (point() - DVec3::new(0.5, 0.5, 0.1)) * 8.0;
            let size = point() * 2.0;
            let footprint = covering([[low, low + size]], lens * turn, [1001, 603]);
            let in_clip = |x: u32, y: u32| Vec2::new(x as f32 / 500.5 - 1.0, 1.0 - y as f32 / 301.5);
            let rectangles: Vec<_> =
                footprint.iter().map(|&[x0, y0, x1, y1]| [in_clip(x0, y0), in_clip(x1, y1)]).collect();
            area += rectangles.iter().map(|[a, b]| (a - b).abs().element_product() / 4.0).sum::<f32>();
            for _ in 0..20 {
                let clip = lens
                    * turn
                    * (low + size * (point() * 3.0 - 1.0).clamp(DVec3::ZERO, DVec3::ONE)).extend(1.0);
                let at = (clip.xy() / clip.w).as_vec2();
                if clip.w > 0.0 && at.abs().max_element() < 1.0 {
                    seen += 1;
                    assert!(
                        rectangles.iter().any(|&[a, b]| at == at.clamp(a.min(b), a.max(b))),
                        "{low} {size}"
                    );
                }
            }
        }
        assert!(seen > 2000 && area < 400.0, "{seen} points, {area} screens");
    }
}
