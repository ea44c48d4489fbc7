//! Output of the cloud model CM1, on its scalar points. Its runs are idealised: they have no place and no date.

use std::sync::Arc;

use skybrick_field::Time;

use crate::{
    Error, Level,
    Quantity::{self, *},
    Remark, Source, Stack,
    c_grid::{Dimensions, Snapshot, Staggered, length_of},
    cf::{self, Vertical, calendar, units},
    container::{Container, Variable},
    idealised,
};

const SINCE_RELEASE_20: Dimensions =
    Dimensions { centres: ["xh", "yh", "zh"], faces: ["xf", "yf", "zf"], other_levels: &[], time: "time" };
const OLDER: Dimensions =
    Dimensions { centres: ["ni", "nj", "nk"], faces: ["nip1", "njp1", "nkp1"], ..SINCE_RELEASE_20 };
/// As WRF's idealised runs have it.
const START: Time = Time { year: 1, month: 1, day: 1, hour: 0, minute: 0, second: 0 };
/// Where the file's attributes do not give it.
const USUAL_MISSING: f32 = -99_999_999.0;
const MODEL_LEVELS: &str = "zh";
/// The height of each point, since release 20 and before.
const HEIGHTS: &[&str] = &["zhval", "zh"];
const FLAT_WITHIN_M: f64 = 0.1;

const KNOWN: &[(Quantity, &str, &[&str])] = &[
    (GridXWind, "m/s", &["u", "uinterp"]),
    (GridYWind, "m/s", &["v", "vinterp"]),
    (PotentialTemperature, "K", &["th"]),
    (Pressure, "Pa", &["prs"]),
    (MixingRatio, "1", &["qv"]),
    (Reflectivity, "dBZ", &["dbz"]),
    (RelativeVorticity, "1/s", &["zvort"]),
    (Height, "m", HEIGHTS),
    (SurfacePressure, "Pa", &["psfc"]),
    (Orography, "m", &["zs"]),
];

pub fn recognises(container: &Container) -> bool {
    dimensions(container).is_some()
}

/// Ocean models have `xh` and `yh` too, in degrees, and other models `ni` and `nj`.
fn dimensions(container: &Container) -> Option<Dimensions> {
    let is_named = container.attributes.get("CM1 version").is_some();
    [SINCE_RELEASE_20, OLDER].into_iter().find(|&names| {
        let is_axis = |axis: usize| {
            [false, true].into_iter().filter_map(|on_faces| coordinate(container, names, axis, on_faces)).any(
                |own| {
                    let description = own.attributes.first_text(&["long_name", "def"]).unwrap_or("");
                    is_named
                        || description.contains(" location of s") && description.ends_with(" grid points")
                },
            )
        };
        is_axis(0) && is_axis(1)
    })
}

fn coordinate(
    container: &Container,
    names: Dimensions,
    axis: usize,
    on_faces: bool,
) -> Option<&Arc<Variable>> {
    let [dimension, name] =
        [names, SINCE_RELEASE_20].map(|own| if on_faces { own.faces[axis] } else { own.centres[axis] });
    let mut all = [name, "z", dimension].into_iter().filter_map(|name| container.variable(name));
    all.find(|own| own.dimensions.len() == 1 && own.axis_of(dimension).is_some())
}

/// Older releases call their kilometres degrees, so that GrADS takes them.
fn metres(variable: &Variable) -> Result<Vec<f64>, Error> {
    let factor = units::factor(variable.units(), "m").unwrap_or(1000.0);
    Ok(variable.coordinates()?.into_iter().map(|value| value * factor).collect())
}

/// In metres. A file that was cut down to one wind has only the faces.
fn centres(container: &Container, names: Dimensions, axis: usize) -> Result<Vec<f64>, Error> {
    match [false, true].map(|on_faces| coordinate(container, names, axis, on_faces)) {
        [Some(centres), _] => metres(centres),
        [None, Some(faces)] if length_of(container, names.centres[axis]).is_none() => {
            Ok(metres(faces)?.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect())
        }
        _ => Err(Error::Unsupported(format!(
            "it is CM1 output without the coordinates of {}",
            names.centres[axis]
        ))),
    }
}

pub fn read(container: &Container) -> Result<Source, Error> {
    let names = dimensions(container).unwrap_or(SINCE_RELEASE_20);
    let mut inferred = Vec::new();
    let run = Run::new(container, names, &mut inferred)?;
    let is_data = |own: &Variable| {
        let spans =
            |axis: usize| own.axis_of(names.centres[axis]).or(own.axis_of(names.faces[axis])).is_some();
        own.is_numeric() && spans(0) && spans(1)
    };
    let levels = run.levels()?;
    let mut source = container.describe(is_data, |variable| run.stacks(variable, &levels))?;
    if run.motion.iter().flatten().any(|&speed| speed != 0.0) {
        let reason = "the domain moves, so derived winds are the file's plus umove and vmove";
        inferred.push(Remark { name: "the wind over the ground".into(), reason: reason.into() });
    }
    source.inferred.append(&mut inferred);
    source.title = Some("CM1".into());
    Ok(source)
}

struct Run<'a> {
    container: &'a Container,
    names: Dimensions,
    snapshots: Vec<Snapshot>,
    /// Of the domain along x and y at each record, in m/s; empty if it stands still.
    motion: [Vec<f64>; 2],
}

