//! Lines and labels in the scene's space: those of the layers, the path, the pole and a radar's rings.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use skybrick_field::Time;

use super::{
    barbs::winds::Winds, body::Body, flat::Section, guides, kind_of, notes::Sketch, particles::Currents,
    radar::arrow::Arrow, readings::Gauge, resolve::Resolver, status::LayerStatus, surveys::Setting,
};
use crate::{
    data::relief::{self, Relief},
    error::Wait,
    gpu::{
        marks::MarkShot,
        picture::{LayerStyle, Picture},
    },
    scene::{LayerKind, SliceAxis},
    world::{
        camera::Camera,
        drawing::{Drawing, Page},
        map::{Label, graticule_line, path_line},
        space::{Rect, Space},
    },
};

/// A label is left out behind layers that are more opaque than this.
const HIDING_OPACITY: f64 = 0.75;
/// A label of the map gives way to any layer that can be seen.
const VEILING_OPACITY: f64 = 0.15;

/// Where the globe is seen more flatly than this, labels would crowd.
const RIM_STEEPNESS: f64 = 0.3;

/// The layers hide these lines, and are hidden by them, in depth order.
#[derive(PartialEq)]
pub struct Marks {
    pub space: Rc<Space>,
    /// In the order in which their labels are given room.
    pub drawings: Vec<Rc<Drawing>>,
    pub winds: Vec<Winds>,
    pub currents: Vec<Rc<Currents>>,
    pub gauges: Vec<Gauge>,
    pub bodies: Vec<Rc<Body>>,
    pub section: Section,
    pub sketches: Vec<Sketch>,
    /// What lines on the map are laid on, in a scene with terrain.
    pub relief: Option<Rc<Relief>>,
}

impl Marks {
    /// That of one of the scene's layers.
    pub fn body(&self, index: usize) -> Option<&Rc<Body>> {
        self.bodies.iter().find(|body| body.drawn.index == index)
    }

    /// All that is drawn for `camera`, which is sized in CSS pixels.
    pub fn lines(&self, camera: &Camera) -> MarkShot<'_> {
        let barbs = self.winds.iter().map(|winds| winds.line(&self.space, self.section.height, camera));
        let notes = self.sketches.iter().flat_map(|sketch| sketch.lines(&self.space, camera));
        let symbols = Rc::new(Drawing { lines: barbs.chain(notes).collect(), notes: Vec::new() });
        MarkShot {
            drawings: &self.drawings,
            symbols,
            relief: self.relief.as_ref(),
            fills: self.fills(camera),
        }
    }

    /// Where the map is read: on the highest level slice, which covers it and repeats its coasts.
    pub fn floor_z(&self) -> f64 {
        let in_view = |z: &f64| *z <= self.section.height.top_z();
        self.bodies.iter().filter_map(|body| body.level_z()).filter(in_view).fold(0.0, f64::max)
    }

    /// The part of the plane that the level slices under the eye span, and the z of the highest.
    pub fn fills(&self, camera: &Camera) -> Option<(Rect, f64)> {
        let ceiling = camera.unbent(camera.eye()).z.min(self.section.height.top_z() + 1e-6);
        let levels =
            || self.bodies.iter().filter_map(|body| Some((body, body.level_z().filter(|&z| z < ceiling)?)));
        let corners = levels().flat_map(|(body, _)| body.bounds(camera.target.xy()).map(DVec3::xy));
        Some((Rect::around(corners), levels().map(|(_, z)| z).reduce(f64::max)?))
    }

    /// Whether a surface or a wall hides a point. Volumes do not count, so that a town is named under a storm.
    pub fn covers(&self, camera: &Camera, point: DVec3) -> bool {
        let is_solid =
            |body: &&Rc<Body>| body.drawn.style.kind() != LayerKind::Volume && body.level_z().is_none();
        let hides = |body: &Rc<Body>| {
            body.opacity(camera.eye_from(point), point, camera.target.xy()) > HIDING_OPACITY
        };
        self.bodies.iter().filter(is_solid).any(hides)
    }

    /// The share of the light from a point that the layers keep from the eye.
    pub fn opacity(&self, camera: &Camera, point: DVec3) -> f64 {
        let (eye, target) = (camera.eye_from(point), camera.target.xy());
        1.0 - self.bodies.iter().map(|body| 1.0 - body.opacity(eye, point, target)).product::<f64>()
    }

    /// Adds to the frame's labels, and takes those away that layers hide. `camera` is sized in CSS pixels.
    pub fn add_labels(&self, camera: &Camera, placed: &mut Vec<Label>) {
        let (target, on_screen) = (camera.target.xy(), camera.projector());
        let opacity = |point| self.opacity(camera, point);
        let on_map = |label: &Label| camera.at_height(label.at, 0.0, 100.0 * camera.distance);
        placed.retain(|label| !label.faint || opacity(on_map(label)) < VEILING_OPACITY);

        let relief = self.relief.as_deref();
        let shown = self.space.shown_around(target).grown(DVec2::splat(1e-3));
        let as_drawn = |point: DVec3| {
            let z = relief.filter(|_| point.z == 0.0).map_or(point.z, |relief| relief.z(point.xy()));
            self.space.wrapped(point.xy(), target.x).extend(z)
        };
        let project =
            |point| Some(as_drawn(point)).filter(|point| shown.contains(point.xy())).and_then(&on_screen);
        let is_hidden = |point, label: &Label, fills: Option<(Rect, f64)>| {
            let (point, most) = (as_drawn(point), if label.faint { VEILING_OPACITY } else { HIDING_OPACITY });
            let point = fills.and_then(|fills| camera.covering(point, fills)).unwrap_or(point);
            let eye = camera.eye_from(point);
            // Mountains that hide a point stand near it, so the steps grow.
            let mut on_the_way = (2..=24).map(|n| point.lerp(eye, (f64::from(n) / 32.0).powi(2)));
            relief.is_some_and(|relief| on_the_way.any(|at| at.z < relief.z(at.xy())))
                || opacity(point) > most
        };
        let fills = self.fills(camera);
        let is_at_rim = |point| camera.globe.is_some() && camera.steepness(point) < RIM_STEEPNESS;
        for drawing in &self.drawings {
            let is_flat = drawing.lines.iter().any(|line| line.stroke.over_fills);
            let page = Page {
                size: camera.size,
                pixel: camera.pixel_km(),
                project: &|point| project(point).filter(|_| !is_flat || !is_at_rim(point)),
                is_hidden: &|point, label| is_hidden(point, label, fills.filter(|_| is_flat)),
            };
            drawing.add_labels(&page, placed);
        }
    }
}

