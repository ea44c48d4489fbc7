//! The light volume: how much of the sun's and the sky's light reaches each place among the lit layers.
//!
//! It is fixed in the world, and so is kept until a layer changes. `light.wgsl` makes it from the top down.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{
    cache::GpuCache,
    device::{Device, Prepared, Texture},
    layers::Staged,
    pass::Pass,
    picture::{Picture, ResolvedLayer, placed},
    program::LIGHT_FORMAT,
    uniforms::occupied_box,
};
use crate::world::space::Rect;

const VOXELS: f64 = 600_000.0;
/// Without a volume, only the sky's light is used, which is far smoother.
const VOXELS_FOR_SURFACES: f64 = 100_000.0;
const SLICES: [f64; 2] = [12.0, 48.0];
/// The share of each side in which the shade fades away, so that all beyond is in full light.
pub const MARGIN: f64 = 0.04;

/// Where the light volume lies.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// Texture coordinates are `world * scale + offset`.
    pub scale: DVec3,
    pub offset: DVec3,
    /// Whether it goes around the globe between its margins.
    pub wraps: bool,
}

pub struct Light {
    pub texture: Texture,
    /// The lit layers that it is of.
    picture: Picture,
    corners: [DVec3; 2],
    wraps: bool,
    is_spread: bool,
}

impl Light {
    /// The `kept` one if it still holds. `None` if no layer is lit.
    pub fn of(kept: Option<Self>, staged: Staged, cache: &GpuCache) -> Option<Self> {
        let Staged { picture: Picture { height, .. }, space, shown } = staged;
        let lit = staged.picture.raycast().filter(|layer| layer.style.is_lit());
        let picture = Picture { height: *height, layers: lit.cloned().collect() };
        if kept.as_ref().is_some_and(|kept| kept.picture == picture) {
            return kept;
        }
        // In a close-up, the voxels go to what is near.
        let near = |layer: &ResolvedLayer| {
            let ([low, high], _) = occupied_box(layer, staged, cache);
            let rect = Rect { low: low.xy(), high: high.xy() };
            let rect =
                layer.regions.detail.iter().fold(rect, |rect, it| rect.intersect(&placed(it, space, shown)));
            Some([rect.low.extend(low.z), rect.high.extend(high.z)])
                .filter(|[low, high]| low.cmplt(*high).all())
        };
        let union = picture.layers.iter().filter_map(near).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = union.or(picture.layers.first().map(|_| [DVec3::ZERO, DVec3::ONE]))?;
        let wraps = space.period.is_some_and(|period| high.x - low.x > 0.999 * period);
        let margin = (high - low) * MARGIN / (1.0 - 2.0 * MARGIN);
        let (corners, size) = ([low - margin, high + margin], high - low);
        let voxels = if picture.volumes().next().is_some() { VOXELS } else { VOXELS_FOR_SURFACES };
        let slices = (size.z * (voxels / size.element_product()).cbrt()).clamp(SLICES[0], SLICES[1]);
        let across = size.xy() * (voxels / slices / (size.x * size.y)).sqrt();
        let shape = across.clamp(DVec2::splat(16.0), DVec2::splat(1024.0)).extend(slices);
        let texture = cache.device.volume(LIGHT_FORMAT, shape.to_array().map(|count| count as usize));
        Some(Self { texture, picture, corners, wraps, is_spread: false })
    }

    pub fn placement(&self, Staged { space, shown, .. }: Staged) -> Placement {
        let ([low, high], wraps) = (self.corners, self.wraps);
        let (scale, middle) = (1.0 / (high - low), low.midpoint(high).x);
        let shift = DVec3::X * (space.nearest_x(middle, shown.centre().x) - middle);
        Placement { scale, offset: -(low + shift) * scale, wraps }
    }

    /// Fills it unless that is done. A pass cannot read the texture that it draws into, so each slice is copied there.
    pub fn spread(&mut self, device: &Device, program: impl FnOnce(&Texture) -> Prepared) {
        if std::mem::replace(&mut self.is_spread, true) {
            return;
        }
        let [width, height, slices] = self.texture.shape();
        let (prepared, slice) = (program(&self.texture), device.target(LIGHT_FORMAT, [width, height]));
        device.submit(|encoder| {
            for z in (0..slices as u32).rev() {
                prepared.cover(&mut Pass { colors: &[&slice.view], ..Pass::default() }.begin(encoder), z);
                let origin = wgpu::Origin3d { z, ..wgpu::Origin3d::ZERO };
                let into = wgpu::TexelCopyTextureInfo { origin, ..self.texture.texture.as_image_copy() };
                encoder.copy_texture_to_texture(slice.texture.as_image_copy(), into, slice.texture.size());
            }
        });
    }
}
