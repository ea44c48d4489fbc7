//! Units as products of powers.

use std::{collections::BTreeMap, fmt};

/// A symbol, its size, and what of.
const DERIVED: [(&str, f64, &str); 18] = [
    ("gpm", 1.0, "m"),
    ("km", 1e3, "m"),
    ("dam", 10.0, "m"),
    ("cm", 0.01, "m"),
    ("mm", 1e-3, "m"),
    ("min", 60.0, "s"),
    ("h", 3600.0, "s"),
    ("day", 86_400.0, "s"),
    ("g", 1e-3, "kg"),
    ("kt", 1852.0 / 3600.0, "m/s"),
    ("Pa", 1.0, "kg/m/s2"),
    ("hPa", 100.0, "Pa"),
    ("mb", 100.0, "Pa"),
    ("mbar", 100.0, "Pa"),
    ("N", 1.0, "kg m/s2"),
    ("J", 1.0, "N m"),
    ("W", 1.0, "J/s"),
    ("percent", 1.0, "%"),
];
const BASE: [&str; 4] = ["K", "kg", "m", "s"];

/// The exponents of SI's base units, and of any symbol that is not known, such as dBZ.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit(BTreeMap<String, f64>);

impl Unit {
    /// As files spell it. The number is its size in the unit that is given back.
    pub fn parse(text: &str) -> (f64, Self) {
        let text = text.replace("**", "").replace('^', "").replace('/', " / ");
        let (mut size, mut unit, mut sign) = (1.0, Self::default(), 1.0);
        for word in text.split([' ', '.', '*']).filter(|word| !word.is_empty()) {
            let symbol = word.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
            let exponent = sign * word[symbol.len()..].parse().unwrap_or(1.0);
            sign = if word == "/" { -1.0 } else { 1.0 };
            let (factor, part) = match DERIVED.iter().find(|row| row.0 == symbol) {
                Some(&(_, factor, of)) => (factor * Self::parse(of).0, Self::parse(of).1),
                None if symbol.contains(|it: char| it.is_alphabetic() || it == '%') => {
                    (1.0, Self([(symbol.into(), 1.0)].into()))
                }
                // As in `1` and `(0 - 1)`.
                None => continue,
            };
            (size, unit) = (size * factor.powf(exponent), unit.times(&part, exponent));
        }
        (size, unit)
    }

    pub fn of(text: &str) -> Self {
        Self::parse(text).1
    }

    /// Multiplied by a power of `other`.
    pub fn times(&self, other: &Self, exponent: f64) -> Self {
        let mut product = self.clone();
        for (symbol, own) in &other.0 {
            *product.0.entry(symbol.clone()).or_default() += own * exponent;
        }
        product.0.retain(|_, exponent| exponent.abs() > 1e-9);
        product
    }

    /// Whether a number without a unit can mean only one thing in it.
    pub fn is_plain(&self) -> bool {
        BASE.iter().all(|symbol| !self.0.contains_key(*symbol))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [kg, m, s] = ["kg", "m", "s"].map(|symbol| self.0.get(symbol).copied().unwrap_or(0.0));
        let pascals = if m == -kg && s * kg <= -2.0 * kg * kg { kg } else { 0.0 };
        let rest = self.times(&Self::of("Pa"), -pascals);
        let mut powers = Vec::from_iter(rest.0.iter().map(|(symbol, &power)| (symbol.as_str(), power)));
        powers.extend((pascals != 0.0).then_some(("Pa", pascals)));
        powers.sort_by_key(|&(_, power)| power < 0.0);
        let word = |(symbol, power): (&str, f64)| match power {
            1.0 => symbol.into(),
            _ => format!("{symbol}{power}"),
        };
        f.write_str(&Vec::from_iter(powers.into_iter().map(word)).join(" "))
    }
}
