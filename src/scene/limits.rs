//! What a scene may hold. It comes from outside, and all later code relies on these rules.

use skybrick_field::VerticalAxis;

use super::{Camera, Clip, Layer, LayerKind, Note, Opacity, Scene, Seeds, SliceAxis, Storm, Vertical};

pub const MAX_LAYERS: usize = 8;
/// Of one sweep within a volume.
pub const MOST_REPEATS: usize = 9;
pub const MAX_STOPS: usize = 256;
/// Of a path, an opacity curve, a list of contours, and `datasets`.
const MAX_ENTRIES: usize = 64;
const MOST_STEPS: usize = 16;
const MOST_STORY_BYTES: usize = 64 << 10;
/// Of all notes together.
const MOST_NOTE_POINTS: usize = 1024;
const MOST_NOTE_LETTERS: usize = 120;
const MOST_CAPTION_LETTERS: usize = 600;
const MOST_SEEDS: f64 = 20_000.0;
/// Of all names and URLs together.
const MAX_TEXT_BYTES: usize = 32 << 10;
/// A scene within the other limits is written in less, so its link always opens.
pub const MAX_JSON_BYTES: usize = 512 << 10;
/// A field's values are 32-bit floats, which end at 3e38.
const MOST_VALUE: f64 = 1e39;
const LEAST_STEP: f64 = 1e-30;
/// In hPa or m.
const MOST_LEVEL: f64 = 1e7;
/// A host may keep adding to a heading, to spin the view.
const MOST_ANGLE: f64 = 1e9;

pub fn require(holds: bool, rule: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| rule.into())
}

/// Each row has a member's name, its numbers, and the least and the most that they may be.
fn require_within(rows: &[(&str, &[f64], [f64; 2])]) -> Result<(), String> {
    match rows.iter().find(|(_, numbers, [low, high])| !numbers.iter().all(|it| (low..=high).contains(&it))) {
        // Unlike `Display`, `Debug` writes long numbers with an exponent.
        Some((name, _, limits)) => {
            let [low, high] = limits.map(|limit| format!("{limit:?}"));
            let [low, high] = [&low, &high].map(|limit| limit.trim_end_matches(".0"));
            Err(format!("{name} must be from {low} to {high}"))
        }
        None => Ok(()),
    }
}

fn require_place(names: [&str; 2], [lon, lat]: [f64; 2]) -> Result<(), String> {
    require_within(&[(names[0], &[lon], LONGITUDES), (names[1], &[lat], LATITUDES)])
}

const LONGITUDES: [f64; 2] = [-720.0, 720.0];
const LATITUDES: [f64; 2] = [-90.0, 90.0];
const ANGLES: [f64; 2] = [-MOST_ANGLE, MOST_ANGLE];
const LEVELS: [f64; 2] = [-MOST_LEVEL, MOST_LEVEL];
const VALUES: [f64; 2] = [-MOST_VALUE, MOST_VALUE];

pub fn are_values(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() <= MOST_VALUE)
}

/// Whether it ascends by enough for a 32-bit float to tell its ends apart.
pub fn is_range([low, high]: [f64; 2]) -> bool {
    high - low >= (1e-7 * low.abs().max(high.abs())).max(LEAST_STEP)
}

fn ends(pair: &Option<[f64; 2]>) -> &[f64] {
    pair.as_slice().as_flattened()
}

impl Scene {
    pub(super) fn check(&self) -> Result<(), String> {
        require(self.version > 0, "version must be 1")?;
        require(self.layers().len() <= MAX_LAYERS, "it has more than 8 layers")?;
        require(self.path.len() <= MAX_ENTRIES, "path has more than 64 waypoints")?;
        require(self.datasets.len() <= MAX_ENTRIES, "it has more than 64 datasets")?;
        require(self.text_bytes() <= MAX_TEXT_BYTES, "its names and URLs together are longer than 32 KB")?;
        self.vertical.check()?;
        let Camera { lon, lat, level, distance_km, heading, pitch, .. } = self.camera;
        require_within(&[
            ("camera.lon", lon.as_slice(), LONGITUDES),
            ("camera.lat", lat.as_slice(), LATITUDES),
            ("camera.level", level.as_slice(), LEVELS),
            ("camera.distance_km", distance_km.as_slice(), [0.01, 1e6]),
            ("camera.heading", heading.as_slice(), ANGLES),
            ("camera.pitch", pitch.as_slice(), [0.0, 90.0]),
        ])?;
        self.centre.map_or(Ok(()), |place| {
            require_place(["the centre's longitude", "the centre's latitude"], place)
        })?;
        for &place in &self.path {
            require_place(["a longitude in path", "a latitude in path"], place)?;
        }
        if let Some(at) = &self.sounding {
            require_place(["sounding.lon", "sounding.lat"], [at.lon, at.lat])?;
        }
        require_within(&[
            ("repeat", &[self.repeat as f64], [0.0, MOST_REPEATS as f64]),
            ("isotherms", ends(&self.isotherms), [-1000.0, 20_000.0]),
        ])?;
        require(
            self.isotherms.is_none_or(|[melting, cold]| melting < cold),
            "isotherms must have −20 °C above 0 °C",
        )?;
        self.storm.as_ref().map_or(Ok(()), Storm::check)?;
        if let Some(flight) = self.flight {
            require_within(&[
                ("flight.speed_kt", &[flight.speed_kt], [10.0, 2000.0]),
                ("flight.flight_level", &[flight.flight_level], [0.0, 700.0]),
            ])?;
        }
        for (index, layer) in self.layers().iter().enumerate() {
            let is_listed = layer.datasets().all(|id| self.datasets.contains_key(id));
            let checked = require(is_listed, "a dataset's id is not in datasets").and(layer.check());
            checked.map_err(|rule| format!("in layer {index}, {rule}"))?;
        }
        self.check_notes()?;
        self.check_story()
    }

