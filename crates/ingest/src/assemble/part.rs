//! Some levels of one variable, not yet joined to anything.

use std::{
    collections::BTreeSet,
    fmt,
    mem::discriminant,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use skybrick_field::{Grid, Levels, Plane, Time, wrap_degrees};

use super::{Claim, Planes, Provenance, scan_times};
use crate::{
    Chunk, Error, LazyPlane, Level, Polar, Quantity, Remark, Site, Source, Stack, VariableInfo, Volume,
    grib::{self, MeshFile},
    radar,
};

/// All that is known of a [`Part`] without reading it. The fields are as a [`Stack`]'s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub variable: Arc<VariableInfo>,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub member: Option<u32>,
    pub grid: Arc<Grid>,
    pub level_type: Arc<str>,
    pub levels: Arc<[Level]>,
    /// For a radar's sweeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub polar: Option<Arc<Polar>>,
}

/// A surface pressure is in Pa, and an orography in m.
#[derive(Clone)]
pub struct Part {
    pub label: Label,
    pub planes: Planes,
    /// Where it comes from, for messages.
    pub origin: Arc<str>,
}

/// What a set of files holds.
#[derive(Default)]
pub struct Contents {
    pub title: Option<String>,
    pub parts: Vec<Part>,
    /// Each with its origin, until [`Self::join_volumes`] makes parts of them.
    pub volumes: Vec<(Arc<str>, Volume)>,
    pub skipped: BTreeSet<Remark>,
    pub inferred: BTreeSet<Remark>,
    /// What the files say of their maker, once they are [complete](Self::complete).
    pub claims: BTreeSet<Claim>,
    chunks: Vec<(Arc<str>, Chunk)>,
    on_meshes: Vec<(Arc<str>, MeshFile)>,
    files: Vec<(Arc<str>, Provenance)>,
}

impl Label {
    /// Says what is wrong with a label that came from outside.
    pub fn check(&self) -> Result<(), String> {
        self.grid.check().map_err(|cause| format!("the grid is unusable: {cause}"))?;
        let count = self.levels.len();
        let fits = match &self.polar {
            Some(polar) => {
                let levels = Levels::Sweeps(polar.sweeps.clone());
                levels.check().map_err(|cause| format!("the levels are unusable: {cause}"))?;
                levels.count() == count
                    && polar.sweeps.shape() == self.grid.shape()
                    && self.site().is_some()
                    && self.levels.iter().all(|level| matches!(level, Level::Sweep { .. }))
            }
            None => {
                (1..=Levels::MAX_COUNT).contains(&count)
                    && self.levels.iter().all(|level| discriminant(level) == discriminant(&self.levels[0]))
            }
        };
        fits.then_some(()).ok_or_else(|| "its levels do not fit it".into())
    }

    pub fn is_surface(&self) -> bool {
        self.levels[0] == Level::Surface
    }

    /// Where the radar of a polar part stands.
    pub fn site(&self) -> Option<Site> {
        Site::of(&self.grid, &self.polar.as_ref()?.sweeps)
    }

    /// It is the ground's pressure or height.
    pub fn is_ground(&self) -> bool {
        self.variable.measures(Quantity::SurfacePressure) || self.variable.measures(Quantity::Orography)
    }

    /// It does not change with time, so one time's serves all.
    pub fn is_constant(&self) -> bool {
        self.variable.measures(Quantity::Orography) || self.variable.measures(Quantity::Height)
    }

    /// A volume that was stored unrecognised measures what the same variable is recognised as later.
    pub fn learn_quantity(&mut self, later: &Self) {
        let (own, other) = (&self.variable, &later.variable);
        if own.quantity.is_none()
            && !self.is_surface()
            && (&own.name, &own.units, &self.level_type) == (&other.name, &other.units, &later.level_type)
        {
            Arc::make_mut(&mut self.variable).quantity = later.variable.quantity;
        }
    }

    /// Sweeps that an earlier release stored have no times. They take those of the same sweeps, read again.
    pub fn learn_sweep_times(&mut self, later: &Self) {
        let Some((own, timed)) = self.polar.as_ref().zip(later.polar.as_ref()) else { return };
        if self.variable.name == later.variable.name {
            let mut untimed = Polar::clone(timed);
            untimed.sweeps.sweeps.iter_mut().for_each(|sweep| sweep.time = None);
            if **own == untimed {
                self.polar = Some(timed.clone());
            }
        }
    }

