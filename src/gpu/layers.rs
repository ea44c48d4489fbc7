//! Draws a picture's layers: slices as triangles, then one raycast through all the rest.
//! Translucent slices part that raycast, and are drawn between its parts.

use std::{cell::OnceCell, ops::Range, rc::Rc};

use super::{
    colors::Colors,
    device::{Binding, Device, Prepared, Texture},
    footprint::{self, Footprint},
    members::MemberTexture,
    pass::{CLEAR, Pass},
    picture::{Picture, ResolvedLayer},
    program::{DEPTH_FORMAT, DOUBT_FORMAT, PICK_FORMAT, Program, TILE, TILES_FORMAT},
    resident::GpuCache,
    slabs::Slabs,
    slice::Triangles,
    uniforms::uniforms,
    variant::{Cast, Extras, Fill, MakeWgsl, Rays, Rewrite, Sampling},
    view::ViewUniform,
};
use crate::world::space::{Rect, Space};

/// Another way to trace rays, for reference pictures, baselines and counting.
pub struct Tracer {
    /// Makes the raycaster's WGSL from two parts: what all ways share, and the product's `trace`.
    pub wgsl: Rc<MakeWgsl>,
    /// They are bound from number 12.
    pub textures: Vec<Texture>,
    pub passes: Passes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    /// The exact pass alone, wherever a layer's box is in sight.
    Exact,
    /// A quick pass and an exact one, as in the product.
    Both,
    /// The same, with rays also where no occupied cell is in sight.
    BothEverywhere,
}

/// A picture as it stands in the world.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub picture: &'a Picture,
    pub space: &'a Space,
    /// The part of the plane that is drawn.
    pub shown: Rect,
}

/// Where layers are drawn.
pub struct Targets {
    /// One for a picture, or two for a pick.
    pub colors: Vec<Texture>,
    slice_depth: Texture,
    /// Made once there is a translucent slice.
    veil_depth: OnceCell<Texture>,
    doubts: Texture,
    tiles: Texture,
    /// The corner that is used.
    pub size: [usize; 2],
}

impl Targets {
    pub fn new(device: &Device, formats: &[wgpu::TextureFormat], size: [usize; 2]) -> Self {
        let [slice_depth, doubts] = [DEPTH_FORMAT, DOUBT_FORMAT].map(|format| device.target(format, size));
        let tiles = device.target(TILES_FORMAT, size.map(|side| side.div_ceil(TILE)));
        Self {
            colors: formats.iter().map(|&format| device.target(format, size)).collect(),
            slice_depth,
            veil_depth: OnceCell::new(),
            doubts,
            tiles,
            size,
        }
    }

    pub fn bytes(&self) -> usize {
        self.colors
            .iter()
            .chain([&self.slice_depth, &self.doubts])
            .chain(self.veil_depth.get())
            .map(Texture::bytes)
            .sum()
    }

    fn veil_depth(&self, device: &Device) -> &Texture {
        let [width, height, _] = self.slice_depth.shape();
        self.veil_depth.get_or_init(|| device.target(DEPTH_FORMAT, [width, height]))
    }