    fn check_notes(&self) -> Result<(), String> {
        require(letters(&self.caption) <= MOST_CAPTION_LETTERS, "its caption has more than 600 letters")?;
        require(self.notes.len() <= MAX_ENTRIES, "it has more than 64 notes")?;
        let points: usize = self.notes.iter().map(|note| note.points.len()).sum();
        require(points <= MOST_NOTE_POINTS, "its notes have more than 1024 points")?;
        let mut notes = self.notes.iter().enumerate();
        notes.try_for_each(|(index, note)| note.check().map_err(|rule| format!("in note {index}, {rule}")))
    }

    fn check_story(&self) -> Result<(), String> {
        require(self.story.len() <= MOST_STEPS, "its story has more than 16 steps")?;
        require(
            self.step.is_none_or(|step| step < self.story.len()),
            "step must count a scene of story, from 0",
        )?;
        for (index, step) in self.story.iter().enumerate() {
            let checked =
                require(step.story.is_empty(), "there is another story").and_then(|()| step.check());
            checked.map_err(|rule| format!("in step {index}, {rule}"))?;
        }
        let bytes: usize = self.story.iter().map(|step| step.to_json().len()).sum();
        require(bytes <= MOST_STORY_BYTES, "its story is longer than 64 KB")
    }

    fn text_bytes(&self) -> usize {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let mut bytes = self.sounding.as_ref().map_or(0, |at| length(&at.variable));
        for (id, url) in &self.datasets {
            bytes += id.len() + url.len();
        }
        for Layer { variable, dataset, minus, color_by, condition, seeds, .. } in self.layers() {
            bytes += length(variable) + length(dataset) + length(minus) + length(color_by);
            bytes += condition.as_ref().map_or(0, |condition| condition.variable.len());
            bytes += seeds.as_ref().and_then(|seeds| seeds.on.as_ref()).map_or(0, |on| on.variable.len());
        }
        bytes
    }
}

fn letters(text: &Option<String>) -> usize {
    text.as_ref().map_or(0, |text| text.chars().count())
}

impl Note {
    fn check(&self) -> Result<(), String> {
        require(letters(&self.text) <= MOST_NOTE_LETTERS, "text has more than 120 letters")?;
        require(!self.points.is_empty(), "points is empty")?;
        self.points.iter().try_for_each(|point| {
            require(matches!(point.len(), 2 | 3), "a point must be [lon, lat] or [lon, lat, level]")?;
            require_place(["a longitude", "a latitude"], [point[0], point[1]])?;
            require_within(&[("a level", &point[2..], LEVELS)])
        })
    }
}

impl Vertical {
    /// What depends on the axis holds once that is filled in.
    pub(crate) fn check(&self) -> Result<(), String> {
        let [a, b] = self.range.unwrap_or([1.0, 2.0]);
        let (name, limits, least) = match self.axis {
            Some(VerticalAxis::Pressure) => ("vertical.range, in hPa,", [1e-12, 1e4], 0.0),
            axis => ("vertical.range", LEVELS, if axis.is_some() { 1.0 } else { LEAST_STEP }),
        };
        require_within(&[
            (name, &[a, b], limits),
            ("vertical.exaggeration", self.exaggeration.as_slice(), [0.1, 1e4]),
        ])?;
        require(
            (a - b).abs() >= (1e-4 * a.abs().max(b.abs())).max(least),
            "the ends of vertical.range must differ by 0.01 %, and heights by 1 m",
        )
    }
}

