//! Takes a part of the input: some variables, times, levels or an area.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    str::FromStr,
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use skybrick_field::{Grid, Time, is_level_type, radar::without_repeat};

use super::{BoundingBox, Contents, Label, Part, crop::Crop, terrain};
use crate::{Error, Level, Quantity, Remark, Site, Standard, derive};

/// The largest grid that is stored within a conversion's memory.
const MOST_POINTS: usize = 32_000_000;

/// An empty list takes all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub variables: Vec<String>,
    /// In hPa for pressure levels and, over a ground at 1000 hPa, for hybrid ones; in m for heights;
    /// in degrees for sweeps; else level numbers.
    pub levels: Vec<Span<f64>>,
    pub times: Vec<Span<Time>>,
    pub run: Option<Time>,
    pub area: Option<BoundingBox>,
    /// Keeps every so many rays and gates, or rows and columns.
    pub thin: Option<usize>,
    /// Where the radar stands, whatever its files say.
    pub site: Option<Site>,
}

/// One value, or all from one to another, written `A..B` in either order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<T>(T, T);

impl<T: Copy + PartialOrd> Span<T> {
    pub fn at(value: T) -> Self {
        Self(value, value)
    }

    /// The lesser first.
    pub fn ends(&self) -> [T; 2] {
        [self.0, self.1]
    }

    pub fn contains(&self, value: &T) -> bool {
        (self.0..=self.1).contains(value)
    }
}

impl<T: FromStr<Err: Display> + PartialOrd> FromStr for Span<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse =
            |end: &str| end.trim().parse::<T>().map_err(|cause| format!("{cause}; give one value or A..B"));
        let (a, b) = text.split_once("..").unwrap_or((text, text));
        let (a, b) = (parse(a)?, parse(b)?);
        Ok(if a <= b { Self(a, b) } else { Self(b, a) })
    }
}

/// Which derived fields to make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    All,
    Named(BTreeSet<String>),
}

impl Wanted {
    pub fn includes(&self, label: &Label) -> bool {
        let name = without_repeat(&label.variable.name);
        match self {
            Self::All => true,
            Self::Named(names) => {
                names.contains(name) || names.contains(&format!("{name}@{}", label.level_type))
            }
        }
    }

    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Named(a), Self::Named(b)) => Self::Named(&a | &b),
            _ => Self::All,
        }
    }
}

impl Selection {
    pub fn wanted(&self) -> Wanted {
        if self.variables.is_empty() {
            Wanted::All
        } else {
            Wanted::Named(self.variables.iter().map(|name| without_repeat(name).into()).collect())
        }
    }

    /// Keeps what is selected, and what places it or is needed to derive it; the latter is hidden.
    pub fn apply(&self, contents: &mut Contents) -> Result<(), Error> {
        self.join_volumes(contents)?;
        let parts = &mut contents.parts;
        let undated = |label: &Label| label.is_constant() || label.time.is_none();
        if let Some(run) = self.run {
            let keep = |label: &Label| undated(label) || label.run.is_none_or(|own| own == run);
            narrow(parts, "--run", |label| label.run, keep)?;
        }
        if !self.times.is_empty() {
            let selected = |time: Option<Time>| {
                self.times.iter().any(|span| (Some(span.0)..=Some(span.1)).contains(&time))
            };
            narrow(parts, "--times", |label| label.time, |label| undated(label) || selected(label.time))?;
            let only_places = |part: &&mut Part| part.label.is_constant() && !selected(part.label.time);
            parts.iter_mut().filter(only_places).for_each(|part| part.label.hide());
        }
        if !self.variables.is_empty() {
            self.keep_variables(contents)?;
        }
        if !self.levels.is_empty() {
            self.keep_levels(&mut contents.parts)?;
        }
        self.area.map_or(Ok(()), |area| crop(&mut contents.parts, area))?;
        if let Some(stride) = self.thin.filter(|&stride| stride > 1) {
            contents.parts = contents.parts.drain(..).map(|part| part.thinned(stride)).collect();
        }
        let refusal = |Part { label, origin, .. }: &Part| {
            Some(format!("{origin}: {}: {}", label.variable.name, too_large(&label.grid)?))
        };
        contents.parts.iter().find_map(refusal).map_or(Ok(()), |why| Err(Error::Unsupported(why)))
    }

