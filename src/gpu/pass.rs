//! Starts render passes. Every pass of the viewer is one, so that WebGL2 can run them all.

/// What a pass draws into.
#[derive(Clone, Copy, Default)]
pub struct Pass<'a> {
    pub colors: &'a [&'a wgpu::TextureView],
    /// The slice of a 3-D target.
    pub slice: Option<u32>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// What that is cleared to: 0 is the farthest.
    pub first_depth: f32,
    /// Without a colour, what the target holds is kept.
    pub clear: Option<[f32; 4]>,
    /// The left, top, width and height of the part of the target to use, in pixels.
    pub viewport: Option<[usize; 4]>,
}

pub const CLEAR: Option<[f32; 4]> = Some([0.0; 4]);

impl Pass<'_> {
    pub fn begin(self, encoder: &mut wgpu::CommandEncoder) -> wgpu::RenderPass<'_> {
        let store = wgpu::StoreOp::Store;
        let clear =
            self.clear.map(|color| color.map(f64::from)).map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
        let ops = wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store };
        let attach = |&view| {
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: self.slice, resolve_target: None, ops })
        };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(self.first_depth), store });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &self.colors.iter().map(attach).collect::<Vec<_>>(),
            depth_stencil_attachment: self.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if let Some([left, top, width, height]) = self.viewport.map(|all| all.map(|it| it as f32)) {
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
        }
        pass
    }
}
