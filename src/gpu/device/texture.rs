//! Textures: making, filling and reading them back.

use futures_channel::oneshot;

use super::{Device, buffer};

/// Frees its memory when dropped; a browser would wait for its garbage collector.
pub struct Texture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    pub(super) dimension: wgpu::TextureViewDimension,
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.texture.destroy();
    }
}

impl Texture {
    pub fn shape(&self) -> [usize; 3] {
        [self.texture.width(), self.texture.height(), self.texture.depth_or_array_layers()]
            .map(|side| side as usize)
    }

    pub fn bytes(&self) -> usize {
        self.shape().iter().product::<usize>() * self.texel_bytes()
    }

    fn texel_bytes(&self) -> usize {
        self.texture.format().block_copy_size(None).unwrap_or(4) as usize
    }
}

/// A texture's bytes on their way back from the GPU.
pub struct Readback {
    buffer: wgpu::Buffer,
    mapped: oneshot::Receiver<bool>,
    row_bytes: usize,
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

impl Readback {
    /// The bytes if they have arrived. They are given once.
    pub fn try_take(&mut self) -> Option<Vec<u8>> {
        self.mapped.try_recv().ok()??.then(|| self.bytes())?
    }

    /// `None` if the device has failed.
    pub async fn take(mut self) -> Option<Vec<u8>> {
        (&mut self.mapped).await.ok()?.then(|| self.bytes())?
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        let mapped = self.buffer.get_mapped_range(..).ok()?;
        let rows: Vec<&[u8]> =
            mapped.chunks(padded_row(self.row_bytes)).map(|row| &row[..self.row_bytes]).collect();
        Some(rows.concat())
    }
}

fn padded_row(bytes: usize) -> usize {
    bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}

fn extent([width, height, depth]: [usize; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: depth as u32 }
}

impl Device {
    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        dimension: wgpu::TextureViewDimension,
        shape: [usize; 3],
        usage: wgpu::TextureUsages,
    ) -> Texture {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(shape),
            mip_level_count: 1,
            sample_count: 1,
            dimension: dimension.compatible_texture_dimension(),
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: Some(dimension),
        });
        let view = texture
            .create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() });
        Texture { texture, view, dimension }
    }

    /// A 2-D texture to draw into, fill and read from.
    pub fn target(&self, format: wgpu::TextureFormat, [width, height]: [usize; 2]) -> Texture {
        use wgpu::TextureUsages as Usages;
        let usage = Usages::RENDER_ATTACHMENT | Usages::COPY_SRC | Usages::COPY_DST;
        self.texture(format, wgpu::TextureViewDimension::D2, [width, height, 1], usage)
    }

    /// A 3-D texture that the CPU fills.
    pub fn volume(&self, format: wgpu::TextureFormat, shape: [usize; 3]) -> Texture {
        self.texture(format, wgpu::TextureViewDimension::D3, shape, wgpu::TextureUsages::COPY_DST)
    }

    /// A 2-D one, with these `bytes` unless there are none.
    pub fn table(&self, format: wgpu::TextureFormat, [width, height]: [usize; 2], bytes: &[u8]) -> Texture {
        let shape = [width, height, 1];
        let table =
            self.texture(format, wgpu::TextureViewDimension::D2, shape, wgpu::TextureUsages::COPY_DST);
        if !bytes.is_empty() {
            self.write(&table, [0; 3], shape, bytes);
        }
        table
    }

    pub fn write(&self, texture: &Texture, origin: [usize; 3], shape: [usize; 3], bytes: &[u8]) {
        let [x, y, z] = origin.map(|at| at as u32);
        let destination = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..texture.texture.as_image_copy()
        };
        let bytes_per_row = Some((shape[0] * texture.texel_bytes()) as u32);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(shape[1] as u32) };
        self.queue.write_texture(destination, bytes, layout, extent(shape));
    }

    /// Starts to read a 2-D texture back. WebGL2 is sure to do so only with four channels.
    pub fn read(&self, texture: &Texture) -> Readback {
        let shape @ [width, height, _] = texture.shape();
        let row_bytes = width * texture.texel_bytes();
        let padded = padded_row(row_bytes);
        let buffer = buffer(&self.device, (padded * height) as u64, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(texture.texture.as_image_copy(), destination, extent(shape))
        });
        let (answer, mapped) = self.begin_wait();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| answer(result.is_ok()));
        Readback { buffer, mapped, row_bytes }
    }
}