    fn join_volumes(&self, contents: &mut Contents) -> Result<(), Error> {
        /// People round elevations to a tenth of a degree, and antennas miss them by as much.
        const SLACK_DEG: f64 = 0.15;
        let refuse = |why: &str| Err(Error::Unsupported(why.into()));
        match (contents.volumes.is_empty(), self.site, self.area) {
            (true, None, _) => return Ok(()),
            (true, ..) => return refuse("--site places a radar's polar volumes, and the input has none"),
            (_, _, Some(_)) => {
                return refuse("--bbox cannot cut a polar volume; --thin and --levels make it smaller");
            }
            _ => {}
        }
        let within =
            |Span(low, high): &Span<f64>, at: f64| (low - SLACK_DEG..=high + SLACK_DEG).contains(&at);
        contents.join_volumes(self.site, |at| {
            self.levels.is_empty() || self.levels.iter().any(|span| within(span, at))
        })?;
        if contents.parts.is_empty() {
            return refuse("--levels matches no sweep of the input; it takes elevations in degrees");
        }
        Ok(())
    }

    fn keep_variables(&self, contents: &mut Contents) -> Result<(), Error> {
        let (mut depths, has_depth) = (BTreeMap::new(), depth_test(&contents.parts));
        let is_shown = |label: &Label| !label.variable.hidden && (label.is_surface() || has_depth(label));
        for Part { label, .. } in contents.parts.iter().filter(|part| is_shown(&part.label)) {
            let key = (label.variable.name.clone(), label.level_type.clone(), label.variable.standard_name());
            *depths.entry(key).or_insert(0) += label.levels.len();
        }
        let (mut chosen, mut ingredients, mut absent) = (BTreeSet::new(), Vec::new(), Vec::new());
        for asked in &self.variables {
            let whole = without_repeat(asked);
            let (name, on) = whole.split_once('@').map_or((whole, None), |(name, on)| (name, Some(on)));
            let found = (depths.iter().rev())
                .filter(|((own, _, standard), _)| own == name || *standard == Some(name))
                .filter(|((_, level_type, _), _)| on.is_none_or(|on| is_level_type(level_type, on)))
                .max_by_key(|(_, depth)| **depth);
            // Other jobs may bring the heights that make a volume of this one's.
            if on.is_none_or(|on| on == Level::ABOVE_GROUND)
                && found.is_none_or(|((_, level_type, _), _)| is_level_type(level_type, Level::ABOVE_GROUND))
            {
                chosen.insert((name, Level::ABOVE_GROUND));
            }
            match (found, Standard::named(name)) {
                (Some(((name, level_type, _), _)), _) => drop(chosen.insert((name, level_type))),
                (None, Some(standard)) => ingredients.extend(derive::ingredients(standard.quantity)),
                (None, None) => absent.push(asked),
            }
        }
        let is_chosen =
            |label: &Label| chosen.contains(&(without_repeat(&label.variable.name), &*label.level_type));
        let is_ingredient =
            |label: &Label| ingredients.iter().any(|&quantity| label.variable.measures(quantity));
        let orography = contents.parts.iter().any(|part| part.label.variable.measures(Quantity::Orography))
            && !contents.parts.iter().any(|part| part.label.variable.measures(Quantity::SurfacePressure));
        let keep = |label: &Label| {
            let finds_ground = orography && label.variable.measures(Quantity::GeopotentialHeight);
            is_chosen(label) || is_ingredient(label) || label.is_coordinate() || finds_ground
        };

        // One command line may serve a run's every file, so a name may be absent from a file that
        // holds nothing else. Where other variables would be dropped, it is more likely a slip.
        let drops = contents.parts.iter().any(|part| !keep(&part.label) && has_depth(&part.label));
        let takes = contents.parts.iter().any(|part| is_chosen(&part.label) || is_ingredient(&part.label));
        if drops && !(takes && absent.is_empty()) {
            let known: BTreeSet<&str> = depths.keys().map(|(name, ..)| without_repeat(name)).collect();
            let name = absent.first().copied().unwrap_or(&self.variables[0]);
            let why = contents.skipped.iter().find(|skipped| skipped.name == *name);
            let why = why.map(|skipped| format!(" ({})", skipped.reason)).unwrap_or_default();
            let known = Vec::from_iter(known).join(", ");
            return Err(Error::Unsupported(format!(
                "the input has no variable \"{name}\"{why}; it has {known}"
            )));
        }
        contents.parts.retain(|part| keep(&part.label));
        contents.parts.iter_mut().filter(|part| !is_chosen(&part.label)).for_each(|part| part.label.hide());
        contents.skipped.extend(
            absent.into_iter().map(|name| Remark { reason: "not in this input".into(), name: name.clone() }),
        );
        Ok(())
    }

