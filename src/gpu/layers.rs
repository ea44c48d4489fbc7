//! Draws a picture's layers: slices as triangles, then one raycast through all the rest.
//! Translucent slices part that raycast, and are drawn between its parts.

use std::rc::Rc;

use super::{
    cache::GpuCache,
    colors::Colors,
    device::{Bind, Binding, Device, Prepared, Texture},
    flags::ShaderFlags,
    footprint,
    members::MemberTexture,
    pass::{CLEAR, Pass},
    picture::{Picture, ResolvedLayer},
    program::{Fill, MakeWgsl, PICK_FORMAT, Program, RaycastKey, Rays, Rewrite},
    slabs::Slabs,
    slice::Triangles,
    step_size::StepSize,
    targets::{Painted, Targets},
    uniforms::uniforms,
    view::ViewUniform,
};
use crate::{
    scene::LayerKind,
    world::space::{Rect, Space},
};

/// Another way to trace rays, for reference pictures, baselines and counting.
pub struct Tracer {
    /// Makes the raycaster's WGSL from two parts: what all ways share, and the product's `trace`.
    pub wgsl: Rc<MakeWgsl>,
    /// They are bound from the number `BindTracer` on.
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

/// Its pass, and the exact one after a quick one. `None` if no ray can meet anything.
type Raycast = Option<(Prepared, Option<Prepared>)>;

pub struct Layers {
    pub cache: GpuCache,
    pub tracer: Option<Tracer>,
    pub members: Option<MemberTexture>,
    colors: Colors,
}

impl Layers {
    pub fn new(device: &Device) -> Self {
        Self { cache: GpuCache::new(device), tracer: None, members: None, colors: Colors::new(device) }
    }

    /// Uploads the samples that a picture's slices are drawn from, and lets go of any others.
    pub fn hold_members(&mut self, picture: &Picture) {
        self.members = MemberTexture::of(self.members.take(), &self.cache.device, picture);
    }