    /// It can say where the levels of other variables lie, or where the ground is.
    pub fn is_coordinate(&self) -> bool {
        let placing = [Quantity::Pressure, Quantity::Height, Quantity::GeopotentialHeight];
        self.is_ground()
            || matches!(self.levels[0], Level::Model { .. })
                && placing.into_iter().any(|quantity| self.variable.measures(quantity))
    }

    pub fn hide(&mut self) {
        Arc::make_mut(&mut self.variable).hidden = true;
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.variable.name)?;
        self.time.map_or(Ok(()), |time| write!(f, " at {time}"))?;
        self.member.map_or(Ok(()), |member| write!(f, " of member {member}"))
    }
}

impl Part {
    /// The given levels, in that order.
    pub fn select(&self, levels: &[usize]) -> Self {
        let label =
            Label { levels: levels.iter().map(|&at| self.label.levels[at]).collect(), ..self.label.clone() };
        Self { label, planes: self.planes.select(levels), origin: self.origin.clone() }
    }

    /// Its values in its quantity's unit.
    pub fn in_standard_unit(&self) -> Planes {
        self.planes.scaled(self.label.variable.conversion())
    }

    /// This as a 2-D part, if it measures the ground. It is hidden if that has changed its values.
    fn as_ground(&self) -> Option<Self> {
        let (quantity, [scale, offset]) = self.label.variable.quantity?;
        let (quantity, units, planes) = match quantity {
            Quantity::Orography => (quantity, "m", self.in_standard_unit()),
            Quantity::SurfacePressure => (quantity, "Pa", self.in_standard_unit()),
            Quantity::LogSurfacePressure => {
                let pascals = move |value: f32| (f64::from(value) * scale + offset).exp() as f32;
                let exp =
                    move |plane: Plane| plane.values.into_iter().map(pascals).collect::<Vec<_>>().into();
                (Quantity::SurfacePressure, "Pa", self.planes.map("exp", exp))
            }
            _ => return None,
        };
        let is_changed = self.label.variable.quantity != Some((quantity, [1.0, 0.0]));
        let variable = Arc::new(VariableInfo {
            units: units.into(),
            quantity: Some((quantity, [1.0, 0.0])),
            hidden: self.label.variable.hidden || is_changed,
            ..(*self.label.variable).clone()
        });
        let label = Label { variable, levels: [Level::Surface].into(), ..self.label.clone() };
        Some(Self { label, planes: planes.select(&[0]), origin: self.origin.clone() })
    }
}

impl Contents {
    /// `origin` names the file in messages, those of later reads included.
    pub fn add(&mut self, origin: &str, source: Source) {
        let origin: Arc<str> = origin.into();
        let mut titles = Vec::from_iter(source.title.clone());
        for mut volume in source.volumes {
            volume.learn_from(&origin);
            let title = volume.station.as_ref().map(|station| format!("{station} radar"));
            self.files.push((origin.clone(), Provenance::of_radar(title.as_deref())));
            titles.extend(title);
            self.volumes.push((origin.clone(), volume));
        }
        self.chunks.extend(source.chunks.into_iter().map(|chunk| (origin.clone(), chunk)));
        self.on_meshes.extend(source.on_meshes.map(|file| (origin.clone(), file)));
        // The least, so that the order of the files makes no difference.
        self.title = self.title.take().into_iter().chain(titles).min();
        self.skipped.extend(source.skipped);
        self.inferred.extend(source.inferred);
        let before = self.parts.len();
        for stack in source.stacks.into_iter().filter(|stack| !stack.levels.is_empty()) {
            let part = part_of(stack, origin.clone());
            let name = part.label.variable.name.clone();
            if let Err(cause) = part.label.grid.check() {
                self.skipped.insert(Remark { reason: format!("the grid is unusable: {cause}"), name });
            } else {
                self.parts.push(part.as_ground().unwrap_or(part));
            }
        }
        let labels = self.parts[before..].iter().map(|part| (&part.label, part.label.is_surface()));
        self.files.push((origin, Provenance::new(source.title.as_deref(), source.claims, labels)));
    }

