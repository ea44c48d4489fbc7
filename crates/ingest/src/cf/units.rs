//! The units of weather files, in the many ways that they are spelt.

/// `value · scale + offset` is in the SI unit with these powers of m, s, kg and K.
#[derive(Clone, Copy, PartialEq)]
struct Unit {
    scale: f64,
    offset: f64,
    powers: [i32; 4],
}

const NUMBER: [i32; 4] = [0; 4];
const LENGTH: [i32; 4] = [1, 0, 0, 0];
const DURATION: [i32; 4] = [0, 1, 0, 0];
const MASS: [i32; 4] = [0, 0, 1, 0];
const TEMPERATURE: [i32; 4] = [0, 0, 0, 1];
const PRESSURE: [i32; 4] = [-1, -2, 1, 0];

const SYMBOLS: &[(&str, f64, [i32; 4])] = &[
    ("m meter metre gpm", 1.0, LENGTH),
    ("km kilometer kilometre", 1e3, LENGTH),
    ("dam decameter decametre gpdm gpdam", 10.0, LENGTH),
    ("cm centimeter centimetre", 0.01, LENGTH),
    ("ft feet foot", 0.3048, LENGTH),
    ("s sec second", 1.0, DURATION),
    ("millisecond msec ms", 1e-3, DURATION),
    ("microsecond us", 1e-6, DURATION),
    ("nanosecond ns", 1e-9, DURATION),
    ("min minute", 60.0, DURATION),
    ("h hr hour", 3600.0, DURATION),
    ("d day", 86_400.0, DURATION),
    ("week", 604_800.0, DURATION),
    ("kg kilogram", 1.0, MASS),
    ("g gram", 1e-3, MASS),
    ("k kelvin", 1.0, TEMPERATURE),
    ("pa pascal", 1.0, PRESSURE),
    ("hpa hectopascal mb mbar millibar", 100.0, PRESSURE),
    ("kpa kilopascal", 1e3, PRESSURE),
    ("bar", 1e5, PRESSURE),
    ("atm", 101_325.0, PRESSURE),
    ("j joule", 1.0, [2, -2, 1, 0]),
    ("kt kn knot", 1852.0 / 3600.0, [1, -1, 0, 0]),
    ("mph", 0.447_04, [1, -1, 0, 0]),
    ("kph kmh", 1.0 / 3.6, [1, -1, 0, 0]),
    ("% percent percentage pct", 0.01, NUMBER),
    ("fraction proportion none dimensionless unitless", 1.0, NUMBER),
    ("pvu", 1e-6, [2, -1, -1, 1]),
];

/// `[scale, offset]` from the units `from` to the units `to`, if they measure the same.
pub fn conversion(from: &str, to: &str) -> Option<[f64; 2]> {
    let (from, to) = (parse(from)?, parse(to)?);
    (from.powers == to.powers).then(|| [from.scale / to.scale, (from.offset - to.offset) / to.scale])
}

/// How many `to` one `from` is.
pub fn factor(from: &str, to: &str) -> Option<f64> {
    conversion(from, to).map(|[scale, _]| scale)
}

/// How many degrees one unit of an angle is.
pub fn degrees(units: &str) -> f64 {
    if units.to_lowercase().starts_with("rad") { 1f64.to_degrees() } else { 1.0 }
}

/// Other ways to write the same.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("_", " "), ("·", " "), ("−", "-"), ("⁻", "-"), ("¹", "1"), ("²", "2"), ("³", "3"), ("º", "°"), ("℃", "°c"),
    ("$", ""), ("{", ""), ("}", ""), ("[", "("), ("]", ")"), ("**", "^"), ("10^", "1e"), ("^", ""),
    (" per ", "/"), ("per second", "/s"), ("geopotential ", ""), ("gp m", "m"),
];

fn parse(text: &str) -> Option<Unit> {
    let mut text = text.to_lowercase();
    for (other, usual) in SPELLINGS {
        if text.contains(other) {
            text = text.replace(other, usual);
        }
    }
    // What a height is measured from is the level's concern.
    let datums = [" above ", " agl", " asl", " amsl", " msl"].into_iter();
    let text = datums.fold(text.trim(), |text, datum| text.split(datum).next().unwrap_or(text));
    // A name with its symbol, as in "Hectopascal(hPa)", or a symbol in brackets.
    let glossed = text.strip_suffix(')').and_then(|rest| rest.split_once('(')).and_then(|(name, symbol)| {
        let is_factor = name.trim_end().ends_with(['/', '*']);
        parse_plain(symbol)
            .filter(|unit| name.is_empty() || !is_factor && parse_plain(name).as_ref() == Some(unit))
    });
    glossed.or_else(|| parse_plain(text))
}

fn parse_plain(text: &str) -> Option<Unit> {
    let bare = text.replace([' ', '°', '.'], "");
    let temperature = |scale, offset| Some(Unit { scale, offset, powers: TEMPERATURE });
    match bare.trim_start_matches("degrees").trim_start_matches("degree").trim_start_matches("deg") {
        "k" | "kelvin" => temperature(1.0, 0.0),
        "c" | "oc" | "celsius" | "celcius" | "centigrade" => temperature(1.0, 273.15),
        "f" | "fahrenheit" => temperature(5.0 / 9.0, 459.67 * 5.0 / 9.0),
        // Not per millisecond, nor any other reading of letters run together.
        "ms-1" | "mps" => product("m/s"),
        "kgkg-1" | "0-1" | "0to1" | "~" | "-" => product("1"),
        "gkg-1" => product("g/kg"),
        _ => product(text),
    }
}

