//! The pressure at the ground, for files that give only its height.

use skybrick_field::standard_atmosphere;

use super::{Part, Planes};
use crate::{LazyPlane, Level};

/// Levels of `heights` that are asked for at once.
const SLAB: usize = 16;

/// In Pa, through the geopotential `heights` on pressure levels, else the standard atmosphere.
pub(super) fn pressure(orography: &Planes, heights: Option<&Part>) -> Planes {
    let pascals = |level: &Level| if let Level::Pressure { pa } = level { Some(*pa) } else { None };
    let pa: Vec<f64> = heights.iter().flat_map(|part| part.label.levels.iter().filter_map(pascals)).collect();
    let (orography, heights) = (orography.clone(), heights.map(Part::in_standard_unit));
    let inputs: Vec<Planes> = [orography.clone()].into_iter().chain(heights.clone()).collect();
    let planes = Planes::computed(&format!("ground {pa:?}"), &inputs, 1, move |_| {
        let mut columns: Vec<_> = orography.read_one(0)?.values.into_iter().map(Column::new).collect();
        for first in (0..pa.len()).step_by(SLAB) {
            let levels = first..pa.len().min(first + SLAB);
            let slab = heights.as_ref().map_or(Ok(Vec::new()), |heights| heights.lazily(levels.clone()))?;
            for (plane, level) in slab.into_iter().zip(levels) {
                columns
                    .iter_mut()
                    .zip(plane.get()?.values)
                    .for_each(|(column, m)| column.note(m, level as u16));
            }
        }
        let ground = Vec::from_iter(columns.iter().map(|column| column.ground_pa(&pa)));
        Ok(LazyPlane::ready(vec![ground.into()]))
    });
    planes.holding(size_of::<Column>() / size_of::<f32>())
}

/// The nearest levels below and above the ground. There is one for each point, so it is kept small.
struct Column {
    ground_m: f32,
    /// NaN where there is no such level.
    heights_m: [f32; 2],
    levels: [u16; 2],
}

impl Column {
    fn new(ground_m: f32) -> Self {
        Self { ground_m, heights_m: [f32::NAN; 2], levels: [0; 2] }
    }

    /// Levels come from the lowest up.
    fn note(&mut self, m: f32, level: u16) {
        if m <= self.ground_m {
            (self.heights_m[0], self.levels[0]) = (m, level);
        } else if m.is_finite() && self.heights_m[1].is_nan() {
            (self.heights_m[1], self.levels[1]) = (m, level);
        }
    }

    /// `pa` is that of each level.
    fn ground_pa(&self, pa: &[f64]) -> f32 {
        let nearest = |side: usize| {
            let m = self.heights_m[side];
            (!m.is_nan()).then(|| [m, pa[usize::from(self.levels[side])] as f32])
        };
        let standard = |m: f32| standard_atmosphere::pressure_pa(f64::from(m)) as f32;
        match (nearest(0), nearest(1)) {
            (Some([low_m, low_pa]), Some([high_m, high_pa])) => {
                low_pa * (high_pa / low_pa).powf((self.ground_m - low_m) / (high_m - low_m))
            }
            // Beyond the levels, pressure changes with height as in the standard atmosphere.
            (Some([m, pa]), None) | (None, Some([m, pa])) => pa * standard(self.ground_m) / standard(m),
            (None, None) => standard(self.ground_m),
        }
    }
}
