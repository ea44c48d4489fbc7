//! Each layer's palette, and the running sums of each volume's transfer function, on the GPU.

use super::device::{Device, Texture};
use crate::{
    picture::{Look, Picture},
    scene::MAX_LAYERS,
    transfer::{COLOR_COUNT, Transfer},
};

/// A transfer function, its bands, and whether it needs sums.
type Source = (Transfer, Option<[f64; 2]>, bool);

/// Each texture has a row for each layer.
pub struct Colors {
    pub palettes: Texture,
    pub sums: Texture,
    uploaded: [Option<Source>; MAX_LAYERS],
}

impl Colors {
    pub fn new(device: &Device) -> Self {
        let [palettes, sums] = [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba32Float]
            .map(|format| device.data(format, wgpu::TextureViewDimension::D2, [COLOR_COUNT, MAX_LAYERS, 1]));
        Self { palettes, sums, uploaded: Default::default() }
    }

    pub fn upload(&mut self, device: &Device, picture: &Picture) {
        for (n, (layer, uploaded)) in picture.layers.iter().zip(&mut self.uploaded).enumerate() {
            let Some(transfer) = layer.look.transfer() else { continue };
            let bands = if let Look::Slice { bands, .. } = layer.look { bands } else { None };
            let is_volume = matches!(layer.look, Look::Volume { .. });
            if uploaded.as_ref().is_some_and(|old| (&old.0, old.1, old.2) == (transfer, bands, is_volume)) {
                continue;
            }
            *uploaded = Some((transfer.clone(), bands, is_volume));
            let write = |texture, row: &[u8]| device.write(texture, [0, n, 0], [COLOR_COUNT, 1, 1], row);
            write(&self.palettes, transfer.banded_colors(bands).as_flattened());
            if is_volume {
                write(&self.sums, bytemuck::cast_slice(&transfer.sums()));
            }
        }
    }
}
