//! Names and units of parameters, chosen as ecCodes chooses them, from a table made of its own and
//! one of what the centres mean besides.

use std::{collections::HashMap, sync::LazyLock};

use super::level::Surface;

const WMO: u16 = 0;
pub const NCEP: u16 = 7;
pub const JMA: u16 = 34;
const METEO_FRANCE: u16 = 85;
pub const ECMWF: u16 = 98;
const LAST_RESORT: u16 = 255;

/// All that a name can depend on.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub edition: u8,
    pub centre: u16,
    /// ECMWF keeps the data of other centres under its own local codes.
    pub is_from_ecmwf: bool,
    /// Discipline, category and number; in GRIB1 the table, the number and 0.
    pub code: [u8; 3],
    pub local_tables: u8,
    pub surfaces: [Surface; 2],
    pub statistic: Option<u8>,
    pub process: Option<u8>,
    /// The kind of chemical or aerosol.
    pub constituent: Option<u16>,
    pub is_aerosol: bool,
}

pub struct Parameter {
    pub name: String,
    pub long_name: String,
    pub units: &'static str,
}

struct Entry {
    /// Each is a letter for [`Keys::get`] and its value, or `-` for none.
    conditions: Vec<&'static str>,
    name: &'static str,
    units: &'static str,
    long_name: &'static str,
}

/// Entries by edition, centre and code.
type Table = HashMap<(u8, u16, String), Vec<Entry>>;

static ECCODES: LazyLock<Table> = LazyLock::new(|| table(include_str!("parameters.tsv")));
static CENTRES: LazyLock<Table> = LazyLock::new(|| table(include_str!("centres.tsv")));

fn table(text: &'static str) -> Table {
    let (mut table, mut edition, mut centre) = (Table::new(), 0, WMO);
    for line in text.lines() {
        if let Some((first, second)) =
            line.strip_prefix('[').and_then(|rest| rest.trim_end_matches(']').split_once(' '))
        {
            (edition, centre) =
                first.parse().ok().zip(second.parse().ok()).expect("a heading has two numbers");
        } else if let [code, conditions, name, units, long_name] = line.split('\t').collect::<Vec<_>>()[..] {
            let entry = Entry { conditions: conditions.split_whitespace().collect(), name, units, long_name };
            table.entry((edition, centre, code.into())).or_default().push(entry);
        }
    }
    table
}

/// The code in GRIB2 of a parameter of NCEP's GRIB1 tables (Office Note 388) that ecCodes lacks.
fn ncep_in_edition2([table, number, _]: [u8; 3]) -> Option<[u8; 3]> {
    Some(match (table, number) {
        (129, 211) => [0, 16, 195],
        (129, 212) => [0, 16, 196],
        (4..=130 | 132.., _) => return None,
        (_, 40) => [0, 2, 9],
        (_, 129) => [0, 3, 198],
        (_, 130) => [0, 3, 192],
        (_, 131) => [0, 7, 192],
        (_, 132) => [0, 7, 193],
        (_, 153) => [0, 1, 22],
        (_, 154) => [0, 14, 192],
        (_, 156) => [0, 7, 7],
        (_, 157) => [0, 7, 6],
        (_, 158) => [0, 19, 11],
        (_, 170) => [0, 1, 24],
        (_, 171) => [0, 1, 25],
        (_, 178) => [0, 1, 23],
        (_, 179) => [0, 1, 32],
        (_, 190) => [0, 7, 8],
        (_, 221) => [0, 3, 196],
        _ => return None,
    })
}

impl Keys {
    pub fn parameter(&self) -> Parameter {
        let entry = self.entry();
        let (mut name, mut long_name) = match entry {
            Some(entry) => (entry.name.to_owned(), entry.long_name.to_owned()),
            None => (
                format!("param{}", self.code_text()),
                format!("GRIB{} parameter {}", self.edition, self.code_text()),
            ),
        };
        // Without this, all the gases of a file would share one name.
        let names_constituent = |entry: &Entry| entry.conditions.iter().any(|key| key.starts_with('k'));
        if let Some(constituent) = self.constituent.filter(|_| !entry.is_some_and(names_constituent)) {
            name += &format!("_{constituent}");
            long_name += &format!(", constituent {constituent}");
        }
        Parameter { name, long_name, units: entry.map_or("", |entry| entry.units) }
    }