    /// `solids` draws more among the slices, with depth.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        staged: Staged,
        view: ViewUniform,
        targets: &Targets,
        solids: Option<&dyn Fn(&mut wgpu::RenderPass)>,
    ) -> Painted {
        let (picture, [width, height]) = (staged.picture, targets.size);
        let device = &self.cache.device;
        self.colors.upload(device, picture);
        let pick = targets.colors[0].texture.format() == PICK_FORMAT;
        let passes = self.tracer.as_ref().map_or(Passes::Both, |tracer| tracer.passes);
        let boxes = match passes {
            _ if pick => Vec::new(),
            Passes::Both => footprint::occupied_boxes(staged, &self.cache),
            _ => picture
                .raycast()
                .map(|layer| layer.bounds(staged.space, staged.shown, picture.height))
                .collect(),
        };
        let rate = width as f64 / targets.colors[0].shape()[0] as f64;
        let may_have_slabs = !pick && self.tracer.is_none();
        let slabs = may_have_slabs.then(|| Slabs::of(staged, &boxes, &view, targets.size, rate)).flatten();
        let footprint = footprint::covering(boxes, view.clip_from_world(), targets.size);
        let steps = Vec::from_iter(picture.layers.iter().map(StepSize::of));
        let (regions, layers) = uniforms(staged, &self.cache, &steps, slabs.as_ref());
        let bindings = [
            Bind::View.uniform(&view),
            Bind::Regions.uniform(&regions),
            Bind::Pool.texture(&self.cache.pool.texture),
            Bind::Tables.texture(&self.cache.tables),
            Bind::Display.texture(&self.cache.displays[0].texture),
            Bind::Sampler.sampler(false),
            Bind::Layers.uniform(&layers),
            Bind::Transfers.texture(&self.colors.transfers),
            Bind::Palettes.texture(&self.colors.palettes),
            Bind::PolarDisplay.texture(&self.cache.displays[1].texture),
        ];
        let colors: Vec<_> = targets.colors.iter().map(|texture| &texture.view).collect();
        let mut pass =
            Pass { colors: &colors, clear: CLEAR, viewport: Some([0, 0, width, height]), ..Pass::default() };

        let triangles = Triangles::of(staged, (!view.is_from_above()).then(|| view.eye()), pick);
        let sampling = ShaderFlags::default().sampling(picture.regions());
        let members = self.members.as_ref().map(|it| (it.uniforms(staged), &it.texture));
        let fill = |fill, depths: &[Binding]| {
            let (mut flags, mut bindings) = (sampling.drawing(&picture.layers), [&bindings, depths].concat());
            // One pipeline serves all views.
            (flags.exact, flags.detail, flags.wraps, flags.veils) = (true, true, true, fill == Fill::Veil);
            if let Some((uniforms, texture)) = &members {
                flags.members = true;
                bindings.extend([Bind::Ensembles.uniform(uniforms), Bind::Members.texture(texture)]);
            }
            device.prepare(Program::Slice(flags, fill), &bindings)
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

        let [surfaces, volumes] = [LayerKind::Isosurface, LayerKind::Volume].map(|kind| picture.count(kind));
        let flags = ShaderFlags {
            slices: has_depth,
            veils: has_veils,
            alone: surfaces + volumes == 1 && !picture.raycast().any(|it| it.style.is_translucent_surface()),
            pre_integrated: steps.iter().flatten().any(|step| step.pre_integrated),
            ..sampling.drawing(picture.raycast())
        };
        let tracer = self.tracer.as_ref().map(|tracer| Rewrite(tracer.wgsl.clone()));
        let key = RaycastKey { surfaces, volumes, flags, tracer };
        let exact =
            pick || passes == Passes::Exact || picture.raycast().any(ResolvedLayer::needs_exact_sampler);
        let rays = match slabs {
            _ if surfaces + volumes == 0 || footprint.is_empty() && !pick => None,
            _ if pick => Some(Rays::Pick),
            Some(_) => Some(Rays::Slabs),
            None => Some(Rays::All),
        };
        // For rays that end at the first of `depths`, and start at the second if there is one.
        let prepare = |depths: &[Binding]| -> Raycast {
            let (rays, mut bindings) = (rays?, [&bindings, depths].concat());
            bindings.push(Bind::Skip.texture(&self.cache.skip.texture));
            bindings.extend(self.tracer.iter().flat_map(|tracer| Bind::Tracer.textures(&tracer.textures)));
            let first = device.prepare(key.program(rays, exact), &bindings);
            bindings.push(Bind::RefinementMask.texture(&targets.refinement_mask));
            bindings.push(Bind::Tiles.texture(&targets.tiles));
            let refine = || device.prepare(key.program(Rays::Marked, true), &bindings);
            Some((first, (rays == Rays::All && !exact).then(refine)))
        };
        let with_mask = Pass { colors: &[colors[0], &targets.refinement_mask.view], ..pass };
        let trace = |encoder: &mut wgpu::CommandEncoder, raycast: &Raycast| match (raycast, &slabs) {
            (None, _) => _ = pass.begin(encoder),
            (Some((rays, _)), _) if pick => rays.cover(&mut pass.begin(encoder), 0),
            (Some((rays, _)), Some(slabs)) => rays.draw(device, &mut pass.begin(encoder), &slabs.corners),
            (Some((exact, None)), _) => exact.cover_within(&mut with_mask.begin(encoder), &footprint),
            (Some((quick, Some(refine))), _) => {
                if has_depth {
                    Pass { colors: &[&targets.refinement_mask.view], clear: CLEAR, ..Pass::default() }
                        .begin(encoder);
                }
                quick.cover_within(&mut with_mask.begin(encoder), &footprint);
                let tiles = targets.enclose_marks(device, encoder, &footprint);
                let mut pass = Pass { clear: None, ..pass }.begin(encoder);
                refine.set(&mut pass);
                pass.draw(6 * tiles.start..6 * tiles.end, 0..1);
            }
        };

        if has_veils {
            // Each round draws the farthest veil that is left, over the rays' way from there to what is
            // drawn. The last finds none. The two depths change places, and so two rounds serve all.
            let depths = [&targets.slice_depth, targets.veil_depth(device)];
            let rounds = [0, 1].map(|n| {
                let own = [Bind::SliceDepth.texture(depths[n]), Bind::VeilDepth.texture(depths[1 - n])];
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
            trace(encoder, &prepare(&[Bind::SliceDepth.texture(&targets.slice_depth)]));
        }
        let whole = [0, 0, width as u32, height as u32];
        Painted {
            footprint: if has_depth { vec![whole] } else { footprint },
            has_outlines: key.surfaces > 0 || flags.pre_integrated || has_depth,
        }
    }
}