    /// Names the model or radar. What the title says of a remapped mesh stays.
    pub fn retitle(&mut self, name: &str) {
        self.title = Some(crate::unstructured::retitled(self.title.as_deref().unwrap_or_default(), name));
    }

    /// Once all files are added: joins the pieces of radar scans, places meshes, and refuses files that
    /// are not one dataset. Doing it again changes nothing.
    pub fn complete(&mut self) -> Result<(), Error> {
        for (origin, source) in radar::join_chunks(std::mem::take(&mut self.chunks))? {
            self.add(&origin, source);
        }
        for (origin, source) in grib::join_meshes(std::mem::take(&mut self.on_meshes))? {
            self.add(&origin, source);
        }
        self.claims.extend(Provenance::of_all(std::mem::take(&mut self.files))?.claims);
        let times = scan_times(self.parts.iter().filter_map(|part| part.label.scan_stamp()).collect());
        for Part { label, .. } in &mut self.parts {
            label.time = label.scan_stamp().map(|stamp| times[&stamp]).or(label.time);
        }
        Ok(())
    }

    /// `site` overrides that of the files, and only sweeps at an elevation that `is_wanted` are kept.
    pub fn join_volumes(
        &mut self,
        site: Option<Site>,
        is_wanted: impl Fn(f64) -> bool + Sync,
    ) -> Result<(), Error> {
        if self.volumes.is_empty() {
            return Ok(());
        }
        for (stack, polar, origin) in radar::join(std::mem::take(&mut self.volumes), site, is_wanted)? {
            let mut part = part_of(stack, origin);
            part.label.polar = Some(Arc::new(polar));
            self.parts.push(part);
        }
        Ok(())
    }
}

/// Libraries panic on some damaged files. That must end as any other fault does, with nothing left behind.
pub fn without_panic<T>(read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Damaged(format!("it cannot be decoded ({})", said.unwrap_or("no cause given"))))
    })
}

fn part_of(stack: Stack, origin: Arc<str>) -> Part {
    let Stack { variable, time, run, member, grid, level_type, levels, read } = stack;
    let (file, what, points) = (origin.clone(), variable.clone(), grid.point_count());
    let fault = move |cause: Error| Error::Damaged(format!("{file}: reading {}: {cause}", what.name));
    let misfit = || Error::Damaged("its values do not fit its grid".into());
    let checked = move |levels: Range<usize>| {
        let planes = without_panic(|| read(levels.clone())).map_err(&fault)?;
        if planes.len() != levels.len() {
            return Err(fault(misfit()));
        }
        let checked = |plane: LazyPlane| {
            let fault = fault.clone();
            let fitting =
                move |plane: Plane| (plane.values.len() == points).then_some(plane).ok_or_else(misfit);
            LazyPlane::new(move || without_panic(|| plane.get()).and_then(fitting).map_err(fault))
        };
        Ok(planes.into_iter().map(checked).collect())
    };
    let planes = Planes::new(levels.len(), points, Arc::new(checked));
    Part {
        label: Label { variable, time, run, member, grid, level_type, levels, polar: None },
        planes,
        origin,
    }
}

/// Whether two grids have the same columns, but for rounding: GRIB 1 and 2 describe one grid with
/// different precision, and on different spheres.
pub fn same_columns(a: &Grid, b: &Grid) -> bool {
    const WITHIN_CELLS: f64 = 0.05;
    const METRES_PER_DEGREE: f64 = 111e3;
    let coincide = |column| {
        let ([lon, lat], [other_lon, other_lat]) = (a.lon_lat(column), b.lon_lat(column));
        let apart = (wrap_degrees(lon - other_lon) * lat.to_radians().cos()).hypot(lat - other_lat);
        let cell = a.y.mean_step() / if a.projection.is_in_degrees() { 1.0 } else { METRES_PER_DEGREE };
        apart < WITHIN_CELLS * cell
    };
    let [nx, ny] = a.shape();
    let spread = [[0, 0], [nx - 1, 0], [nx / 2, ny / 2], [nx / 4, ny / 4], [0, ny - 1], [nx - 1, ny - 1]];
    a == b || a.shape() == b.shape() && a.row_lengths == b.row_lengths && spread.into_iter().all(coincide)
}
