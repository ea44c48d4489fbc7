//! What a region of a polar volume has beyond any other. Its lattice only divides space into cells
//! for skipping: its display volume stays in the radar's own geometry.

use std::cell::OnceCell;

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, FieldIndex, LoadedField, RANGE_FOLDED_CODE};
use skybrick_field::{Axis, Blend, Grid, Sweeps};

use super::{Field, Plan, atlas::MAX_SIDE, wraps};

/// Lattice steps from the radar to the end of its longest sweep.
const RADIUS: usize = 192;
/// Lattice points from bottom to top.
pub const DEPTH: usize = 9;
pub const HEIGHT_STEPS: usize = 256;

/// The square around the radar that the lattice follows.
pub fn square(index: &FieldIndex) -> Option<Grid> {
    let reach = index.levels.sweeps()?.reach_m();
    let side = Axis::Regular { start: -reach, step: reach / RADIUS as f64, count: 2 * RADIUS + 1 };
    Some(Grid::new(index.grid.projection, index.grid.earth, side.clone(), side))
}

/// The even gates and rays of a display volume.
pub struct Texels {
    /// The slant range in km and the azimuth of the first texel, and from one to the next.
    pub first: DVec2,
    pub step: DVec2,
    /// The rays go one further on either side of north.
    pub counts: [usize; 2],
}

pub struct Polar {
    /// From the lattice's middle to its edge.
    pub reach_km: f64,
    /// Above the antenna, at even steps from the lattice's bottom to its top.
    pub heights_km: Vec<f64>,
    /// `None` where only the exact sampler will do, as for classes.
    pub texels: Option<Texels>,
    /// The length that counts as one cell, in any direction.
    pub cell_km: f64,
    /// The field does not pass through the values between two that are further apart than this.
    pub jump: f64,
    /// Of its cells, once the renderer has gathered them. They outlast a texture or a device.
    pub bounds: OnceCell<Vec<[u16; 2]>>,
}

impl Polar {
    pub fn of(source: &Field, field: &LoadedField, plan: &Plan) -> Option<Self> {
        let volume = field.levels.sweeps()?;
        let height = |step: usize| {
            let [bottom, top] = plan.upward;
            let position = plan.axis.position(bottom + (top - bottom) * step as f64 / HEIGHT_STEPS as f64);
            (source.own_position(position) - volume.altitude_m) / 1000.0
        };
        let finest = volume.sweeps.iter().min_by(|a, b| a.gate_spacing_m.total_cmp(&b.gate_spacing_m))?;
        let gate_km = finest.gate_spacing_m / 1000.0;
        let first_km = (finest.first_gate_m / 1000.0).rem_euclid(gate_km) - gate_km;
        let gates = ((echo_reach_km(volume, field) - first_km) / gate_km) as usize + 2;
        let (rays, phase) = even_rays(volume);
        let step = DVec2::new(gate_km, 360.0 / rays as f64);
        let texels = Texels { first: DVec2::new(first_km, phase - step.y), step, counts: [gates, rays + 2] };
        let periods = wraps(&field.levels).map(|wrap| wrap.period);
        let can_filter = field.index.blend != Blend::Nearest && gates.max(rays + 2) <= MAX_SIDE;
        Some(Self {
            reach_km: volume.reach_m() / 1000.0,
            heights_km: (0..=HEIGHT_STEPS).map(height).collect(),
            texels: can_filter.then_some(texels),
            jump: match field.index.blend {
                Blend::Nearest => 0.0,
                Blend::Circular => periods.fold(f64::INFINITY, f64::min) / 2.0,
                _ => f64::INFINITY,
            },
            // Rays and sweeps lie much further apart than gates do.
            cell_km: (2.0 * gate_km).clamp(0.2, gate_km.max(0.6)),
            bounds: OnceCell::new(),
        })
    }

    /// Takes an index of [`square`] to km east or north of the radar: `[scale, offset]`.
    pub fn km_from_index(&self) -> [f64; 2] {
        [self.reach_km / RADIUS as f64, -self.reach_km]
    }
}

/// A slant range beyond which no gate has a value.
fn echo_reach_km(volume: &Sweeps, field: &LoadedField) -> f64 {
    let [across, down, _] = field.values.counts;
    let mut reach: f64 = 0.0;
    for (index, _, brick) in field.values.bricks.iter().rev() {
        let sweeps = &volume.sweeps[index / (across * down) * BRICK_SHAPE[2]..];
        for (sweep, codes) in sweeps.iter().zip(brick.codes.chunks(brick.shape[0] * brick.shape[1])) {
            let gates = sweep.gates.min((index % across + 1) * BRICK_SHAPE[0]);
            let end = (sweep.first_gate_m + sweep.gate_spacing_m * gates as f64) / 1000.0;
            if end > reach && codes.iter().any(|&code| code < RANGE_FOLDED_CODE) {
                reach = end;
            }
        }
    }
    reach
}

/// How many even rays make a turn, and the first one's azimuth. They follow the lowest sweep's, and
/// are twice as close where the radar's own are few and fall between them.
fn even_rays(volume: &Sweeps) -> (usize, f64) {
    let spacing = volume.sweeps.iter().map(|sweep| sweep.ray_spacing_deg).fold(90.0, f64::min);
    let rays = (360.0 / spacing).round();
    let angle = |azimuth: &u16| f64::from(*azimuth) / 36_000.0 * rays * std::f64::consts::TAU;
    let mean: DVec2 = volume.sweeps[0].azimuths.iter().map(|azimuth| DVec2::from_angle(angle(azimuth))).sum();
    let mut azimuths = volume.sweeps.iter().flat_map(|sweep| &sweep.azimuths);
    let is_even = azimuths.all(|azimuth| (angle(azimuth) - mean.to_angle()).cos() > 0.8);
    let count = if is_even || rays > 400.0 { rays } else { 2.0 * rays };
    (count as usize, (mean.to_angle().to_degrees() / rays).rem_euclid(360.0 / count))
}