    fn keep_levels(&self, parts: &mut Vec<Part>) -> Result<(), Error> {
        // Files round their levels, as 0.4 hPa in single precision.
        let within = |Span(low, high): &Span<f64>, at: f64| {
            at >= low - 1e-6 * low.abs() && at <= high + 1e-6 * high.abs()
        };
        let selected = |level: Level| {
            let at = match level {
                Level::Surface | Level::Sweep { .. } => return true,
                Level::Pressure { pa } => pa / 100.0,
                Level::Hybrid { a_pa, b } => a_pa / 100.0 + b * 1000.0,
                Level::Height { m } | Level::AboveGround { m } | Level::HybridHeight { a_m: m, .. } => m,
                Level::Model { number } => number,
            };
            self.levels.iter().any(|span| within(span, at))
        };
        let test = depth_test(parts);
        let has_depth = |parts: &[Part]| parts.iter().any(|part| test(&part.label));
        let had_depth = has_depth(parts);
        parts.retain_mut(|part| {
            let kept: Vec<usize> =
                (0..part.planes.count()).filter(|&at| selected(part.label.levels[at])).collect();
            *part = part.select(&kept);
            !kept.is_empty()
        });
        if had_depth && !has_depth(parts) {
            let units = "hPa for pressure and hybrid levels, m for heights, else level numbers";
            return Err(Error::Unsupported(format!(
                "--levels matches no level of the input; it takes {units}"
            )));
        }
        Ok(())
    }
}

/// What to do about a grid that is past the limit.
fn too_large(grid: &Grid) -> Option<String> {
    let [nx, ny] = grid.shape();
    let stride = (1..).find(|&stride| nx.div_ceil(stride) * ny.div_ceil(stride) <= MOST_POINTS)?;
    (stride > 1).then(|| {
        format!(
            "its grid of {nx} × {ny} points is over {} million, the limit for 1 GB of memory; take a part \
             with --bbox, or thin it {stride} times with --thin",
            MOST_POINTS / 1_000_000
        )
    })
}

/// Whether one of `parts` is on levels, and not just at heights above the ground that make no volume.
fn depth_test(parts: &[Part]) -> impl Fn(&Label) -> bool + use<> {
    let volumes = terrain::volumes(parts);
    move |label| !label.is_surface() && (!label.is_above_ground() || volumes.contains(&label.variable.name))
}

/// Keeps the parts that pass `keep`. If no dated one does, says which times there are.
fn narrow(
    parts: &mut Vec<Part>,
    option: &str,
    time_of: impl Fn(&Label) -> Option<Time>,
    keep: impl Fn(&Label) -> bool,
) -> Result<(), Error> {
    let times = |parts: &[Part]| -> BTreeSet<Time> {
        parts
            .iter()
            .filter(|part| !part.label.is_constant())
            .filter_map(|part| time_of(&part.label))
            .collect()
    };
    let before = times(parts);
    parts.retain(|part| keep(&part.label));
    match before.first().zip(before.last()) {
        Some((first, last)) if times(parts).is_empty() => Err(Error::Unsupported(format!(
            "{option} matches nothing in the input, which has {first} to {last}"
        ))),
        _ => Ok(()),
    }
}

fn crop(parts: &mut Vec<Part>, area: BoundingBox) -> Result<(), Error> {
    let mut crops: Vec<(Arc<Grid>, Option<Crop>)> = Vec::new();
    let cropped = |part: Part| {
        let grid = &part.label.grid;
        let at = crops.iter().position(|(known, _)| known == grid).unwrap_or_else(|| {
            crops.push((grid.clone(), Crop::new(grid, area)));
            crops.len() - 1
        });
        crops[at].1.as_ref().map(|crop| crop.apply(part))
    };
    *parts = std::mem::take(parts).into_iter().filter_map(cropped).collect();
    if parts.is_empty() && !crops.is_empty() {
        return Err(Error::Unsupported(
            "--bbox (WEST,SOUTH,EAST,NORTH) lies outside the input's domain".into(),
        ));
    }
    Ok(())
}