    /// The same parameter at no particular height: `u` for `10u`.
    pub fn at_any_height(&self) -> Self {
        Self { surfaces: self.surfaces.map(|own| Surface { scaled: None, factor: None, ..own }), ..*self }
    }

    /// ecCodes names this `h`, as it does the height above sea level.
    pub fn is_height_above_ground(&self) -> bool {
        (self.edition, self.code) == (2, [0, 3, 34])
    }

    fn code_text(&self) -> String {
        let parts: Vec<String> = self.code[..=usize::from(self.edition)].iter().map(u8::to_string).collect();
        parts.join(".")
    }

    /// The centre whose tables apply. NOAA's forecast offices and laboratory use NCEP's.
    fn owner(&self) -> u16 {
        match (self.edition, self.centre) {
            (2, 8 | 9 | 59) => NCEP,
            (_, 84) => METEO_FRANCE,
            (_, centre) => centre,
        }
    }

    /// The centre's own, unless that of ecCodes is more particular.
    fn entry(&self) -> Option<&'static Entry> {
        let code = match (self.edition, self.code) {
            (1, [1..=3, number, _]) => [2, number, 0],
            (_, code) => code,
        };
        let is_ecmwf_code = self.is_from_ecmwf && code.iter().any(|&part| part >= 128);
        let own = Self { code, ..*self }.best_of(&CENTRES, &[self.owner()]).filter(|_| !is_ecmwf_code);
        self.entry_of_eccodes().into_iter().chain(own).max_by_key(|entry| entry.conditions.len())
    }

    fn entry_of_eccodes(&self) -> Option<&'static Entry> {
        let among = |centres: &[u16]| self.best_of(&ECCODES, centres);
        let in_edition1 = |table, number, centres: &[u16]| {
            Self { edition: 1, code: [table, number, 0], ..*self }.best_of(&ECCODES, centres)
        };
        match (self.edition, self.owner(), self.code) {
            (2, _, [192, table, number]) => among(&[ECMWF]).or_else(|| in_edition1(table, number, &[ECMWF])),
            // A code from 192 on is each centre's own.
            (2, owner, code) if !self.is_from_ecmwf && code.iter().any(|&part| part >= 192) => {
                among(&[owner])
            }
            (2, ..) => [&[self.centre, WMO][..], &[ECMWF], &[LAST_RESORT]].into_iter().find_map(among),
            (_, NCEP, code) => match (ncep_in_edition2(code), code) {
                (Some(code), _) => Self { edition: 2, centre: NCEP, code, ..Self::default() }.entry(),
                // Table 131, of the regional reanalysis, extends table 2. None is ECMWF's of the same number.
                (None, [1..=3 | 131, number, _]) => in_edition1(2, number, &[WMO]),
                _ => None,
            },
            (_, _, [1..=3, number, _]) => in_edition1(2, number, &[self.centre, WMO]),
            // HARMONIE's table 253 extends table 2, whichever centre runs it.
            (_, _, [253, number @ ..128, _]) => in_edition1(2, number, &[WMO]),
            _ => among(&[self.centre]).or_else(|| among(&[ECMWF])),
        }
    }

    /// The entry with the most conditions, all met; of equals, the last.
    fn best_of(&self, table: &'static Table, centres: &[u16]) -> Option<&'static Entry> {
        let code = self.code_text();
        let entries =
            centres.iter().filter_map(|&centre| table.get(&(self.edition, centre, code.clone()))).flatten();
        let is_met = |condition: &&str| self.get(condition.as_bytes()[0]) == condition[1..].parse().ok();
        entries.filter(|entry| entry.conditions.iter().all(is_met)).max_by_key(|entry| entry.conditions.len())
    }

    fn get(&self, letter: u8) -> Option<i64> {
        let [first, second] = self.surfaces;
        match letter {
            b'a' => Some(first.kind.into()),
            b'b' => first.scaled,
            b'c' => first.factor,
            b'd' => Some(second.kind.into()),
            b'e' => second.scaled,
            b'f' => second.factor,
            b'g' => self.process.map(i64::from),
            b'k' => self.constituent.map(i64::from),
            b'm' => Some((self.constituent.is_some() && !self.is_aerosol).into()),
            b'n' => Some(self.is_aerosol.into()),
            b's' => self.statistic.map(i64::from),
            b'v' => Some(self.local_tables.into()),
            _ => None,
        }
    }
}