/// Factors such as `m2 s-2`, `kg.kg-1` or `1e-6 K m2/kg/s`.
fn product(text: &str) -> Option<Unit> {
    let mut unit = Unit { scale: 1.0, offset: 0.0, powers: NUMBER };
    for (index, part) in text.split('/').enumerate() {
        let sign = if index == 0 { 1 } else { -1 };
        for word in part.split([' ', '*', '(', ')']).filter(|word| !word.is_empty()) {
            let power_of_ten = word.strip_prefix("10-").map(|power| format!("1e-{power}"));
            if let Ok(number) = power_of_ten.as_deref().unwrap_or(word).parse::<f64>() {
                unit.scale *= number.powi(sign);
                continue;
            }
            let mut rest = word;
            while !rest.is_empty() {
                let in_power = |c: char| c.is_ascii_digit() || c == '-' || c == '+';
                let (symbol, tail) =
                    rest.split_at(rest.find(|c| in_power(c) || c == '.').unwrap_or(rest.len()));
                let (power, tail) = tail.split_at(tail.find(|c| !in_power(c)).unwrap_or(tail.len()));
                let power = sign * if power.is_empty() { 1 } else { i32::from(power.parse::<i8>().ok()?) };
                let (_, scale, powers) = find_symbol(symbol)?;
                unit.scale *= scale.powi(power);
                unit.powers = std::array::from_fn(|base| unit.powers[base] + powers[base] * power);
                rest = tail.trim_start_matches('.');
            }
        }
    }
    unit.scale.is_normal().then_some(unit)
}

fn find_symbol(symbol: &str) -> Option<&(&str, f64, [i32; 4])> {
    let is_spelt = |name: &str| name == symbol || (name.len() > 1 && symbol.strip_suffix('s') == Some(name));
    SYMBOLS.iter().find(|(names, ..)| names.split(' ').any(is_spelt))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_convert() {
        let cases: &[(&[&str], &str, [f64; 2])] = &[
            (
                &["m s-1", "m s**-1", "m/s", "m.s-1", "m s^-1", "ms-1", "meter/second", "metres per second"],
                "m/s",
                [1.0, 0.0],
            ),
            (&["knots", "kts"], "m/s", [0.514_444_444_444, 0.0]),
            (&["km/h", "km h-1"], "m/s", [1.0 / 3.6, 0.0]),
            (&["hPa", "millibars", "mb", "mbar", "hectopascals"], "Pa", [100.0, 0.0]),
            (&["K", "degK", "degrees_K", "Kelvin", "deg K"], "K", [1.0, 0.0]),
            (&["degC", "°C", "degrees Celsius", "C", "degree_Celsius"], "K", [1.0, 273.15]),
            (&["degF"], "degC", [5.0 / 9.0, -160.0 / 9.0]),
            (&["m**2 s**-2", "m^2/s^2", "m2s-2", "J/kg", "m+2 s-2"], "m2 s-2", [1.0, 0.0]),
            (&["kg kg**-1", "kg/kg", "1", "", "(0 - 1)", "kg kg^{-1}"], "%", [100.0, 0.0]),
            (&["g/kg", "g kg-1", "1e-3"], "1", [1e-3, 0.0]),
            (&["K m**2 kg**-1 s**-1", "K.m2.kg-1.s-1", "K m2/(kg s)"], "PVU", [1e6, 0.0]),
            (&["10**-5 s**-1", "1e-5/s"], "1/s", [1e-5, 0.0]),
            (&["10^3 m", "km above sea level", "kilometres"], "m", [1e3, 0.0]),
            (&["Hectopascal(hPa)", "hectoPascals", "millibar (mb)", "[hPa]"], "Pa", [100.0, 0.0]),
            (&["Kelvin (K)", "deg. K", "degrees Kelvin"], "K", [1.0, 0.0]),
            (&["℃", "Celsius(°C)", "deg_C"], "K", [1.0, 273.15]),
            (&["m s⁻¹", "m·s−1", "meters_per_second", "METERS_PER_SECOND(m/s)"], "m/s", [1.0, 0.0]),
            (&["m2/s2", "m²/s²", "$m^{2} s^{-2}$"], "m2 s-2", [1.0, 0.0]),
            (&["gpm", "gp m", "geopotential metres", "m AGL"], "m", [1.0, 0.0]),
            (&["percent", "Percentage", "percent (%)"], "%", [1.0, 0.0]),
            (&["Pa Pa**-1", "[0-1]", "0 to 1", "~", "Proportion"], "1", [1.0, 0.0]),
        ];
        for (spellings, to, expected) in cases {
            for from in *spellings {
                let found = conversion(from, to).unwrap_or_else(|| panic!("{from}"));
                assert!((0..2).all(|i| (found[i] - expected[i]).abs() < 1e-9), "{from}: {found:?}");
            }
        }
    }

    #[test]
    fn other_units_do_not() {
        for (from, to) in
            [("Pa s-1", "m/s"), ("level", "Pa"), ("", "K"), ("K/s", "K"), ("m-", "m"), ("0 m", "m")]
        {
            assert_eq!(conversion(from, to), None, "{from}");
        }
        for from in ["ln(Pa)", "Pa/(Pa)", "hPa(Pa)"] {
            assert_eq!(conversion(from, "Pa"), None, "{from}");
        }
    }
}