    /// Finds the box around each tile's doubts, and tells which tiles may have one.
    fn enclose_doubts(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        footprint: &Footprint,
    ) -> Range<u32> {
        let [across, top, bottom] = [self.size[0] as u32, footprint[0][1], footprint[footprint.len() - 1][3]]
            .map(|pixels| pixels.div_ceil(TILE as u32));
        let mut pass = Pass { colors: &[&self.tiles.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
        let bindings = [(0, Binding::Texture(&self.doubts)), (1, Binding::Sampler { repeat_x: false })];
        device.prepare(Program::Tiles, &bindings).cover_within(&mut pass, &[[0, top, across, bottom]]);
        let row = self.tiles.shape()[0] as u32;
        top * row..bottom * row
    }
}

/// Its pass, and the exact one after a quick one. `None` if no ray can meet anything.
type Raycast = Option<(Prepared, Option<Prepared>)>;

/// What [`Layers::draw`] has painted.
pub struct Painted {
    /// The rest is clear.
    pub footprint: Footprint,
    pub has_outlines: bool,
}

pub struct Layers {
    pub resident: GpuCache,
    pub tracer: Option<Tracer>,
    pub members: Option<MemberTexture>,
    colors: Colors,
}

impl Layers {
    pub fn new(device: &Device) -> Self {
        Self { resident: GpuCache::new(device), tracer: None, members: None, colors: Colors::new(device) }
    }

    /// Uploads the surveys that a picture's slices are drawn from, and lets go of any others.
    pub fn hold_members(&mut self, device: &Device, picture: &Picture) {
        self.members = MemberTexture::of(self.members.take(), device, picture);
    }

    /// `solids` draws more among the slices, with depth.
    pub fn draw(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        staged: Staged,
        view: ViewUniform,
        targets: &Targets,
        solids: Option<&dyn Fn(&mut wgpu::RenderPass)>,
    ) -> Painted {
        let picture = staged.picture;
        self.colors.upload(device, picture);
        let pick = targets.colors[0].texture.format() == PICK_FORMAT;
        let rate = targets.size[0] as f64 / targets.colors[0].shape()[0] as f64;
        let slabs = if pick || self.tracer.is_some() {
            None
        } else {
            Slabs::of(staged, &self.resident, &view, targets.size, rate)
        };
        let (regions, layers) = uniforms(staged, &self.resident, slabs.as_ref());
        let bindings = [
            (0, Binding::Uniform(bytemuck::bytes_of(&view))),
            (1, Binding::Uniform(bytemuck::cast_slice(&regions))),
            (2, Binding::Texture(&self.resident.pool.texture)),
            (3, Binding::Texture(&self.resident.tables)),
            (4, Binding::Texture(&self.resident.displays[0].texture)),
            (5, Binding::Sampler { repeat_x: false }),
            (6, Binding::Uniform(bytemuck::bytes_of(&layers))),
            (7, Binding::Texture(&self.colors.transfers)),
            (17, Binding::Texture(&self.colors.palettes)),
            (18, Binding::Texture(&self.resident.displays[1].texture)),
        ];
        let colors: Vec<_> = targets.colors.iter().map(|texture| &texture.view).collect();
        let mut pass = Pass { colors: &colors, clear: CLEAR, size: Some(targets.size), ..Pass::default() };

        let triangles = Triangles::of(staged, (!view.is_from_above()).then(|| view.eye()), pick);
        let sampling = Sampling::of(picture.regions());
        let members = self.members.as_ref().map(|it| (it.uniforms(staged), &it.texture));
        let fill = |fill, depths: &[(u32, Binding)]| {
            let (extras, mut bindings) =
                (Extras::of(picture.layers.iter()), [&bindings[..], depths].concat());
            if let Some((uniforms, texture)) = &members {
                bindings.extend([
                    (20, Binding::Uniform(bytemuck::bytes_of(uniforms))),
                    (21, Binding::Texture(texture)),
                ]);
            }
            device.prepare(Program::Slice { sampling, extras, members: members.is_some(), fill }, &bindings)
        };
        let has_veils = !triangles.veils.is_empty();
        let has_depth = !triangles.solids.is_empty() || has_veils || solids.is_some();
        if has_depth {
            let mut slices = Pass { depth: Some(&targets.slice_depth.view), ..pass }.begin(encoder);
            if !triangles.solids.is_empty() {
                let prepared = fill(if pick { Fill::Pick } else { Fill::Solid }, &[]);
                prepared.draw(device, &mut slices, &triangles.solids);
            }
            solids.inspect(|draw| draw(&mut slices));
            pass.clear = None;
        }

        let tracer = self.tracer.as_ref().map(|tracer| Rewrite(tracer.wgsl.clone()));
        let cast = Cast::of(picture, [has_depth, has_veils], tracer);
        let passes = self.tracer.as_ref().map_or(Passes::Both, |tracer| tracer.passes);
        let boxes = match passes {
            _ if pick => Vec::new(),
            Passes::Both => footprint::occupied_boxes(staged, &self.resident),
            _ => picture
                .raycast()
                .map(|layer| layer.bounds(staged.space, staged.shown, picture.height))
                .collect(),
        };
        let footprint = footprint::covering(boxes, view.clip_from_world(), targets.size);
        let is_exact = picture.raycast().any(ResolvedLayer::needs_exact_sampler);
        let rays = match slabs {
            _ if cast.surfaces + cast.volumes == 0 || footprint.is_empty() && !pick => None,
            _ if pick => Some(Rays::Pick(sampling)),
            Some(_) if is_exact => Some(Rays::Slabs { sampling, exact: true }),
            Some(_) => Some(Rays::Slabs { sampling: sampling.quick(), exact: false }),
            None if is_exact || passes == Passes::Exact => Some(Rays::Exact(sampling)),
            None => Some(Rays::Quick(sampling.quick())),
        };
        // For rays that end at the first of `depths`, and start at the second if there is one.
        let prepare = |depths: &[(u32, Binding)]| -> Raycast {
            let (rays, mut bindings) = (rays?, [&bindings[..], depths].concat());
            let textures = self.tracer.iter().flat_map(|tracer| &tracer.textures);
            bindings.push((8, Binding::Texture(&self.resident.skip.texture)));
            bindings.extend((12..).zip(textures.map(Binding::Texture)));
            let first = device.prepare(Program::Raycast(cast.clone(), rays), &bindings);
            bindings
                .extend([(10, Binding::Texture(&targets.doubts)), (11, Binding::Texture(&targets.tiles))]);
            let again =
                || device.prepare(Program::Raycast(cast.clone(), Rays::Doubtful(sampling)), &bindings);
            Some((first, matches!(rays, Rays::Quick(_)).then(again)))
        };
        let with_doubts = Pass { colors: &[colors[0], &targets.doubts.view], ..pass };
        let trace = |encoder: &mut wgpu::CommandEncoder, raycast: &Raycast| match (raycast, &slabs) {
            (None, _) => _ = pass.begin(encoder),
            (Some((rays, _)), _) if pick => rays.cover(&mut pass.begin(encoder), 0),
            (Some((rays, _)), Some(slabs)) => rays.draw(device, &mut pass.begin(encoder), &slabs.corners),
            (Some((exact, None)), _) => exact.cover_within(&mut with_doubts.begin(encoder), &footprint),
            (Some((quick, Some(doubtful))), _) => {
                if has_depth {
                    Pass { colors: &[&targets.doubts.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
                }
                quick.cover_within(&mut with_doubts.begin(encoder), &footprint);
                let tiles = targets.enclose_doubts(device, encoder, &footprint);
                let mut pass = Pass { clear: None, ..pass }.begin(encoder);
                doubtful.set(&mut pass);
                pass.draw(6 * tiles.start..6 * tiles.end, 0..1);
            }
        };

        if has_veils {
            // Each round draws the farthest veil that is left, over the rays' way from there to what is
            // drawn. The last finds none. The two depths change places, and so two rounds serve all.
            let depths = [&targets.slice_depth, targets.veil_depth(device)];
            let rounds = [0, 1].map(|n| {
                let own = [(9, Binding::Texture(depths[n])), (19, Binding::Texture(depths[1 - n]))];
                (&depths[1 - n].view, fill(Fill::Peel, &own[..1]), prepare(&own), fill(Fill::Veil, &own))
            });
            for (n, (depth, peel, rays, veil)) in (0..=triangles.veil_depth).zip(rounds.iter().cycle()) {
                let corners = if n < triangles.veil_depth { &triangles.veils[..] } else { &[] };
                let peeling = Pass { colors: &[], depth: Some(*depth), first_depth: 1.0, ..pass };
                peel.draw(device, &mut peeling.begin(encoder), corners);
                trace(encoder, rays);
                veil.draw(device, &mut pass.begin(encoder), corners);
            }
        } else {
            trace(encoder, &prepare(&[(9, Binding::Texture(&targets.slice_depth))]));
        }
        let whole = [0, 0, targets.size[0] as u32, targets.size[1] as u32];
        Painted {
            footprint: if has_depth { vec![whole] } else { footprint },
            has_outlines: cast.has_outlines(),
        }
    }
}
