//! Whether inputs are one dataset: one model, one mosaic or one radar.
//!
//! Only their weather counts. Static fields, such as a land mask, may come from anywhere.

use std::{collections::BTreeSet, fmt, mem::discriminant, sync::Arc};

use serde::{Deserialize, Serialize};
use skybrick_field::{Grid, Time};

use super::Label;
use crate::{Error, Level, container::Attributes};

/// What a file says of its maker. Only claims of one kind can contradict each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// GRIB's originating centre.
    Centre(String),
    /// CMIP's `source_id`, or a radar's name.
    Name(String),
    /// CF's attribute, in which the files of one run may differ by a version or a spelling.
    Institution(String),
    /// Likewise.
    Source(String),
}

impl Claim {
    /// From a file's global attributes.
    pub(crate) fn all_in(attributes: &Attributes) -> BTreeSet<Self> {
        const MOST_LETTERS: usize = 100;
        let says_something = |text: &&str| {
            text.contains(char::is_alphabetic) && !matches!(&*text.to_lowercase(), "unknown" | "none" | "n/a")
        };
        let text = |names: &[&str]| {
            let text = attributes.first_text(names).filter(says_something)?;
            Some(text.chars().take(MOST_LETTERS).collect::<String>())
        };
        let claims = [
            text(&["source_id", "instrument_name", "radar_name"]).map(Self::Name),
            text(&["institution"]).map(Self::Institution),
            text(&["source"]).map(Self::Source),
        ];
        claims.into_iter().flatten().collect()
    }

    fn text(&self) -> &str {
        let (Self::Centre(text) | Self::Name(text) | Self::Institution(text) | Self::Source(text)) = self;
        text
    }

    fn contradicts(&self, other: &Self) -> bool {
        let words = |claim: &Self| -> BTreeSet<String> {
            let words = claim.text().split(|letter: char| !letter.is_alphabetic());
            words.filter(|word| word.len() > 1).map(str::to_lowercase).collect()
        };
        discriminant(self) == discriminant(other)
            && self != other
            && (matches!(self, Self::Centre(_) | Self::Name(_)) || words(self).is_disjoint(&words(other)))
    }
}

/// What some weather lies on.
#[derive(Clone)]
enum Lattice {
    Polar,
    Mosaic,
    Grid(Arc<Grid>),
}

impl Lattice {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grid(a), Self::Grid(b)) => same_spacing(a, b),
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Polar => write!(f, "a radar's sweeps"),
            Self::Mosaic => write!(f, "a radar mosaic"),
            Self::Grid(grid) => write!(f, "a grid of {} × {} points", grid.x.count(), grid.y.count()),
        }
    }
}

/// Where the weather of a file, a job or a dataset comes from.
#[derive(Clone, Default)]
pub struct Provenance {
    /// What [`Self::difference`] needs besides labels and a title, so a dataset keeps them.
    pub claims: BTreeSet<Claim>,
    titles: BTreeSet<String>,
    runs: BTreeSet<Option<Time>>,
    /// Those of 3-D fields, and of 2-D ones.
    lattices: [Vec<Lattice>; 2],
}

impl Provenance {
    /// Each label comes with whether it is 2-D.
    pub fn new<'a>(
        title: Option<&str>,
        claims: BTreeSet<Claim>,
        labels: impl IntoIterator<Item = (&'a Label, bool)>,
    ) -> Self {
        let (mut own, mut is_product) = (Self::default(), false);
        let is_static = |label: &Label, is_flat| label.is_constant() || is_flat && label.time.is_none();
        // A file of surface fields has its 10 m wind as a level too.
        let labels = labels
            .into_iter()
            .map(|(label, is_flat)| (label, is_flat || *label.level_type == *Level::ABOVE_GROUND));
        for (label, is_flat) in labels.filter(|&(label, is_flat)| !is_static(label, is_flat)) {
            // A dated 2-D field of no run may still be static, as a climatology is.
            is_product |= !is_flat || label.run.is_some();
            let lattice = match (&label.polar, label.scan_stamp()) {
                (Some(_), _) => Lattice::Polar,
                (_, Some(_)) => Lattice::Mosaic,
                _ => Lattice::Grid(label.grid.clone()),
            };
            // Each grid of a model may bring its own surface pressure.
            if !label.is_ground() {
                own.note(&lattice, is_flat);
                own.runs.insert(label.run);
                own.titles.extend(title.filter(|_| own.titles.is_empty()).map(Into::into));
            }
        }
        Self { claims: if is_product { claims } else { BTreeSet::new() }, ..own }
    }

