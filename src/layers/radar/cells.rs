//! The strongest storms of a radar or a mosaic, with what a warning rests on.

use glam::DVec2;
use serde::Serialize;
use skybrick_bricks::{LoadedField, Region};
use skybrick_field::{Column, Grid, beam};

use crate::{
    data::{Field, derived::columns_of, together},
    error::Wait,
    layers::{if_present, resolve::Resolver},
    scene::{Layer, Scene},
    work::pause,
    world::path,
};

const MOST_CELLS: usize = 12;
/// In kg/m²: a shower.
const LEAST_VIL: f64 = 5.0;
/// A cell has the greatest VIL this far around, and its figures come from this far around.
const PEAK_KM: f64 = 6.0;
const CELL_KM: f64 = 10.0;
/// Above the radar. Higher up, the outflow's divergence would pass for rotation.
const ROTATION_TOP_M: f64 = 7000.0;
/// Peaks are sought on the finest tier that has no more columns.
const MOST_COLUMNS: usize = 2 << 20;

/// Its figures are the greatest within it, as far as the dataset and the scene allow them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Cell {
    pub lon: f64,
    pub lat: f64,
    pub dbz: Option<f64>,
    pub top_m: Option<f64>,
    pub vil: Option<f64>,
    pub hail_mm: Option<f64>,
    pub hail_probability: Option<f64>,
    /// Cyclonic azimuthal shear, in 1/s.
    pub rotation: Option<f64>,
}

/// The columns within `km` of a place.
fn columns_around(grid: &Grid, place: [f64; 2], km: f64) -> impl Iterator<Item = Column> {
    let corners = [[-km, -km], [km, -km], [-km, km], [km, km]];
    let corners = corners.map(|corner| DVec2::from(grid.index_at(path::offset(place, corner.into()))));
    let [low, high] =
        [DVec2::min, DVec2::max].map(|pick| corners.into_iter().reduce(pick).unwrap_or_default());
    let along = |axis: usize| low[axis] as usize..(high[axis] as usize + 2).min(grid.shape()[axis]);
    let (across, rows) = (along(0), along(1));
    let all = rows.flat_map(move |j| across.clone().map(move |i| [i, j]));
    all.filter(move |&column| {
        column[0] < grid.row_length(column[1]) && path::km_between(place, grid.lon_lat(column)).length() <= km
    })
}

/// The strongest first.
async fn peaks(vil: LoadedField) -> Vec<[f64; 2]> {
    let mut wet = Vec::new();
    for &stack in &vil.region.stacks {
        let values = columns_of(&vil.grid, stack).map(|(_, column)| (vil.values.at(column, 0), column));
        wet.extend(values.filter(|(value, _)| *value >= LEAST_VIL));
        pause().await;
    }
    wet.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut peaks: Vec<[f64; 2]> = Vec::new();
    for (value, column) in wet {
        let place = vil.grid.lon_lat(column);
        if peaks.iter().all(|&peak| path::km_between(peak, place).length() > CELL_KM) {
            let is_greatest =
                !columns_around(&vil.grid, place, PEAK_KM).any(|other| vil.values.at(other, 0) > value);
            peaks.extend(is_greatest.then_some(place));
            pause().await;
        }
        if peaks.len() == MOST_CELLS {
            break;
        }
    }
    peaks
}

/// Whether a place is within the cell of `peaks[n]`, and no nearer to another.
fn belongs(peaks: &[[f64; 2]], n: usize, place: [f64; 2]) -> bool {
    let own = path::km_between(peaks[n], place).length();
    own <= CELL_KM && peaks.iter().all(|&peak| path::km_between(peak, place).length() >= own)
}

/// `shear` is on sweeps, and whole.
fn rotation(shear: &LoadedField, peaks: &[[f64; 2]], n: usize) -> Option<f64> {
    let (volume, grid) = (shear.levels.sweeps()?, &shear.grid);
    let around =
        Vec::from_iter(peaks.iter().map(|&peak| DVec2::from(grid.projection.forward(grid.earth, peak))));
    let (centre, radius_m, mut most) = (around[n], 1000.0 * CELL_KM, f64::NAN);
    for (level, sweep) in volume.sweeps.iter().enumerate() {
        let gate = |gate: usize| {
            let [distance_m, height_m] = beam::distance_and_height(
                sweep.first_gate_m + sweep.gate_spacing_m * gate as f64,
                sweep.elevation_deg,
            );
            ((distance_m - centre.length()).abs() <= radius_m && height_m <= ROTATION_TOP_M)
                .then_some((gate, distance_m))
        };
        let gates = Vec::from_iter((0..sweep.gates).filter_map(gate));
        for ray in 0..sweep.azimuths.len() {
            let way = DVec2::from(sweep.azimuth_deg(ray).to_radians().sin_cos());
            for &(gate, distance_m) in gates.iter().take_while(|_| centre.perp_dot(way).abs() <= radius_m) {
                let own = centre.distance(way * distance_m);
                if own <= radius_m && around.iter().all(|peak| peak.distance(way * distance_m) >= own) {
                    most = most.max(shear.values.at([gate, ray], level) * peaks[n][1].signum());
                }
            }
        }
    }
    Some(most).filter(|most| !most.is_nan())
}

