//! Each layer's palette, and each volume's transfer function, on the GPU.

use super::{
    device::{Device, Texture},
    picture::{LayerStyle, Picture},
};
use crate::scene::{
    MAX_LAYERS,
    transfer::{COLOR_COUNT, Transfer, running_sums},
};

/// A transfer function, its bands, and whether it is a volume's.
type Source = (Transfer, Option<[f64; 2]>, bool);

pub struct Colors {
    /// A row for each layer.
    pub palettes: Texture,
    /// A row of running sums for each layer, then one of media for each.
    pub transfers: Texture,
    uploaded: [Option<Source>; MAX_LAYERS],
}

impl Colors {
    pub fn new(device: &Device) -> Self {
        Self {
            palettes: device.table(wgpu::TextureFormat::Rgba8Unorm, [COLOR_COUNT, MAX_LAYERS], &[]),
            transfers: device.table(wgpu::TextureFormat::Rgba32Float, [COLOR_COUNT, 2 * MAX_LAYERS], &[]),
            uploaded: Default::default(),
        }
    }

    pub fn upload(&mut self, device: &Device, picture: &Picture) {
        for (n, (layer, uploaded)) in picture.layers.iter().zip(&mut self.uploaded).enumerate() {
            let Some(transfer) = layer.style.transfer() else { continue };
            let bands = if let LayerStyle::Slice { bands, .. } = layer.style { bands } else { None };
            let is_volume = matches!(layer.style, LayerStyle::Volume { .. });
            if uploaded.as_ref().is_some_and(|old| (&old.0, old.1, old.2) == (transfer, bands, is_volume)) {
                continue;
            }
            *uploaded = Some((transfer.clone(), bands, is_volume));
            let write = |texture, y, row: &[u8]| device.write(texture, [0, y, 0], [COLOR_COUNT, 1, 1], row);
            write(&self.palettes, n, transfer.banded_colors(bands).as_flattened());
            if is_volume {
                let media = transfer.media();
                write(&self.transfers, n, bytemuck::cast_slice(&running_sums(&media)));
                write(&self.transfers, MAX_LAYERS + n, bytemuck::cast_slice(&media));
            }
        }
    }
}
