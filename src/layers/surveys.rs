//! Chooses the sheets of a section that a view needs, and has its field sampled on them.

use std::rc::Rc;

use skybrick_field::Levels;

use super::resolve::Resolver;
use crate::{
    data::{
        Field, LodSelector,
        member_rasters::MemberRasters,
        preview,
        section_samples::{SectionKey, SectionSamples, is_within},
    },
    error::{Wait, absent},
    scene::{Layer, Scene, SliceAxis},
    world::{
        lattice::Lattice,
        path,
        sheet::{self, Sheet},
        space::{Height, Rect, Space},
    },
};

/// How many samples are taken.
#[derive(Clone, Copy)]
struct Effort {
    level_points: f64,
    /// The same, counting each member of an ensemble.
    level_values: f64,
    /// The least and the most.
    posts: [f64; 2],
    rows: usize,
}

const FULL: Effort = Effort { level_points: 70_000.0, level_values: 3.6e6, posts: [160.0, 640.0], rows: 96 };
/// For the steps of a drag, and until the bricks for more have come.
const ROUGH: Effort = Effort { level_points: 12_000.0, level_values: 2e5, posts: [64.0, 64.0], rows: 32 };
/// A finer part of a level is sampled once the whole's cells are wider than this many pixels.
const COARSE_PIXELS: f64 = 5.0;

/// What the marks of one round are made for.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub scene: &'a Scene,
    pub space: &'a Space,
    pub lod: &'a LodSelector,
    pub interactive: bool,
}

impl Setting<'_> {
    /// For the whole surface of a layer, and perhaps a finer part. None if the surface is out of view.
    fn briefs(&self, layer: &Layer, field: &Field, effort: Effort, least_tier: usize) -> Vec<SectionKey> {
        let (space, height, index) = (self.space, self.lod.height, &field.pattern().index);
        let finest = Lattice::over(space, &index.footprint());
        // A radar's rays are much farther apart than its gates.
        let is_polar = index.levels.sweeps().is_some();
        let key = |sheet, octave: i32| {
            let tier = ((octave - 2 * i32::from(is_polar)).max(0) as usize).max(least_tier);
            SectionKey { field: field.id, tier: tier.min(index.values.tiers.len() - 1), sheet }
        };
        let points = |pieces: f64| match (layer.axis, layer.at) {
            (Some(SliceAxis::Path), _) => path::divided(&self.scene.path, pieces),
            (Some(axis), Some(at)) => {
                sheet::graticule_points(space, axis == SliceAxis::Lon, at, pieces as usize)
            }
            _ => Vec::new(),
        };
        let is_surface = index.levels == Levels::Surface;
        if !is_surface && layer.axis != Some(SliceAxis::Level) {
            let rough = sheet::posts(space, &points(32.0));
            let steps =
                rough.windows(2).map(|pair| ((pair[1].plane - pair[0].plane) / finest.spacing).length());
            let cells: f64 = steps.sum();
            let pieces = (2.0 * cells).clamp(effort.posts[0], effort.posts[1]).round();
            let posts = sheet::posts(space, &points(pieces));
            let has_length = posts.last().is_some_and(|last| last.point.distance_km > 1e-3);
            let wall =
                Sheet::Wall { posts, rows: effort.rows, height: Height { exaggeration: 1.0, ..height } };
            return Vec::from_iter(has_length.then(|| key(wall, (cells / pieces).log2().floor() as i32)));
        }

        let level = layer.at.filter(|_| !is_surface);
        let is_in_view = |at| is_within(at, Some(height.range)) && is_within(at, layer.clip_levels());
        if !(is_surface || level.is_some_and(is_in_view)) {
            return Vec::new();
        }
        // Between a grid's own columns the field is bilinear, so they alone tell all of it.
        let is_bilinear = finest.aligned && !is_polar && field.ensemble().is_none();
        let finest_octave = if is_bilinear { 0 } else { -2 };
        let members = field.ensemble().map_or(1, |ensemble| ensemble.members.len());
        let level_points = effort.level_points.min(effort.level_values / members as f64);
        let octave = |rect: Rect, points: f64| {
            let cells = (rect.size() / finest.spacing).element_product();
            (((cells / points).log2() / 2.0).ceil() as i32).max(finest_octave)
        };
        let level_brief = |rect, octave| {
            key(Sheet::Level { lattice: sheet::lattice_over(finest, rect, octave), level }, octave)
        };
        let (whole, camera) = (finest.rect(), &self.lod.camera);
        let coarse = octave(whole, level_points);

        let seen = camera.footprint(2.5 * camera.distance);
        let seen = seen.shifted(space.nearest(seen.centre(), whole.centre().x) - seen.centre());
        let seen = seen.intersect(&if finest.wraps { whole.grown(whole.size().with_y(0.0)) } else { whole });
        let fine = octave(seen, 1.5 * level_points);
        let cell_pixels = finest.spacing.max_element() * f64::from(coarse).exp2() / camera.pixel_km();
        let needs_more = fine < coarse && coarse > 0 && cell_pixels > COARSE_PIXELS && seen.has_area();
        [level_brief(whole, coarse)].into_iter().chain(needs_more.then(|| level_brief(seen, fine))).collect()
    }
}

impl Resolver {
    /// The best surveys of a section that can be had at once, while asking for better ones.
    pub(crate) fn sample_sets(
        &mut self,
        setting: Setting,
        layer: &Layer,
        field: &Field,
    ) -> Result<Vec<Rc<SectionSamples>>, Wait> {
        let is_on_path = layer.axis == Some(SliceAxis::Path) && field.index.levels != Levels::Surface;
        if is_on_path && setting.scene.path.len() < 2 {
            return absent("the section needs a path of at least two waypoints");
        }
        let start = |key| self.start_sampling(setting, field, key, setting.interactive);
        let mut all: Vec<_> = setting.briefs(layer, field, FULL, 0).into_iter().map(start).collect();
        if let Some(wait) = all.iter().find_map(|samples| samples.as_ref().err()) {
            self.streamer.shortfall.get_or_insert(wait.clone());
        }
        if all.first().is_some_and(Result::is_err) {
            let tier = preview(&field.pattern().index, setting.lod.height).tier;
            let rough = setting.briefs(layer, field, ROUGH, tier).swap_remove(0);
            all[0] = Ok(self.start_sampling(setting, field, rough, false)?);
        }
        all.iter().flatten().map(|key| self.mark_cache.advance(key, &mut self.cache)).collect()
    }

    /// Gives the brief back once its bricks have come.
    fn start_sampling(
        &mut self,
        setting: Setting,
        field: &Field,
        key: SectionKey,
        only_known: bool,
    ) -> Result<SectionKey, Wait> {
        if self.mark_cache.has(&key) {
            return Ok(key);
        }
        let space = self.space.clone().filter(|_| !only_known).ok_or(Wait::Pending)?;
        let (own, pattern, axis) = (key.clone(), field.pattern().clone(), setting.lod.height.axis);
        let loaded = pattern.load(&mut self.cache, key.region(&space, &pattern, axis))?;
        let members = MemberRasters::poll(&mut self.cache, &space, (field, &key), axis)?;
        self.mark_cache.start(key.clone(), async move {
            let samples = SectionSamples::new(own, &space, &pattern, &loaded, axis).await;
            if let Some(members) = members { samples.with_members(members).await } else { samples }
        });
        Ok(key)
    }
}
