//! Shadows cast straight down, which tell where a feature lies. They are the layers raycast from above.

use super::{
    device::{Bind, Device, Texture},
    layers::{Coverage, Layers, Staged},
    pass::{CLEAR, Pass},
    picture::Picture,
    program::{LAYERS_FORMAT, Program},
    targets::Targets,
    view::ViewUniform,
};
use crate::world::space::Rect;

const TEXELS: f64 = 50_000.0;

pub struct Shadow {
    pub texture: Texture,
    pub picture: Picture,
}

impl Shadow {
    /// Over `rect`. Slices cast none.
    pub fn cast(device: &Device, layers: &mut Layers, staged: Staged, rect: Rect) -> Self {
        // A storm is small beside the reach of its radar.
        let texels = if staged.space.is_around_radar() { 6.0 * TEXELS } else { TEXELS };
        let size = rect.size() * (texels / rect.size().element_product()).sqrt();
        let size = size.to_array().map(|side| (side as usize).clamp(8, 2048));
        let (from_above, texture) =
            (Targets::new(device, &[LAYERS_FORMAT], size), device.target(wgpu::TextureFormat::R8Unorm, size));
        let view = ViewUniform::from_above(rect, staged.picture.height.top_z(), size);
        let bindings = [
            Bind::Input.texture(&from_above.colors[0]),
            Bind::Sampler.sampler(staged.space.period.is_some()),
        ];
        let picture = staged.picture.without_slices();
        let bodies = Staged { picture: &picture, shown: rect, ..staged };
        device.submit(|encoder| {
            layers.draw(encoder, bodies, (None, view), &from_above, None, Coverage::Every);
            let mut pass = Pass { colors: &[&texture.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
            device.prepare(Program::Shadow, &bindings).cover(&mut pass, 0);
        });
        Self { texture, picture }
    }
}