impl Resolver {
    /// `statuses` has one for each of the scene's layers.
    pub(super) fn marks(
        &mut self,
        setting: Setting,
        time: Time,
        picture: &Picture,
        statuses: &mut [LayerStatus],
    ) -> Result<Rc<Marks>, Wait> {
        let (scene, height, space) =
            (setting.scene, picture.height, self.space.clone().ok_or(Wait::Pending)?);
        self.mark_cache.age();
        let mut bodies = Vec::new();
        for drawn in &picture.layers {
            let footing = match drawn.style {
                LayerStyle::Slice { axis: SliceAxis::Path, .. } => {
                    path_line(&space, space.extent, &scene.path)
                }
                LayerStyle::Slice { axis: axis @ (SliceAxis::Lon | SliceAxis::Lat), at, .. } => {
                    graticule_line(&space, space.extent, axis == SliceAxis::Lon, at)
                }
                _ => Vec::new(),
            };
            let field = self.field_of(scene, &scene.layers()[drawn.index], time)?;
            bodies.push(Rc::new(Body { drawn: drawn.clone(), field, space: space.clone(), height, footing }));
        }
        let section = Section {
            waypoints: scene.path.clone(),
            km_per_degree: space.km_per_degree(),
            height,
            units: scene.units,
            fills: Vec::new(),
            contours: Vec::new(),
            winds: Vec::new(),
            streamlines: Vec::new(),
            flight: scene.flight,
            sample_sets: Vec::new(),
        };
        let (drawings, winds, currents, gauges) = Default::default();
        let sketches = scene.notes.iter().map(|note| Sketch::new(note, &space, height)).collect();
        let mut marks = Marks {
            space: space.clone(),
            drawings,
            winds,
            currents,
            gauges,
            bodies,
            section,
            sketches,
            relief: None,
        };
        let pole =
            scene.sounding.as_ref().map(|at| guides::pole(&space, height, scene.units, [at.lon, at.lat]));
        let frame = (!scene.path.is_empty())
            .then(|| guides::path_frame(&space, height, &scene.path, marks.floor_z()));
        let arrow = scene.storm.and_then(Arrow::of).map(|arrow| arrow.drawing(&space));
        marks.drawings.extend(pole.into_iter().chain(frame).chain(arrow).map(Rc::new));

        let mut fields = Vec::new();
        let marked = self.each_layer(setting, time, statuses, &mut |draw| {
            if draw.layer.hidden {
                return Ok(());
            }
            fields.extend(draw.field(draw.layer).ok());
            kind_of(draw.layer).mark(draw, &mut marks)
        });
        let mut sites = Vec::new();
        for field in fields.iter().filter(|_| scene.rings && scene.map) {
            let site = field.index.grid.projection;
            if let Some(volume) = field.index.levels.sweeps().filter(|_| !sites.contains(&site)) {
                sites.push(site);
                marks.drawings.push(Rc::new(guides::radar(&space, height, field, volume)));
            }
        }
        let in_order = (0..statuses.len()).filter_map(|index| marks.body(index));
        let regions = Vec::from_iter(in_order.map(|body| &body.drawn.regions));
        let source = relief::Source::of(&regions, height).filter(|_| scene.terrain && scene.map);
        let relief = source.map(|source| {
            self.mark_cache.make(source.key(), &mut self.cache, async move { source.relief(&space).await })
        });
        marked?;
        Ok(Rc::new(Marks { relief: relief.transpose()?, ..marks }))
    }
}
