//! The demo's cyclone, against the equations of balance and a textbook's picture of one.

use std::{collections::BTreeMap, sync::Arc};

use skybrick_field::{Grid, Plane};
use skybrick_ingest::Level;

const G: f64 = 9.806_65;
const R: f64 = 287.05;
const KM_PER_DEGREE: f64 = 111.2;

type LonLat = [f64; 2];

/// The cyclone at one time.
struct Weather {
    grid: Arc<Grid>,
    levels: Arc<[Level]>,
    fields: BTreeMap<String, Vec<Plane>>,
}

impl Weather {
    fn new(hours: u8, names: &[&str]) -> Self {
        let time = format!("2000-01-0{}T{:02}", 1 + hours / 24, hours % 24).parse().ok();
        let mut stacks = skybrick_ingest::demo().stacks;
        stacks.retain(|stack| stack.time == time);
        let t = stacks.iter().find(|stack| stack.variable.name == "t").unwrap();
        let fields = (stacks.iter())
            .filter(|stack| [names, &["sp", "prmsl"]].concat().contains(&&*stack.variable.name))
            .map(|stack| (stack.variable.name.clone(), stack.planes(0..stack.levels.len()).unwrap()));
        Self { grid: t.grid.clone(), levels: t.levels.clone(), fields: fields.collect() }
    }

    fn value(&self, name: &str, level: usize, index: usize) -> f64 {
        self.fields[name][level].values[index].into()
    }

    fn hpa(&self, level: usize, index: usize) -> f64 {
        let Level::Hybrid { a_pa, b } = self.levels[level] else { panic!("the levels follow no terrain") };
        (a_pa + b * self.value("sp", 0, index)) / 100.0
    }

    /// Linear in the logarithm of pressure.
    fn in_column(&self, name: &str, index: usize, hpa: f64) -> f64 {
        let above = (1..self.levels.len()).find(|&level| self.hpa(level, index) < hpa).unwrap();
        let [low, high] = [above - 1, above].map(|level| (self.hpa(level, index) / hpa).ln());
        (self.value(name, above, index) * low - self.value(name, above - 1, index) * high) / (low - high)
    }

    fn bilinear(&self, place: LonLat, value: impl Fn(usize) -> f64) -> f64 {
        let ([x, y], width) = (self.grid.index_at(place), self.grid.shape()[0]);
        let row = |start: usize| value(start) * (1.0 - x.fract()) + value(start + 1) * x.fract();
        let corner = y as usize * width + x as usize;
        row(corner) * (1.0 - y.fract()) + row(corner + width) * y.fract()
    }

    fn at(&self, name: &str, place: LonLat, hpa: f64) -> f64 {
        self.bilinear(place, |index| self.in_column(name, index, hpa))
    }

    /// For each m to the east and the north.
    fn gradient(&self, name: &str, place: LonLat, hpa: f64) -> [f64; 2] {
        let at = |offset| self.at(name, moved(place, offset), hpa);
        [[32.0, 0.0], [0.0, 32.0]].map(|[x, y]| (at([x, y]) - at([-x, -y])) / 64e3)
    }

    /// Where a score of the columns is highest, and that score.
    fn peak(&self, score: impl Fn(usize) -> f64) -> (LonLat, f64) {
        let (index, width) = (best(0..self.grid.point_count(), &score), self.grid.shape()[0]);
        (self.grid.lon_lat([index % width, index / width]), score(index))
    }

    /// Its place and its hPa.
    fn low(&self) -> (LonLat, f64) {
        let (place, score) = self.peak(|index| -self.value("prmsl", 0, index));
        (place, -score / 100.0)
    }
}

fn best<T: Copy>(among: impl Iterator<Item = T>, score: impl Fn(T) -> f64) -> T {
    among.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap()
}

/// The km within 1000 at which a score is highest.
fn best_km(score: impl Fn(f64) -> f64) -> f64 {
    best((-100..=100).map(|tens| 10.0 * f64::from(tens)), score)
}

fn moved([lon, lat]: LonLat, [east_km, north_km]: [f64; 2]) -> LonLat {
    [lon + east_km / KM_PER_DEGREE / lat.to_radians().cos(), lat + north_km / KM_PER_DEGREE]
}

#[test]
fn the_low_is_a_bomb_that_moves_north_east() {
    let lows = [0, 6, 12, 18, 24].map(|hours| Weather::new(hours, &[]).low());
    for pair in lows.windows(2) {
        let (([lon, lat], hpa), ([next_lon, next_lat], next_hpa)) = (pair[0], pair[1]);
        assert!(next_lon > lon + 1.0 && next_lat > lat + 1.0 && next_hpa < hpa, "{pair:?}");
    }
    assert!(lows[0].1 - lows[4].1 >= 24.0 && lows[4].1 > 950.0, "{lows:?}");
}

