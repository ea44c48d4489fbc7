//! Times one dataset's cases against the classic method, and compares their pictures.

use std::{fs, path::Path, sync::Arc};

use skybrick_bench::{Classic, PictureError, brute_force, counting_reads, every_pixel};
use skybrick_bricks::{FieldIndex, LoadedField, Region, Store};
use skybrick_field::{Columns, Levels, VerticalAxis};
use skybrick_viewer::{Command, Device, Offscreen, Quality, Scene, Settings, Tracer};

use crate::{
    Result,
    case::{Case, cases},
    report,
    timing::{FULL_HD, SIZE, frame, median, milliseconds, open, take_turns, turned},
};

/// Errors are taken at every fifth pixel of each fifth row, since brute force is slow.
const ERROR_SCALE: f64 = 0.2;

pub struct Bench<'a> {
    folder: &'a Path,
    device: &'a Device,
    frames: usize,
    viewer: Offscreen,
    /// Prepares no other time.
    unprepared: Offscreen,
    /// Holds the full-resolution data.
    reference: Offscreen,
    store: Store,
    /// With the thinning of its data.
    classic: Option<(usize, Classic)>,
}

impl<'a> Bench<'a> {
    pub fn open(device: &'a Device, folder: &'a Path, frames: usize) -> Self {
        let everything = Settings { memory_mb: 1 << 14, prefetch: false, full_resolution: true };
        let [viewer, unprepared, reference] =
            [Settings::default(), Settings { prefetch: false, ..Settings::default() }, everything]
                .map(|settings| open(device, folder, SIZE, settings));
        Self { folder, device, frames, viewer, unprepared, reference, store: Store::default(), classic: None }
    }

