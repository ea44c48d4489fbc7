//! Names and units of parameters, chosen as ecCodes chooses them, from a table made of its own.

use std::{collections::HashMap, sync::LazyLock};

use super::level::Surface;

const WMO: u16 = 0;
pub const NCEP: u16 = 7;
pub const JMA: u16 = 34;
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

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut edition, mut centre) = (Table::new(), 0, WMO);
    for line in include_str!("parameters.tsv").lines() {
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
});

/// Parameters of NCEP's GRIB1 table 2 that ecCodes lacks, with their codes in GRIB2.
const NCEP_OWN: [(u8, [u8; 3]); 7] = [
    (153, [0, 1, 22]),
    (154, [0, 14, 192]),
    (158, [0, 19, 11]),
    (170, [0, 1, 24]),
    (171, [0, 1, 25]),
    (178, [0, 1, 23]),
    (179, [0, 1, 32]),
];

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

    /// ecCodes names this `h`, as it does the height above sea level.
    pub fn is_height_above_ground(&self) -> bool {
        (self.edition, self.code) == (2, [0, 3, 34])
    }

    fn code_text(&self) -> String {
        let parts: Vec<String> = self.code[..=usize::from(self.edition)].iter().map(u8::to_string).collect();
        parts.join(".")
    }

    fn entry(&self) -> Option<&'static Entry> {
        let with = |edition, code| Self { edition, code, ..*self };
        match (self.edition, self.centre, self.code) {
            (2, _, [192, table, number]) => {
                self.best_of(&[ECMWF]).or_else(|| with(1, [table, number, 0]).best_of(&[ECMWF]))
            }
            // A code from 192 on is each centre's own. NOAA's forecast offices and laboratory use NCEP's.
            (2, centre, code) if !self.is_from_ecmwf && code.iter().any(|&part| part >= 192) => {
                let is_noaa = matches!(centre, 8 | 9 | 59);
                self.best_of(&[if is_noaa { NCEP } else { centre }])
            }
            (2, ..) => [&[self.centre, WMO][..], &[ECMWF], &[LAST_RESORT]]
                .into_iter()
                .find_map(|centres| self.best_of(centres)),
            // Table 131, of the regional reanalysis, extends table 2. None is ECMWF's of the same number.
            (_, NCEP, [1..=3 | 131, number, _]) => match NCEP_OWN.iter().find(|own| own.0 == number) {
                Some(&(_, code)) => Self { edition: 2, centre: NCEP, code, ..Self::default() }.entry(),
                None => with(1, [2, number, 0]).best_of(&[WMO]),
            },
            (_, NCEP, _) => None,
            (_, _, [1..=3, number, _]) => with(1, [2, number, 0]).best_of(&[self.centre, WMO]),
            // HARMONIE's table 253 extends table 2, whichever centre runs it.
            (_, _, [253, number @ ..128, _]) => with(1, [2, number, 0]).best_of(&[WMO]),
            _ => self.best_of(&[self.centre]).or_else(|| self.best_of(&[ECMWF])),
        }
    }

    /// The entry with the most conditions, all met; of equals, the last.
    fn best_of(&self, centres: &[u16]) -> Option<&'static Entry> {
        let code = self.code_text();
        let entries =
            centres.iter().filter_map(|&centre| TABLE.get(&(self.edition, centre, code.clone()))).flatten();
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