#[test]
fn columns_are_hydrostatic_and_stable_and_stand_on_mountains() {
    for hours in [0, 24] {
        let weather = Weather::new(hours, &["t", "gh"]);
        for index in (0..weather.grid.point_count()).step_by(7) {
            let mut height = weather.value("gh", 0, index);
            for level in 1..weather.levels.len() {
                let [(p0, t0), (p1, t1)] = [level - 1, level]
                    .map(|level| (weather.hpa(level, index), weather.value("t", level, index)));
                height += R / G * (t0 + t1) / 2.0 * (p0 / p1).ln();
                assert!(
                    (height - weather.value("gh", level, index)).abs() < 3.0,
                    "{hours} h, {index}, {p1} hPa"
                );
                assert!(t1 > t0 * (p1 / p0).powf(2.0 / 7.0), "unstable at {hours} h, {index}, {p1} hPa");
            }
        }
        assert!(weather.bilinear([-106.3, 39.0], |index| weather.value("sp", 0, index)) < 80e3);
    }
}

#[test]
fn winds_are_geostrophic_far_from_the_low_and_weaker_around_it() {
    let weather = Weather::new(12, &["u", "v", "gh"]);
    let winds = |offset, hpa| {
        let place = moved(weather.low().0, offset);
        let [x, y] = weather.gradient("gh", place, hpa);
        let coriolis = 2.0 * 7.292e-5 * place[1].to_radians().sin();
        [["u", "v"].map(|name| weather.at(name, place, hpa)), [-G / coriolis * y, G / coriolis * x]]
    };
    for offset in [[-1500.0, -400.0], [1600.0, 200.0], [900.0, -1200.0], [-900.0, 1200.0]] {
        for hpa in [600.0, 300.0, 200.0] {
            let [[u, v], [ug, vg]] = winds(offset, hpa);
            assert!(
                (u - ug).hypot(v - vg) < 1.0 + 0.07 * ug.hypot(vg),
                "{offset:?} {hpa}: {u} {v}, {ug} {vg}"
            );
        }
    }
    // The gradient wind, v² / r + f v = f vg, due south of the low.
    let [[u, _], [ug, _]] = winds([0.0, -300.0], 850.0);
    assert!((u * u / 300e3 / 0.95e-4 + u - ug).abs() < 0.2 * ug, "{u} {ug}");
}

#[test]
fn the_trough_tilts_west_and_the_low_is_in_the_jets_left_exit() {
    for hours in [0, 12, 24] {
        let weather = Weather::new(hours, &["u", "v", "gh"]);
        let (low, _) = weather.low();
        let troughs =
            [850.0, 500.0, 300.0].map(|hpa| best_km(|km| -weather.at("gh", moved(low, [km, 0.0]), hpa)));
        assert!(troughs[0] > troughs[1] && troughs[1] > troughs[2], "{hours} h: {troughs:?}");

        let (core, speed) = weather
            .peak(|index| weather.in_column("u", index, 275.0).hypot(weather.in_column("v", index, 275.0)));
        let [u, v] = ["u", "v"].map(|name| weather.at(name, core, 275.0));
        let [x, y] = [(low[0] - core[0]) * core[1].to_radians().cos(), low[1] - core[1]];
        let [ahead, left] = [u * x + v * y, u * y - v * x].map(|length| length * KM_PER_DEGREE / speed);
        assert!(
            (70.0..100.0).contains(&speed) && ahead > 100.0 && left > 100.0,
            "{hours} h: {speed} {ahead} {left}"
        );
    }
}

#[test]
fn fronts_lean_over_the_cold_air_and_the_cold_one_is_steeper_and_rains() {
    let weather = Weather::new(6, &["t", "prate"]);
    let (low, _) = weather.low();
    let across_cold = |km| moved(low, [km / 2.0, -500.0]);
    let cold = [875.0, 700.0].map(|hpa| best_km(|km| weather.gradient("t", across_cold(km), hpa)[0]) / 2.0);
    let warm =
        [875.0, 700.0].map(|hpa| best_km(|km| -weather.gradient("t", moved(low, [1200.0, km]), hpa)[1]));
    // These levels are 1.8 km apart.
    let runs = [cold[0] - cold[1], warm[1] - warm[0]].map(|km| km / 1.8);
    assert!((50.0..150.0).contains(&runs[0]) && (150.0..400.0).contains(&runs[1]), "1 in {runs:?}");

    let rain = |km| weather.bilinear(across_cold(km), |index| weather.value("prate", 0, index));
    let band = best_km(rain);
    assert!(rain(band) > 5.0 && (0.0..200.0).contains(&(band / 2.0 - cold[0])), "{band} {cold:?}");
}

#[test]
fn warm_air_and_cloud_wrap_around_a_dry_slot() {
    let weather = Weather::new(24, &["t", "r"]);
    let at = |name, offset, hpa| weather.at(name, moved(weather.low().0, offset), hpa);
    let cloud = [[800.0, 0.0], [0.0, 550.0], [-300.0, 0.0]].map(|offset| at("r", offset, 600.0));
    let slot = [[450.0, 0.0], [400.0, -600.0]].map(|offset| at("r", offset, 600.0));
    assert!(cloud.iter().all(|&r| r > 90.0) && slot.iter().all(|&r| r < 40.0), "{cloud:?} {slot:?}");
    // The occlusion is a tongue of warm air between two cold masses.
    let t = |km| at("t", [600.0 + km, 200.0], 850.0);
    let tongue = best_km(|km| t(km / 2.0)) / 2.0;
    assert!(t(tongue) > t(tongue - 300.0).max(t(tongue + 300.0)) + 2.0, "{tongue}");
}
