//! Which scan of which sweep a slice shows.

use serde::Serialize;
use skybrick_bricks::Variable;
use skybrick_field::{Sweep, Time, radar::repeat_name};

use super::products::Product;
use crate::{
    data::{Field, nearest_sweep, together},
    error::{Wait, absent},
    layers::{if_present, resolve::Resolver},
    scene::{Layer, MOST_REPEATS, Scene},
};

/// A repeat that is nearer than this to a sweep, in degrees, is of that sweep.
const SAME_ELEVATION: f64 = 0.2;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShownSweep {
    /// Of all the volume's sweeps, in degrees.
    pub elevations: Vec<f64>,
    /// Which of those it is.
    pub index: usize,
    /// When each of its scans began, as far as the file says.
    pub scans: Vec<Option<Time>>,
    /// Which of those it is.
    pub scan: usize,
}

fn sweep_of(field: &Field, elevation_deg: f64) -> Option<&Sweep> {
    field.index.levels.sweeps().map(|volume| &volume.sweeps[nearest_sweep(volume, elevation_deg)])
}

impl Resolver {
    /// The fields that hold the sweep nearest to an elevation, in the order of their scans. The whole volume is the first.
    fn scans(
        &mut self,
        (dataset, variable): (usize, &Variable),
        time: Time,
        member: usize,
        elevation_deg: f64,
    ) -> Result<Vec<Field>, Wait> {
        let (manifest, first) =
            (self.cache.manifest(dataset)?, self.cache.field(dataset, variable, time, member));
        let named = |n| manifest.variables.iter().find(|it| it.name == repeat_name(&variable.name, n));
        let repeats = (1..=MOST_REPEATS).map_while(named);
        let repeats =
            together(repeats.map(|repeat| if_present(self.cache.field(dataset, repeat, time, member))));
        let first = first?;
        let Some(own) = sweep_of(&first, elevation_deg).map(|sweep| sweep.elevation_deg) else {
            return absent(format!("{} is not on a radar's sweeps", variable.name));
        };
        let has_it = |field: &Field| {
            sweep_of(field, own).is_some_and(|it| (it.elevation_deg - own).abs() < SAME_ELEVATION)
        };
        Ok([first].into_iter().chain(repeats?.into_iter().flatten().filter(has_it)).collect())
    }

    /// A field as its dataset holds it. For a layer on a sweep, that of the scene's `repeat`.
    pub(crate) fn stored(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        source: (usize, &Variable),
        time: Time,
        member: usize,
    ) -> Result<Field, Wait> {
        let Some(elevation_deg) = layer.sweep().filter(|_| !source.1.surface) else {
            return self.cache.field(source.0, source.1, time, member);
        };
        let mut scans = self.scans(source, time, member, elevation_deg)?;
        Ok(scans.swap_remove(scene.repeat.min(scans.len() - 1)))
    }

    /// `time` is that of the layer's field.
    pub(crate) fn shown_sweep(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        time: Time,
    ) -> Result<Option<ShownSweep>, Wait> {
        let Some(elevation_deg) = layer.sweep() else { return Ok(None) };
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let manifest = self.cache.manifest(dataset)?;
        let stored = Product::named(&variable.name, &manifest).map_or(&variable, |(_, base)| base);
        let scans = self.scans((dataset, stored), time, 0, elevation_deg)?;
        Ok(scans[0].index.levels.sweeps().map(|volume| ShownSweep {
            elevations: volume.sweeps.iter().map(|sweep| sweep.elevation_deg).collect(),
            index: nearest_sweep(volume, elevation_deg),
            scans: scans.iter().map(|field| sweep_of(field, elevation_deg)?.time).collect(),
            scan: scene.repeat.min(scans.len() - 1),
        }))
    }
}