    pub(super) fn of_radar(title: Option<&str>) -> Self {
        let titles = title.into_iter().map(Into::into).collect();
        Self { titles, lattices: [vec![Lattice::Polar], Vec::new()], ..Self::default() }
    }

    /// That of all `files`, unless they are not one dataset.
    pub(super) fn of_all(mut files: Vec<(Arc<str>, Self)>) -> Result<Self, Error> {
        // One with 3-D fields speaks for the dataset.
        files.sort_by_key(|(origin, own)| (own.lattices.each_ref().map(Vec::is_empty), origin.clone()));
        let (mut all, first) =
            (Self::default(), files.first().map(|file| file.0.clone()).unwrap_or_default());
        // A file may belong only through another, which has both its grid and that of the rest.
        while !files.is_empty() {
            let (before, mut refusal) = (files.len(), String::new());
            files.retain(|(origin, own)| {
                let difference = all.difference(own);
                match &difference {
                    Some(how) if refusal.is_empty() => refusal = format!("{first} and {origin} {how}"),
                    Some(_) => {}
                    None => all.absorb(own),
                }
                difference.is_some()
            });
            if files.len() == before {
                return Err(Error::Ambiguous(format!("{refusal}; give each its own dataset")));
            }
        }
        Ok(all)
    }

    fn note(&mut self, lattice: &Lattice, is_flat: bool) {
        let known = &mut self.lattices[usize::from(is_flat)];
        if !known.iter().any(|own| own.is_like(lattice)) {
            known.push(lattice.clone());
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.claims.extend(other.claims.iter().cloned());
        self.titles.extend(other.titles.iter().cloned());
        self.runs.extend(&other.runs);
        for (lattices, is_flat) in other.lattices.iter().zip([false, true]) {
            lattices.iter().for_each(|lattice| self.note(lattice, is_flat));
        }
    }

    /// Why the two are not one dataset, worded to follow their names.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let are_deep = !(self.lattices[0].is_empty() || other.lattices[0].is_empty());
        let [own, others] = [self, other].map(|side| side.lattices[..if are_deep { 1 } else { 2 }].concat());
        let is_titled_alike = !self.titles.is_disjoint(&other.titles);
        // A centre's name is no model's, so 3-D fields on two grids must also be of one run.
        let belong = |a: &Lattice, b: &Lattice| match (a, b) {
            _ if a.is_like(b) => true,
            (Lattice::Grid(a), Lattice::Grid(b)) if are_deep => {
                is_titled_alike && same_projection(a, b) && !self.runs.is_disjoint(&other.runs)
            }
            _ => is_titled_alike,
        };
        if let (Some(a), Some(b)) = (own.first(), others.first())
            && !own.iter().any(|a| others.iter().any(|b| belong(a, b)))
        {
            return Some(format!("are not of one model or radar: the first is on {a}, the second on {b}"));
        }
        let mut pairs = self.claims.iter().flat_map(|a| other.claims.iter().map(move |b| (a, b)));
        let (a, b) = pairs.find(|(a, b)| a.contradicts(b))?;
        Some(format!(
            "are not of one model or radar: the first is from {}, the second from {}",
            a.text(),
            b.text()
        ))
    }
}

fn same_projection(a: &Grid, b: &Grid) -> bool {
    discriminant(&a.projection) == discriminant(&b.projection)
}

/// Whether two grids may be one model's, whose nest has moved or of which another area was taken.
pub fn same_spacing(a: &Grid, b: &Grid) -> bool {
    let spacing = |grid: &Grid| [grid.x.mean_step(), grid.y.mean_step()];
    same_projection(a, b) && spacing(a).into_iter().zip(spacing(b)).all(|(a, b)| (a / b - 1.0).abs() < 0.01)
}
