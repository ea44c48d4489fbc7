//! The fields that a layer's parcels move in, and where those start.

use skybrick_bricks::Region;
use skybrick_field::{Grid, Time, VerticalAxis};

use crate::{
    data::{
        Field,
        derived::has_columns,
        flow::{Journey, Motion},
        together, weighted,
    },
    error::{Wait, absent},
    layers::{barbs::wind_components, resolve::Resolver},
    scene::{Convention, Layer, Scene, Seeds},
};

/// Seeds over a wider box are followed on a coarser tier, or they would fetch a whole run.
const MOST_COLUMNS: f64 = 256.0;
/// A column is searched for a surface at this many levels.
const SEARCHED_LEVELS: u32 = 32;

impl Resolver {
    /// The layer that stands for the rate at which air changes its Pa or m on `axis`, if the dataset tells.
    pub fn vertical_motion(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        axis: VerticalAxis,
    ) -> Result<Option<Layer>, Wait> {
        let (dataset, own) = self.variable_of(scene, layer)?;
        let manifest = self.cache.manifest(dataset)?;
        let aloft = || manifest.variables.iter().filter(|it| !it.surface && it.axis == own.axis);
        let [omega, upward] =
            ["omega", "upward_wind"].map(|id| aloft().find(|it| Convention::of(it).id == id));
        // Hydrostatic: ω = -ρgw.
        let weight = "(gravity * pressure / temperature / 287.05)";
        let name = match (axis, omega, upward) {
            (VerticalAxis::Pressure, Some(rate), _) | (VerticalAxis::Height, _, Some(rate)) => {
                Some(rate.name.clone())
            }
            _ if manifest.variable("temperature").is_err() || own.axis == VerticalAxis::Height => None,
            (VerticalAxis::Pressure, _, upward) => upward.map(|it| format!("= -\"{}\" * {weight}", it.name)),
            (VerticalAxis::Height, omega, _) => omega.map(|it| format!("= -\"{}\" / {weight}", it.name)),
        };
        Ok(name.map(|name| layer.with_variable(&name)))
    }

    /// For a layer that has its `start` and `hours`. It ends early where the data do.
    pub fn journey(&mut self, scene: &Scene, layer: &Layer, axis: VerticalAxis) -> Result<Journey, Wait> {
        let (mut parts, _) = wind_components(self, scene, layer)?;
        let (dataset, wind) = self.variable_of(scene, &parts[0])?;
        let manifest = self.cache.manifest(dataset)?;
        let aloft = |name: &str| {
            manifest.variable(name).is_ok_and(|it| !it.surface).then(|| layer.with_variable(name))
        };
        let is_moist = layer.moist && axis == VerticalAxis::Pressure && layer.hours > Some(0.0);
        let (rate, theta) = (self.vertical_motion(scene, &parts[0], axis)?, aloft("potential_temperature"));
        let (motion, more) = match (rate, theta, aloft("dew_point").filter(|_| is_moist)) {
            (Some(rate), ..) => (Motion::Kinematic, vec![rate]),
            (None, Some(theta), Some(dew_point)) => (Motion::Moist, vec![theta, dew_point]),
            (None, Some(theta), None) => (Motion::Isentropic, vec![theta]),
            (None, None, _) => (Motion::Level, Vec::new()),
        };
        parts.extend(more.into_iter().chain(layer.painter()));

        let (start, mut seconds) =
            (layer.start.map_or_else(|| self.time_of(scene), Ok)?, 3600.0 * layer.hours.unwrap_or(0.0));
        let mut times = self.times_of(dataset, &wind)?;
        let after = |time: &Time| (time.seconds() - start.seconds()) as f64 * seconds.signum();
        if layer.steady == Some(true) {
            times = vec![self.time_of(scene)?];
        } else {
            times.sort_by(|a, b| after(a).total_cmp(&after(b)));
            let Some(first) =
                times.iter().rposition(|time| after(time) <= 0.0).filter(|first| first + 1 < times.len())
            else {
                let side = if seconds < 0.0 { "before" } else { "after" };
                return absent(format!("trajectories need winds at {start} and {side} it"));
            };
            let last = times.iter().position(|time| after(time) >= seconds.abs()).unwrap_or(times.len() - 1);
            times = times[first..=last.max(first + 1)].into();
            seconds = after(&times[times.len() - 1]).min(seconds.abs()).copysign(seconds);
        }
        let at = |time: Time| {
            let fields = together(parts.iter().map(|part| self.field_on(scene, part, time, Some(axis))))?;
            if !has_columns(&fields[0].index) {
                return absent("trajectories need winds on levels");
            }
            let aligned = fields.iter().map(|field| self.cache.derived.aligned(field, &fields[0]));
            Ok(((time.seconds() - start.seconds()) as f64, aligned.collect()))
        };
        Ok(Journey { start, seconds, motion, times: together(times.into_iter().map(at))? })
    }
}