impl<'a> Run<'a> {
    fn new(container: &'a Container, names: Dimensions, inferred: &mut Vec<Remark>) -> Result<Self, Error> {
        let numbers = |name| container.variable(name).map_or(Ok(Vec::new()), |own| own.coordinates());
        let coriolis = match container.variable("f2d") {
            Some(beta_plane) => {
                Some(idealised::ends(&Staggered::new(container, names, beta_plane)?.at_record(0))?)
            }
            // It is written only if the run has the force.
            None => numbers("f_cor")?.first().map(|&own| [own; 2]),
        };
        let [x, y] = [0, 1].map(|axis| centres(container, names, axis));
        let layout = idealised::layout(&x?, &y?, coriolis, inferred)?;

        let count = length_of(container, names.time).unwrap_or(1);
        cf::check_instance_count(count)?;
        // The date that some releases count from is the same for all runs.
        let unit = container.variable(names.time).and_then(|own| own.units().split(' ').next());
        let unit_s = unit.and_then(|unit| units::factor(unit, "s")).unwrap_or(1.0);
        let times: Option<Vec<Time>> =
            numbers(names.time)?.into_iter().map(|own| calendar::after(START, own * unit_s)).collect();
        let times = match times.filter(|times| times.len() == count) {
            Some(times) => times.into_iter().map(Some).collect(),
            None if count == 1 => vec![None],
            None => return Err(Error::Ambiguous("it is CM1 output without usable times".into())),
        };
        inferred.push(Remark {
            name: "the date".into(),
            reason: format!("none, so the run is taken to start at {START}"),
        });
        let snapshot = |(record, time): (usize, Option<Time>)| Snapshot {
            record,
            time,
            run: time.map(|_| START),
            layout: layout.clone(),
        };
        let snapshots = times.into_iter().enumerate().map(snapshot).collect();
        Ok(Self { container, names, snapshots, motion: [numbers("umove")?, numbers("vmove")?] })
    }

    fn field(&self, variable: &Arc<Variable>) -> Result<Staggered, Error> {
        let mut field = Staggered::new(self.container, self.names, variable)?;
        field.missing =
            Some(self.container.attributes.number("missing_value").map_or(USUAL_MISSING, |own| own as f32));
        Ok(field)
    }

    fn stacks(&self, variable: &Arc<Variable>, levels: &Vertical) -> Result<Vec<Stack>, Error> {
        let field = self.field(variable)?;
        let vertical = match field.level_dimension() {
            None => Vertical::surface(),
            Some(_) => levels.clone().checked(field.level_count())?,
        };
        let applies = |quantity: Quantity| match (quantity, vertical.levels.first()) {
            (SurfacePressure | Orography, level) => level == Some(&Level::Surface),
            // In interpolated files it counts from the ground.
            (Height, level) => matches!(level, Some(Level::Model { .. })),
            (_, level) => level != Some(&Level::Surface),
        };
        let known = KNOWN.iter().find(|(own, _, names)| names.contains(&&*variable.name) && applies(*own));
        let stack = |snapshot: &Snapshot| {
            let measured = known.map(|&(quantity, unit, _)| {
                let axis = [GridXWind, GridYWind].iter().position(|own| *own == quantity);
                let motion = axis
                    .and_then(|axis| self.motion[axis].get(snapshot.record).or(self.motion[axis].first()));
                let scale = units::factor(variable.units(), unit).unwrap_or(1.0);
                (quantity, [scale, motion.copied().filter(|own| own.is_finite()).unwrap_or(0.0)])
            });
            field.stack(Arc::new(variable.info(measured)), &vertical, snapshot)
        };
        Ok(self.snapshots.iter().map(stack).collect())
    }

    fn levels(&self) -> Result<Vertical, Error> {
        let named = |name: &str| self.field(self.container.variable(name)?).ok();
        let is_volume = |own: &Staggered| own.level_dimension().is_some() && own.level_count() > 0;
        let others = self.container.variables.iter().filter(|own| !HEIGHTS.contains(&&*own.name));
        let volume =
            others.filter(|own| own.is_numeric()).filter_map(|own| self.field(own).ok()).find(is_volume);
        let heights = HEIGHTS.iter().filter_map(|name| named(name)).find(is_volume);
        let (Some(first), Some(volume)) = (self.snapshots.first(), volume.as_ref().or(heights.as_ref()))
        else {
            return Ok(Vertical::surface());
        };
        let nominal = centres(self.container, self.names, 2)?;
        let differs = |field: &Staggered, flat: f64| {
            Ok::<_, Error>(
                field.level(first, 0)?.into_iter().any(|m| (f64::from(m) - flat).abs() > FLAT_WITHIN_M),
            )
        };
        let has_terrain = match (&heights, named("zs")) {
            (Some(heights), _) => differs(heights, nominal[0])?,
            (None, ground) => ground.map_or(Ok(false), |ground| differs(&ground, 0.0))?,
        };
        // In the files that CM1 has interpolated to the nominal heights, the terrain cuts holes.
        if !has_terrain || volume.level(first, 0)?.iter().any(|value| value.is_nan()) {
            return Ok(Vertical::new("heightAboveSea", nominal.into_iter().map(|m| Level::Height { m })));
        }
        if heights.is_some() {
            return Ok(Vertical::counted(MODEL_LEVELS, nominal.len()));
        }
        let top = self.container.variable("ztop").map(|own| metres(own)).transpose()?;
        let top = top.and_then(|own| own.first().copied()).ok_or_else(|| {
            Error::Unsupported(
                "it is CM1 output over terrain without ztop; `ncks -A -v ztop CM1OUT FILE` copies it in"
                    .into(),
            )
        })?;
        Ok(Vertical::new(
            MODEL_LEVELS,
            nominal.into_iter().map(|a_m| Level::HybridHeight { a_m, b: 1.0 - a_m / top }),
        ))
    }
}
