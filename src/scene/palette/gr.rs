//! The colour tables (`.pal`) of GRLevelX and GR2Analyst, after Gibson Ridge's
//! "Color Table File Specification".

use super::{Color, MAX_STOPS, Palette, Stop, color_at, is_fade, require};
use crate::scene::round::{nice_step, round_to_step};

const MAX_BYTES: usize = 1 << 20;
const MAX_ENTRIES: usize = 1024;

/// One colour statement, in the table's own unit.
#[derive(Clone, Copy)]
struct Entry {
    start: Stop,
    /// What it reaches at the next higher entry, if not that entry's colour.
    end: Option<Option<Color>>,
}

/// A table's value is `scale · datum + offset`.
#[derive(Default)]
struct Statements {
    entries: Vec<Entry>,
    scale: Option<f64>,
    offset: f64,
    /// Many tables name a unit of speed and leave out its scale.
    scale_of_unit: Option<f64>,
}

impl Palette {
    pub fn from_pal(text: &str) -> Result<Self, String> {
        require(text.len() <= MAX_BYTES, "it is longer than 1 MB")?;
        let mut table = Statements::default();
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            table.read(line).map_err(|rule| format!("in line {}, {rule}", index + 1))?;
        }
        require(
            !table.entries.is_empty(),
            "it has no Color or SolidColor line, so it is no GR colour table",
        )?;
        let scale = table.scale.or(table.scale_of_unit).unwrap_or(1.0);
        let mut stops = thinned(stops(table.entries));
        // Rounding keeps links short.
        let step = nice_step(((stops[stops.len() - 1].0 - stops[0].0) / scale).abs() * 1e-7);
        for (value, _) in &mut stops {
            *value = round_to_step((*value - table.offset) / scale, step.min(1.0));
        }
        if scale < 0.0 {
            stops.reverse();
        }
        Self::from_stops(stops)
    }
}

impl Statements {
    fn read(&mut self, line: &str) -> Result<(), String> {
        // The specification has only `;`, but tables shared with other programs use the others.
        let statement = line.split([';', '#']).next().unwrap_or(line).to_ascii_lowercase();
        // Files that were joined have byte-order marks within, and a spreadsheet quotes some lines.
        let words = statement.split(|letter: char| ":=\"\u{feff}".contains(letter) || letter.is_whitespace());
        let words: Vec<&str> =
            words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with("//")).collect();
        let Some((&key, words)) = words.split_first() else { return Ok(()) };
        match (key, words) {
            ("color" | "solidcolor" | "color4" | "solidcolor4", _) => {
                require(self.entries.len() < MAX_ENTRIES, "the table passes 1024 colours")?;
                self.entries.push(entry(key, words)?);
            }
            ("scale", [word]) => {
                self.scale = Some(number(word)?);
                require(self.scale != Some(0.0), "Scale must not be 0")?;
            }
            ("offset", [word]) => self.offset = number(word)?,
            ("scale" | "offset", _) => return Err("Scale and Offset take one number".into()),
            ("units", ["kts" | "kt" | "knots", ..]) => self.scale_of_unit = Some(3600.0 / 1852.0),
            ("units", ["mph", ..]) => self.scale_of_unit = Some(3600.0 / 1609.344),
            ("units", ["kph" | "kmh" | "km/h", ..]) => self.scale_of_unit = Some(3.6),
            // The colours of range folding and of no data.
            ("rf" | "nd", _) => {}
            // To skip a misspelt statement would change the table unseen.
            _ if ["col", "solid", "scale", "offset"].iter().any(|known| key.starts_with(known))
                || words.len() >= 4 && words.iter().all(|word| number(word).is_ok()) =>
            {
                let known = "Color, Color4, SolidColor, SolidColor4, Scale and Offset";
                return Err(format!("\"{key:.20}\" is none of {known}"));
            }
            _ => {}
        }
        Ok(())
    }
}

fn number(word: &str) -> Result<f64, String> {
    let finite = word.parse().ok().filter(|number: &f64| number.is_finite());
    finite.ok_or_else(|| format!("\"{word:.20}\" is not a number like -12.5"))
}

/// An alpha of 0 is clear. Any other is dropped: opacity belongs to the layer.
fn entry(key: &str, words: &[&str]) -> Result<Entry, String> {
    let width = if key.ends_with('4') { 4 } else { 3 };
    if words.len() != 1 + width && words.len() != 1 + 2 * width {
        return Err(format!(
            "a value and one or two colours of {width} numbers are needed, with spaces between"
        ));
    }
    let value = number(words[0])?;
    let mut channels = [0; 8];
    for (channel, word) in channels.iter_mut().zip(&words[1..]) {
        let level = number(word)?;
        require((0.0..=255.0).contains(&level), "a colour's numbers must be from 0 to 255")?;
        *channel = level.round() as u8;
    }
    let color = |first: usize| {
        let rgb = Color([channels[first], channels[first + 1], channels[first + 2]]);
        (width == 3 || channels[first + 3] > 0).then_some(rgb)
    };
    let second = (words.len() > 1 + width).then(|| color(width));
    Ok(Entry {
        start: (value, color(0)),
        end: if key.starts_with("solid") { Some(color(0)) } else { second },
    })
}

fn stops(mut entries: Vec<Entry>) -> Vec<Stop> {
    // Of two entries at one value, a table that is written downwards has the upper one first.
    if entries[0].start.0 > entries[entries.len() - 1].start.0 {
        entries.reverse();
    }
    entries.sort_by(|a, b| a.start.0.partial_cmp(&b.start.0).expect("they are finite"));
    let mut stops = Vec::new();
    let mut end = None;
    for Entry { start, end: next_end } in entries {
        if let Some(color) = end.filter(|&color| color != start.1) {
            stops.push((start.0, color));
        }
        stops.push(start);
        end = next_end;
    }
    // A fade becomes a step in its middle.
    while let Some(n) = stops.windows(2).position(is_fade) {
        let middle = stops[n].0.midpoint(stops[n + 1].0);
        stops.splice(n + 1..n + 1, [(middle, stops[n].1), (middle, stops[n + 1].1)]);
    }
    stops
}

/// Tables with a solid colour for each of a radar's 256 codes have twice too many stops. Those
/// that matter least go, so the faintest steps turn into ramps and the clear ones stay.
fn thinned(mut stops: Vec<Stop>) -> Vec<Stop> {
    while stops.len() > MAX_STOPS {
        let loss = |&n: &usize| {
            let ((value, own), pair) = (stops[n], [stops[n - 1], stops[n + 1]]);
            match own.zip(color_at(&pair, value)) {
                _ if pair.iter().any(|stop| stop.1.is_some() != own.is_some()) => u8::MAX,
                Some((own, without)) => (0..3).map(|n| own.0[n].abs_diff(without.0[n])).fold(0, u8::max),
                None => 0,
            }
        };
        stops.remove((1..stops.len() - 1).min_by_key(loss).expect("there are inner stops"));
    }
    stops
}