impl Seeds {
    /// Evenly through its box, by area and by ln p or height. Levels are in Pa or m.
    fn scattered(&self, axis: VerticalAxis) -> Vec<[f64; 3]> {
        let (Some([west, east]), Some(lat), Some(level)) = (self.lon, self.lat, self.level) else {
            return Vec::new();
        };
        let spans = [
            [west, if east < west { east + 360.0 } else { east }],
            lat.map(|degrees| degrees.to_radians().sin()),
            level.map(|level| axis.upward(level * axis.si_per_unit())),
        ];
        let seed = |n: usize| {
            let shares = crate::data::evenly(n);
            let [lon, sine, upward] =
                [0, 1, 2].map(|k| spans[k][0] + (spans[k][1] - spans[k][0]) * shares[k]);
            [lon, sine.asin().to_degrees(), axis.position(upward)]
        };
        (1..=self.count.unwrap_or(0)).map(seed).collect()
    }

    /// Of the winds' grid.
    pub fn tier(&self, grid: &Grid) -> usize {
        let (Some([west, east]), Some([south, north]), true) = (self.lon, self.lat, self.points.is_empty())
        else {
            return 0;
        };
        let cell = grid.y.mean_step();
        let cell =
            if grid.projection.is_in_degrees() { cell } else { (cell / grid.earth.radius_m).to_degrees() };
        let width = if east < west { east + 360.0 - west } else { east - west };
        let columns =
            ((north - south) * width).abs().min(grid.point_count() as f64 * cell * cell).sqrt() / cell;
        (columns / MOST_COLUMNS).log2().ceil() as usize
    }

    /// Each a longitude, a latitude, and Pa or m. `surface` is the field that `on` names.
    pub fn places(
        &self,
        resolver: &mut Resolver,
        axis: VerticalAxis,
        surface: Option<&Field>,
    ) -> Result<Vec<[f64; 3]>, Wait> {
        if !self.points.is_empty() {
            return Ok(self
                .points
                .iter()
                .map(|&[lon, lat, level]| [lon, lat, level * axis.si_per_unit()])
                .collect());
        }
        let seeds = self.scattered(axis);
        let (Some(field), Some(on), Some(level)) = (surface, &self.on, self.level) else { return Ok(seeds) };
        let (index, ends) = (&field.index, level.map(|level| level * axis.si_per_unit()));
        if !has_columns(index) {
            return absent("seeds can lie only on a surface of a field on levels");
        }
        let tier = self.tier(&index.grid).min(index.values.tiers.len() - 1);
        let grid = index.grid.thinned(1 << tier);
        let columns = seeds.iter().flat_map(|&[lon, lat, _]| weighted(&grid, [lon, lat])).map(|it| it.0);
        let loaded = field
            .load(&mut resolver.cache, Region::around(tier, columns, Region::levels_between(index, ends)))?;
        let [bottom, top] = ends.map(|position| axis.upward(position));
        let onto_surface = |&[lon, lat, position]: &[f64; 3]| {
            let excess =
                |upward: f64| loaded.sample([lon, lat], axis.position(upward)).unwrap_or(f64::NAN) - on.value;
            let levels = (0..=SEARCHED_LEVELS)
                .map(|n| bottom + (top - bottom) * f64::from(n) / f64::from(SEARCHED_LEVELS));
            let samples = Vec::from_iter(levels.map(|upward| [upward, excess(upward)]));
            let crossing = |[a, b]: [[f64; 2]; 2]| a[0] + (b[0] - a[0]) * a[1] / (a[1] - b[1]);
            let pairs = samples.windows(2).filter(|pair| pair[0][1] * pair[1][1] < 0.0);
            let away = |upward: &f64| (upward - axis.upward(position)).abs();
            let nearest =
                pairs.map(|pair| crossing([pair[0], pair[1]])).min_by(|a, b| away(a).total_cmp(&away(b)))?;
            Some([lon, lat, axis.position(nearest)])
        };
        Ok(seeds.iter().filter_map(onto_surface).collect())
    }
}
