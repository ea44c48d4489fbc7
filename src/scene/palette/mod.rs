//! Palettes: a name, or colours at values.

mod gr;
mod named;

use std::fmt;

use named::{NAMED, Table};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    Color,
    limits::{MAX_STOPS, are_values, is_range, require},
};

const BAND_DBZ: f64 = 5.0;
/// Where a palette of classes ends. Each of the GPU's 2048 colours then spans 0.05, so its steps are exact.
const CLASSES_END: f64 = 102.4;

/// A value and its colour, which is `None` for clear. Two at one value make a step, which itself has the second.
type Stop = (f64, Option<Color>);

#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    /// Its place in [`NAMED`].
    entry: Option<usize>,
    /// Empty for a named palette that is tied to no values.
    stops: Vec<Stop>,
}

impl Palette {
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|entry| entry.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        let entry = Self::names().position(|known| known.eq_ignore_ascii_case(name))?;
        let stop = |value: f64, rgb| (value, Some(Color::hex(rgb)));
        let band = |colors: &[u32], edge: usize| stop(edge.div_ceil(2) as f64 * BAND_DBZ, colors[edge / 2]);
        let stops = match NAMED[entry].1 {
            Table::Bands(colors) => (0..2 * colors.len()).map(|edge| band(colors, edge)).collect(),
            Table::Stops(table) => table.iter().map(|&(at, rgb)| stop(f64::from(at) / 100.0, rgb)).collect(),
            Table::Classes(classes) => {
                let mut stops = vec![(0.0, None)];
                for &(least, rgb) in classes {
                    stops.extend([(least, stops[stops.len() - 1].1), stop(least, rgb)]);
                }
                stops.push((CLASSES_END, stops[stops.len() - 1].1));
                stops
            }
            Table::Gradient(_) | Table::Reversed(_) | Table::Even(_) => Vec::new(),
        };
        Some(Self { entry: Some(entry), stops })
    }

    pub fn from_stops(stops: Vec<Stop>) -> Result<Self, String> {
        require((2..=MAX_STOPS).contains(&stops.len()), "a palette needs 2 to 256 stops")?;
        require(stops.is_sorted_by(|a, b| a.0 <= b.0), "the values in a palette must ascend")?;
        require(!stops.windows(2).any(is_fade), "in a palette, null can meet a colour only at a step")?;
        let ends = [stops[0].0, stops[stops.len() - 1].0];
        require(are_values(&ends), "a value in a palette is too large")?;
        require(is_range(ends), "a palette needs two different values")?;
        Ok(Self { entry: None, stops })
    }

    /// The least value and the colour of each class, if it has classes of unequal width. Those values are
    /// in the unit shown, since files give rain in m, mm and kg m⁻² s⁻¹.
    pub fn classes(&self) -> Option<impl ExactSizeIterator<Item = (f64, Color)>> {
        let Table::Classes(classes) = NAMED[self.entry?].1 else { return None };
        Some(classes.iter().map(|&(least, rgb)| (least, Color::hex(rgb))))
    }

    /// Whether its middle is neutral, and so stands for zero.
    pub fn is_diverging(&self) -> bool {
        self.entry.is_some_and(|entry| NAMED[entry].0 == "blue_red")
    }

    /// The values at its ends, if its colours are tied to values.
    pub fn own_range(&self) -> Option<[f64; 2]> {
        let stops = &self.stops;
        let [first, last] = [stops.first()?.0, stops.last()?.0];
        // The colour beyond a step at an end needs room to show in.
        let room = |is_step| if is_step { (last - first) / 20.0 } else { 0.0 };
        Some([first - room(stops[1].0 == first), last + room(stops[stops.len() - 2].0 == last)])
    }

    /// The colour at `share` of the way from the low end to the high one, unless it is clear there.
    pub fn at(&self, share: f64) -> Option<Color> {
        let share = share.clamp(0.0, 1.0);
        if let Some([low, high]) = self.own_range() {
            // The nudge keeps a value on a step from falling below it by a rounding error.
            return color_at(&self.stops, low + (high - low) * (share + 1e-12));
        }
        Some(match NAMED[self.entry?].1 {
            Table::Gradient(gradient) => Color(gradient.eval_continuous(share).into_array()),
            Table::Reversed(gradient) => Color(gradient.eval_continuous(1.0 - share).into_array()),
            Table::Even(colors) => {
                let place = share * (colors.len() - 1) as f64;
                let below = (place as usize).min(colors.len() - 2);
                Color::hex(colors[below]).towards(Color::hex(colors[below + 1]), place - below as f64)
            }
            _ => unreachable!("any other palette has stops"),
        })
    }

    pub fn is_opaque(&self) -> bool {
        self.stops.iter().all(|stop| stop.1.is_some())
    }

    /// Colours at ascending shares, for a bar that is linear between them and level beyond.
    pub fn legend(&self) -> Vec<Stop> {
        const PARTS: u8 = 24;
        let Some([low, high]) = self.own_range() else {
            let shares = (0..=PARTS).map(|part| f64::from(part) / f64::from(PARTS));
            return shares.map(|share| (share, self.at(share))).collect();
        };
        self.stops.iter().map(|&(value, color)| ((value - low) / (high - low), color)).collect()
    }
}

/// Whether two stops make a ramp between clear and a colour, which an opaque slice could not show.
fn is_fade(pair: &[Stop]) -> bool {
    pair[0].0 < pair[1].0 && pair[0].1.is_some() != pair[1].1.is_some()
}

pub fn color_at(stops: &[Stop], value: f64) -> Option<Color> {
    let next = stops.partition_point(|stop| stop.0 <= value);
    match (stops[next.saturating_sub(1)], stops.get(next)) {
        ((low, Some(below)), Some(&(high, Some(above)))) if next > 0 => {
            Some(below.towards(above, (value - low) / (high - low)))
        }
        (end, _) => end.1,
    }
}

impl Serialize for Palette {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.entry {
            Some(entry) => serializer.serialize_str(NAMED[entry].0),
            None => self.stops.serialize(serializer),
        }
    }
}

/// Written out, since an untagged enum would hide what is wrong with a name or a stop.
impl<'de> Deserialize<'de> for Palette {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrStops)
    }
}

struct NameOrStops;

impl<'de> de::Visitor<'de> for NameOrStops {
    type Value = Palette;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a palette's name, or a list of [value, \"#rrggbb\"] pairs")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Palette, E> {
        let known = || Vec::from_iter(Palette::names()).join(" ");
        let unknown = || format!("no palette is named \"{name}\"; the names are {}", known());
        Palette::named(name).ok_or_else(|| E::custom(unknown()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Palette, A::Error> {
        let stops = Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        Palette::from_stops(stops).map_err(de::Error::custom)
    }
}