    pub fn cases(&mut self) -> Result<Vec<Case>> {
        // The baselines know only a plane.
        self.viewer.show(Scene::from_json(r#"{"map": false, "projection": "data", "layers": [{}]}"#)?)?;
        let scene = self.viewer.viewer.resolved_scene().clone();
        let histogram = scene.layers().first().and_then(|layer| self.viewer.viewer.histogram(layer).ok());
        let histogram = histogram.ok_or("the dataset's first view is empty")?;
        let field = self.load(&scene, self.viewer.viewer.status().layers[0].thinning[0])?;
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        cases(&name, &scene, &histogram, core(&field, positions(&scene)).ok_or("the grid is empty")?)
    }

    /// Shows a case, and gives its whole scene, the name of its kind of level, and the classic method on the same data.
    fn prepare(&mut self, case: &Case, size: [f64; 2]) -> Result<(Scene, &'static str, Option<Tracer>)> {
        self.viewer.resize(size);
        self.viewer.show(case.scene.clone())?;
        self.viewer.rest();
        let (scene, layer) =
            (self.viewer.viewer.resolved_scene().clone(), self.viewer.viewer.status().layers.remove(0));
        let thinning = layer.thinning[0];
        if self.classic.as_ref().is_none_or(|(known, _)| *known != thinning) {
            self.classic = Some((thinning, Classic::new(self.load(&scene, thinning)?, positions(&scene))));
        }
        let classic = &self.classic.as_ref().ok_or("there is no baseline")?.1;
        let levels = match classic.field.levels {
            Levels::Hybrid { .. } => "hybrid",
            Levels::AuxiliaryPressure { .. } => "aux",
            Levels::Pressure { .. } => "pressure",
            _ => "storm",
        };
        Ok((scene, levels, Some(classic.tracer(self.device, &layer))))
    }

    pub fn measure_moving(&mut self, case: &Case) -> Result<()> {
        let (scene, levels, mut baseline) = self.prepare(case, FULL_HD)?;
        let (at_rest, layers) = (self.viewer.image()?, self.viewer.layers_image()?);
        self.viewer.viewer.send(Command::SetQuality(Quality::Dragged(1.0)));
        self.frame(&scene, &mut None)?;
        let error = PictureError::on_screen(&self.viewer.image()?, &at_rest, &layers);
        let covered = layers.pixels.iter().filter(|pixel| pixel[3] > 0).count();
        report("rays_per_pixel", &case.name, f64::from(self.viewer.moving_rays()?) / covered as f64);
        report("moving_error_mean", &case.name, error.mean);
        report("moving_error_p99", &case.name, error.percentile_99);
        // On a model's own levels the classic method takes many seconds a frame, and is far behind at rest.
        let races = ["pressure", "storm"].contains(&levels);
        let [ours, theirs] = take_turns(self.frames, |way, heading| match way {
            0 => self.frame(&turned(&scene, heading), &mut None),
            _ if races => self.frame(&turned(&scene, heading), &mut baseline),
            _ => Ok(()),
        })?;
        self.viewer.viewer.send(Command::SetQuality(Quality::Exact));
        report("moving_frame_ms", &case.name, ours);
        if races {
            report(&format!("moving_vs_classic_{levels}"), &case.name, theirs / ours);
        }
        Ok(())
    }

    pub fn measure(&mut self, case: &Case) -> Result<()> {
        let (scene, levels, mut baseline) = self.prepare(case, SIZE)?;
        self.viewer.viewer.send(Command::SetQuality(Quality::Dragged(1.0)));
        let (slices, mut at_rest) = (case.as_slices(), Some(every_pixel()));
        let [ours, theirs, sliced] = take_turns(self.frames, |way, heading| match (way, &slices) {
            (0, _) => self.frame(&turned(&scene, heading), &mut at_rest),
            (1, _) => self.frame(&turned(&scene, heading), &mut baseline),
            (_, slices) => slices.iter().try_for_each(|scene| self.frame(&turned(scene, heading), &mut None)),
        })?;
        report(&format!("vs_classic_{levels}"), &case.name, theirs / ours);
        if slices.is_some() {
            report("vs_classic_slices", &case.name, theirs / sliced);
            report("slices_vs_raycast", &case.name, ours / sliced);
        }
        report("frame_ms", &case.name, ours);
        report("classic_frame_ms", &case.name, theirs);
        report("thinning", &case.name, self.viewer.viewer.status().layers[0].thinning[0] as f64);
        report("gpu_mb", &case.name, self.viewer.viewer.status().gpu_bytes as f64 / f64::from(1 << 20));

        self.compare_pictures(case, [&mut at_rest, &mut baseline])?;
        self.viewer.viewer.send(Command::SetQuality(Quality::Exact));
        let changes = [&case.changed, &case.scene, &case.changed]
            .map(|scene| milliseconds(|| Ok(self.viewer.show(scene.clone())?)));
        report(
            "isovalue_change_frames",
            &case.name,
            median(changes.into_iter().collect::<Result<_>>()?) / theirs,
        );
        if let Some(&next) = self.viewer.viewer.manifest().iter().flat_map(|manifest| &manifest.times).nth(1)
        {
            self.viewer.rest();
            let step =
                milliseconds(|| Ok(self.viewer.show(Scene { time: Some(next), ..case.changed.clone() })?))?;
            report("time_step_frames", &case.name, step / theirs);
            // The bricks of both times stay decoded, but the GPU holds only those of one.
            let mut show =
                |time| milliseconds(|| Ok(self.unprepared.show(Scene { time, ..case.scene.clone() })?));
            let steps = [None, Some(next), None, Some(next), None].map(|time| show(time.or(scene.time)));
            let steps = steps.into_iter().skip(2).collect::<Result<_>>()?;
            report("new_time_frames", &case.name, median(steps) / theirs);
        }
        Ok(())
    }

    fn compare_pictures(&mut self, case: &Case, [at_rest, baseline]: [&mut Option<Tracer>; 2]) -> Result<()> {
        self.viewer.viewer.send(Command::SetQuality(Quality::Dragged(1.0)));
        self.frame(&case.scene, at_rest)?;
        let ours = self.viewer.layers_image()?;
        self.frame(&case.scene, baseline)?;
        let theirs = self.viewer.layers_image()?;
        if let Some(slices) = case.as_slices() {
            self.frame(&slices, &mut None)?;
            report(
                "slices_difference",
                &case.name,
                PictureError::between(&self.viewer.layers_image()?, &ours).mean,
            );
        }
        let mut counts = Vec::new();
        for exact in [false, true] {
            self.frame(&case.scene, &mut Some(counting_reads(exact)))?;
            counts.extend(self.viewer.layers_image()?.pixels);
        }
        let total = |at: usize| {
            counts.iter().map(|pixel| f64::from(u16::from_le_bytes([pixel[at], pixel[at + 1]]))).sum::<f64>()
        };
        let (pixels, exact) =
            (ours.pixels.len(), counts[ours.pixels.len()..].iter().filter(|pixel| **pixel != [0; 4]).count());
        report("reads_per_sample", &case.name, total(0) / total(2));
        report("reads_per_pixel", &case.name, total(0) / pixels as f64);
        report("samples_per_pixel", &case.name, total(2) / pixels as f64);
        report("exact_pixels_percent", &case.name, 100.0 * exact as f64 / pixels as f64);

        self.reference.show(case.scene.clone())?;
        self.reference.viewer.set_tracer(Some(brute_force()));
        self.reference.viewer.send(Command::SetQuality(Quality::Dragged(ERROR_SCALE)));
        self.reference.redraw();
        let reference = self.reference.layers_image()?;
        self.reference.viewer.send(Command::SetQuality(Quality::Exact));
        self.reference.viewer.set_tracer(None);
        let [ours, theirs] =
            [ours, theirs].map(|image| PictureError::between(&every_fifth(&image), &reference));
        report("picture_error_ratio", &case.name, ours.over(theirs));
        for (side, error) in [("", ours), ("classic_", theirs)] {
            report(&format!("{side}error_mean"), &case.name, error.mean);
            report(&format!("{side}error_p99"), &case.name, error.percentile_99);
        }
        report("pixels_covered", &case.name, ours.covered);
        Ok(())
    }

    /// Draws one frame, with `tracer` if there is one, and waits for the GPU.
    fn frame(&mut self, scene: &Scene, tracer: &mut Option<Tracer>) -> Result<()> {
        self.viewer.viewer.set_tracer(tracer.take());
        let drawn = frame(&mut self.viewer, scene);
        *tracer = self.viewer.viewer.set_tracer(None);
        drawn
    }

    /// All of the field of a scene's first layer, at every `thinning`th column.
    fn load(&mut self, scene: &Scene, thinning: usize) -> Result<LoadedField> {
        let manifest = self.viewer.viewer.manifest().ok_or("there is no dataset")?;
        let variable = manifest.variable(scene.layers()[0].variable.as_deref().unwrap_or_default())?;
        let load = |store: &mut Store| {
            let first = store.fields_of(variable)?.fields[0].field;
            let index: Arc<FieldIndex> = store.get(first)?;
            let region = Region::whole(&index, thinning.ilog2() as usize, 0..index.levels.count());
            LoadedField::load(store, &index, region)
        };
        Ok(self.store.resolve(|request| fs::read(self.folder.join(&request.path)), load)?)
    }
}

/// The bottom and top of a scene, in Pa or m.
fn positions(scene: &Scene) -> [f64; 2] {
    let unit = scene.vertical.axis.map_or(1.0, VerticalAxis::si_per_unit);
    scene.vertical.range.unwrap_or_default().map(|level| level * unit)
}

/// Where the field is strongest. The outer quarters are left out, so that the data fill a close-up.
fn core(field: &LoadedField, positions: [f64; 2]) -> Option<[f64; 2]> {
    let is_polar = field.levels.sweeps().is_some();
    let grid = if is_polar { field.index.footprint().thinned(8) } else { field.grid.clone() };
    let (in_view, [nx, ny]) = (Region::levels_between(&field.index, positions), grid.shape());
    let columns = (ny / 4..ny - ny / 4).flat_map(|j| (nx / 4..nx - nx / 4).map(move |i| [i, j]));
    let strength = |column| match is_polar {
        true => field.sample(grid.lon_lat(column), 4000.0).unwrap_or(f64::MIN),
        false => in_view.clone().map(|level| field.value(column, level)).fold(f64::MIN, f64::max),
    };
    let strongest = columns.map(|column| (strength(column), column)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(grid.lon_lat(strongest.1))
}

/// The pixels whose rays a picture at a fifth of the size has too.
fn every_fifth(image: &skybrick_viewer::Image) -> skybrick_viewer::Image {
    let size @ [width, height] = image.size.map(|side| side / 5);
    let pixels = (0..width * height)
        .map(|n| image.pixels[(5 * (n / width) + 2) * image.size[0] + 5 * (n % width) + 2]);
    skybrick_viewer::Image { size, pixels: pixels.collect() }
}
