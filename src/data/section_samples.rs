//! A field's exact samples over a sheet.

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, LoadedArray, LoadedField, ObjectId, Region};
use skybrick_field::{Blend, Column, Grid, Missing, VerticalAxis};

use super::{Field, member_rasters::MemberRasters, raster::Raster, weighted, wraps};
use crate::world::{sheet::Sheet, space::Space};

/// Just below 0 dBZ, so that contours close around an echo.
pub const NO_ECHO_DBZ: f64 = -1e-3;

/// All that decides [`SectionSamples`].
#[derive(Clone, PartialEq)]
pub struct SectionKey {
    pub field: ObjectId,
    pub tier: usize,
    pub sheet: Sheet,
}

pub struct SectionSamples {
    pub key: SectionKey,
    pub raster: Raster,
    /// Why each of a wall's points has no value.
    pub gaps: Vec<Option<Missing>>,
    /// The row of the ground at each of a wall's posts, or NaN. The raster goes on below it.
    pub ground: Vec<f64>,
    pub is_echo: bool,
    /// Of an ensemble, whose statistic `raster` has only at the points themselves.
    pub members: Option<MemberRasters>,
}

impl PartialEq for SectionSamples {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// The ground's pressure in Pa or height in m, or NaN. As with values, `array` is bilinear.
fn surface_at(grid: &Grid, array: Option<&LoadedArray>, lon_lat: [f64; 2]) -> f64 {
    let Some(array) = array else { return f64::NAN };
    let shares = weighted(grid, lon_lat).map(|(column, weight)| weight * array.at(column, 0));
    shares.reduce(|a, b| a + b).unwrap_or(f64::NAN)
}

/// The exact value at `position`, in Pa or m of the field's own axis, unless the ground hides it.
pub fn sample_above_ground(field: &LoadedField, lon_lat: [f64; 2], position: f64) -> Result<f64, Missing> {
    let ground = surface_at(&field.grid, field.ground.as_ref(), lon_lat);
    let is_below =
        if field.levels.axis() == VerticalAxis::Pressure { position > ground } else { position < ground };
    if is_below { Err(Missing::BelowBottom) } else { field.sample(lon_lat, position) }
}

/// NaN where a sample is missing.
pub fn number_of(field: &LoadedField, sample: Result<f64, Missing>) -> f64 {
    let is_clear = sample == Err(Missing::NoEcho) && field.index.blend == Blend::Echo;
    sample.unwrap_or(if is_clear { NO_ECHO_DBZ } else { f64::NAN })
}

/// The columns around a place, or the nearest ones if it lies outside.
fn columns_near(grid: &Grid, lon_lat: [f64; 2]) -> [Column; 4] {
    let [i, j] = grid.index_at(lon_lat);
    [0, 1, 2, 3].map(|corner| {
        let row = ((j + f64::from(corner / 2)) as usize).min(grid.y.count() - 1);
        let length = grid.row_length(row);
        let column = (i * length as f64 / grid.x.count() as f64 + f64::from(corner % 2)) as usize;
        [if grid.wraps { column % length } else { column.min(length - 1) }, row]
    })
}

impl SectionKey {
    /// The bricks that it needs.
    pub fn region(&self, space: &Space, field: &Field, axis: VerticalAxis) -> Region {
        let (sheet, index, [nx, ny]) = (&self.sheet, &field.index, self.sheet.size());
        let positions = [0, ny - 1].map(|row| field.own_position(sheet.position_of(row, axis)));
        // A level's points are about a cell apart, so a few of them meet every brick.
        let [across, down] = if sheet.posts().is_empty() { [8, 8] } else { [1, usize::MAX] };
        let sparse = |count: usize, step| (0..count).step_by(step).chain([count - 1]);
        let places =
            sparse(ny, down).flat_map(|j| sparse(nx, across).map(move |i| sheet.lon_lat(space, [i, j])));
        let (grid, mut columns) = (index.grid.thinned(1 << self.tier), Vec::new());
        match index.levels.thinned(1 << self.tier).sweeps() {
            None => places.for_each(|lon_lat| columns.extend(columns_near(&grid, lon_lat))),
            Some(volume) => {
                let range = |lon_lat| volume.beam_coordinates(&grid, lon_lat, positions[1]).range_m;
                let farthest = places.map(range).fold(0.0, f64::max);
                let gates =
                    volume.sweeps.iter().map(|it| (farthest - it.first_gate_m) / it.gate_spacing_m + 2.0);
                let (gates, [all, rays]) = (gates.fold(1.0, f64::max) as usize, grid.shape());
                for ray in (0..rays).step_by(BRICK_SHAPE[1]) {
                    columns.extend((0..gates.min(all)).step_by(BRICK_SHAPE[0]).map(|gate| [gate, ray]));
                }
            }
        }
        Region::around(self.tier, columns, Region::levels_between(index, positions))
    }
}

impl SectionSamples {
    pub async fn new(
        key: SectionKey,
        space: &Space,
        field: &Field,
        loaded: &LoadedField,
        axis: VerticalAxis,
    ) -> Self {
        let (sheet, blend) = (&key.sheet, field.index.blend);
        let positions: Vec<f64> =
            (0..sheet.size()[1]).map(|row| field.own_position(sheet.position_of(row, axis))).collect();
        let periods = wraps(&loaded.levels).map(|wrap| wrap.period);
        let jump = periods.fold(if blend == Blend::Nearest { 0.0 } else { f64::MAX }, |a, b| a.min(b / 2.0));

        let (mut gaps, is_echo) = (Vec::new(), blend == Blend::Echo);
        let raster = Raster::new(sheet.size(), jump, &mut |index| {
            let (lon_lat, position) = (sheet.lon_lat(space, index), positions[index[1]]);
            let sample = match sheet {
                Sheet::Level { level: Some(_), .. } => sample_above_ground(loaded, lon_lat, position),
                _ => loaded.sample(lon_lat, position),
            };
            gaps.extend(sheet.posts().first().map(|_| sample.err()));
            number_of(loaded, sample)
        })
        .await;
        // A model's own levels follow the ground, and its lowest is hardly above it.
        let lowest = loaded.coordinate.as_ref().filter(|_| field.relation.is_none());
        let surface = loaded.ground.as_ref().or(lowest);
        let ground = sheet.posts().iter().map(|post| surface_at(&loaded.grid, surface, post.point.lon_lat));
        let ground = ground.map(|si| sheet.row(si / axis.si_per_unit())).collect();
        Self { key, raster, gaps, ground, is_echo, members: None }
    }

    /// The value at a position, or NaN.
    pub fn at(&self, position: DVec2) -> f64 {
        let between = self.raster.at(position);
        let exact = self.members.as_ref().filter(|_| !between.is_nan()).map(|members| members.at(position));
        exact.filter(|value| !value.is_nan()).unwrap_or(between)
    }

    /// Only of a wall: a level has no values below the ground.
    pub fn is_underground(&self, position: DVec2) -> bool {
        self.ground.get((position.x + 0.5) as usize).is_some_and(|&row| position.y < row)
    }

    /// The value at a position, or NaN where it is missing, underground or outside the levels of `clip`.
    pub fn shown_at(&self, position: DVec2, clip: Option<[f64; 2]>) -> f64 {
        let is_clipped =
            clip.is_some() && self.key.sheet.level(position.y).is_some_and(|at| !is_within(at, clip));
        if is_clipped || self.is_underground(position) { f64::NAN } else { self.at(position) }
    }
}

pub fn is_within(level: f64, clip: Option<[f64; 2]>) -> bool {
    clip.is_none_or(|[a, b]| (a.min(b) * (1.0 - 1e-9)..=a.max(b) * (1.0 + 1e-9)).contains(&level))
}