impl Resolver {
    /// Of the layer's dataset at the scene's time, by their VIL from the greatest down.
    pub fn cells(&mut self, scene: &Scene, layer: &Layer) -> Result<Vec<Cell>, Wait> {
        let time = self.time_of(scene)?;
        let mut field = |name| self.field_on(scene, &layer.with_variable(name), time, None);
        let vil = field("vil");
        let names =
            ["composite_reflectivity", "echo_top", "vil", "hail_size", "hail_probability", "azimuthal_shear"];
        let fields = together(names.into_iter().map(|name| if_present(field(name))));
        let (vil, fields) = (vil?, fields?);

        let (index, key) = (&*vil.index, (vil.id, "peaks"));
        if !self.mark_cache.has(&key) {
            let last = index.values.tiers.len() - 1;
            let tier =
                (0..last).find(|tier| index.grid.point_count() >> (2 * tier) <= MOST_COLUMNS).unwrap_or(last);
            let loaded = vil.load(&mut self.cache, Region::whole(index, tier, 0..1))?;
            self.mark_cache.start(key, peaks(loaded));
        }
        let peaks = self.mark_cache.advance::<Vec<[f64; 2]>>(&key, &mut self.cache)?;
        let figures = together(fields.iter().map(|field| match field {
            Some(field) if !peaks.is_empty() => self.greatest_in(field, &peaks),
            _ => Ok(vec![None; peaks.len()]),
        }))?;
        let cell = |(n, &[lon, lat]): (usize, &[f64; 2])| {
            let [dbz, top_m, vil, hail_mm, hail_probability, rotation] =
                std::array::from_fn(|figure| figures[figure][n]);
            Cell { lon, lat, dbz, top_m, vil, hail_mm, hail_probability, rotation }
        };
        let mut cells = Vec::from_iter(peaks.iter().enumerate().map(cell));
        cells.sort_by(|a, b| b.vil.unwrap_or(0.0).total_cmp(&a.vil.unwrap_or(0.0)));
        Ok(cells)
    }

    /// For each peak's cell.
    fn greatest_in(&mut self, field: &Field, peaks: &[[f64; 2]]) -> Result<Vec<Option<f64>>, Wait> {
        let (index, key) = (&*field.index, (field.id, peaks.to_vec()));
        if !self.mark_cache.has(&key) {
            let (levels, is_polar) = (0..index.levels.count(), index.levels.sweeps().is_some());
            // Finding a cell's own columns takes longer than this is asked again while its bricks come.
            let corners = |&peak| {
                super::matching::square(2)
                    .map(move |at| (path::offset(peak, at.as_dvec2() * CELL_KM / 1.8), 0.0))
            };
            let loaded = match is_polar {
                true => field.load(&mut self.cache, Region::whole(index, 0, levels))?,
                false => {
                    field.load_around(&mut self.cache, &Vec::from_iter(peaks.iter().flat_map(corners)))?
                }
            };
            let peaks = peaks.to_vec();
            self.mark_cache.start(key.clone(), async move {
                let mut figures = Vec::new();
                for (n, &peak) in peaks.iter().enumerate() {
                    let own = |column: &Column| belongs(&peaks, n, loaded.grid.lon_lat(*column));
                    let values = || {
                        columns_around(&loaded.grid, peak, CELL_KM)
                            .filter(own)
                            .filter_map(|at| loaded.values.point(at, 0).ok())
                    };
                    figures.push(if is_polar {
                        rotation(&loaded, &peaks, n)
                    } else {
                        values().reduce(f64::max)
                    });
                    pause().await;
                }
                figures
            });
        }
        Ok(Vec::clone(&*self.mark_cache.advance(&key, &mut self.cache)?))
    }
}