impl Layer {
    fn check(&self) -> Result<(), String> {
        let values = self.values.as_deref().unwrap_or_default();
        let places = match self.axis {
            Some(SliceAxis::Lon) => LONGITUDES,
            Some(SliceAxis::Lat | SliceAxis::Sweep) => LATITUDES,
            _ => LEVELS,
        };
        require(values.len() <= MAX_ENTRIES, "values may have at most 64 entries")?;
        require_within(&[
            ("at", self.at.as_slice(), places),
            ("panel", self.panel.map(|panel| panel as f64).as_slice(), [0.0, 3.0]),
            ("value", self.value.as_slice(), VALUES),
            ("values", values, VALUES),
            ("threshold", self.threshold.as_slice(), VALUES),
            ("normals.to", self.normals.and_then(|normals| normals.to).as_slice(), VALUES),
            ("percentile", self.percentile.as_slice(), [0.0, 100.0]),
            ("hours", self.hours.as_slice(), [-720.0, 720.0]),
            ("ascent", self.ascent.as_slice(), [0.0, MOST_LEVEL]),
            ("range", ends(&self.range), VALUES),
            ("interval", self.interval.as_slice(), [LEAST_STEP, MOST_VALUE]),
        ])?;
        // These may be open at an end, for which any large number will do.
        let open = [self.filter, self.condition.as_ref().map(|condition| condition.range)];
        let ascend = open.into_iter().flatten().all(|[low, high]| low < high);
        require(ascend && self.range.is_none_or(is_range), "each range must ascend")?;
        require(self.hours != Some(0.0), "hours must not be 0")?;
        self.seeds.as_ref().map_or(Ok(()), Seeds::check)?;
        self.clip.as_ref().map_or(Ok(()), Clip::check)?;
        match &self.opacity {
            None => Ok(()),
            Some(Opacity::Even(opacity)) => require_within(&[("opacity", &[*opacity], [0.0, 1.0])]),
            Some(Opacity::Curve(points)) => {
                require(self.kind == LayerKind::Volume, "only a volume's opacity is a list")?;
                require((1..=MAX_ENTRIES).contains(&points.len()), "opacity needs 1 to 64 points")?;
                require(points.is_sorted_by(|a, b| a[0] <= b[0]), "the values in opacity must ascend")?;
                points.iter().try_for_each(|&[value, opacity]| {
                    require_within(&[
                        ("each value in opacity", &[value], VALUES),
                        ("each opacity", &[opacity], [0.0, 1.0]),
                    ])
                })
            }
        }
    }
}

impl Storm {
    fn check(&self) -> Result<(), String> {
        require_place(["storm.lon", "storm.lat"], [self.lon, self.lat])?;
        require_place(["the longitude of storm.now", "the latitude of storm.now"], self.place())?;
        require_within(&[
            ("storm.radius_km", self.radius_km.as_slice(), [1.0, 1000.0]),
            ("storm.motion", ends(&self.motion), [-200.0, 200.0]),
            ("storm.minutes", self.minutes.as_slice(), [1.0, 2880.0]),
        ])
    }
}

impl Seeds {
    fn check(&self) -> Result<(), String> {
        require(self.points.len() <= MAX_ENTRIES, "seeds.points may have at most 64 entries")?;
        for &[lon, lat, level] in &self.points {
            require_place(["a seed's longitude", "a seed's latitude"], [lon, lat])?;
            require_within(&[("a seed's level", &[level], LEVELS)])?;
        }
        require_within(&[
            ("seeds.lon", ends(&self.lon), LONGITUDES),
            ("seeds.lat", ends(&self.lat), LATITUDES),
            ("seeds.level", ends(&self.level), LEVELS),
            ("seeds.count", self.count.map(|count| count as f64).as_slice(), [1.0, MOST_SEEDS]),
            ("seeds.on.value", self.on.as_ref().map(|on| on.value).as_slice(), VALUES),
        ])
    }
}

impl Clip {
    fn check(&self) -> Result<(), String> {
        require_within(&[
            ("clip.level", ends(&self.level), LEVELS),
            ("clip.lon", ends(&self.lon), LONGITUDES),
            ("clip.lat", ends(&self.lat), LATITUDES),
        ])?;
        self.plane.iter().chain(&self.quadrant).try_for_each(|cut| {
            require_place(["a cut's lon", "a cut's lat"], [cut.lon, cut.lat])?;
            require_within(&[("facing", &[cut.facing], ANGLES), ("tilt", cut.tilt.as_slice(), [-90.0, 90.0])])
        })
    }
}
