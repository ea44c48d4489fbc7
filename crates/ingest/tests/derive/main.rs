//! Derived fields, against MetPy and Py-ART on real files and against formulas on made-up ones.

mod analytic;
mod dealiasing;
mod real;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use skybrick_field::{Column, Plane};
use skybrick_ingest::{
    Site, Source,
    assemble::{Contents, Field, gather, place},
    derive,
};

fn real_files() -> Option<PathBuf> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if data.is_dir() {
        return Some(data);
    }
    // The harness hides what `println!` writes.
    writeln!(std::io::stderr(), "skipped: there are no real files at {}", data.display())
        .map(|()| None)
        .unwrap()
}

/// The standard fields of the first time in `source`.
fn standard_fields(source: Source) -> Vec<Field> {
    derive::all(&own_fields(source))
}

fn own_fields(source: Source) -> Vec<Field> {
    let mut contents = Contents::default();
    contents.add("input", source);
    contents.join_volumes(Some(Site::default()), |_| true).unwrap();
    let first = contents.parts.iter().map(|part| part.label.time).min().unwrap();
    contents.parts.retain(|part| part.label.time == first);
    place(&gather(contents.parts, &[]).unwrap(), &[]).unwrap().0
}

/// A field in memory.
struct Loaded<'a> {
    field: &'a Field,
    values: Vec<Plane>,
    positions: Vec<Plane>,
}

impl<'a> Loaded<'a> {
    /// The one of that name with the most levels.
    fn new(fields: &'a [Field], name: &str) -> Self {
        let named = fields.iter().filter(|field| field.label.variable.name == name);
        let field = named.max_by_key(|field| field.levels.count()).unwrap_or_else(|| panic!("no {name}"));
        let all = 0..field.levels.count();
        Self {
            field,
            values: field.values.read(all.clone()).unwrap(),
            positions: field.positions().read(all).unwrap(),
        }
    }

    /// Each level's pressure or height, and value.
    fn column(&self, [i, j]: Column) -> impl Iterator<Item = [f64; 2]> {
        let at = j * self.field.label.grid.shape()[0] + i;
        self.positions.iter().zip(&self.values).map(move |(a, b)| [a.values[at].into(), b.values[at].into()])
    }
}
