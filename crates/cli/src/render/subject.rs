//! What the first view shows of a dataset, by which to tell without drawing that it is still the same.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skybrick_bricks::{FieldIndex, Manifest, ObjectId, Store, Variable, to_json};
use skybrick_convert::walk::{self, Read};
use skybrick_viewer::Viewer;

#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    variable: String,
    /// The picture is of the newest scan, or its colours span all times and members.
    needs_all_fields: bool,
}

impl Subject {
    /// Of a viewer that shows its first view, whose layers all have one variable.
    pub fn of(viewer: &mut Viewer) -> Option<Self> {
        let is_scan = viewer.newest_scan().is_some();
        let layers = viewer.resolved_scene().layers.as_ref()?;
        let spans_run = layers.iter().any(|layer| layer.palette.is_some() && layer.fixed_range().is_none());
        Some(Self { variable: layers.first()?.variable.clone()?, needs_all_fields: is_scan || spans_run })
    }

    /// Two states of a dataset that have the same checksum have the same first view.
    pub fn checksum(&self, manifest: &Manifest, read: Read) -> Result<ObjectId> {
        let variable = manifest.variable(&self.variable)?;
        let index = Store::default().resolve(read, |store| store.fields_of(variable))?;
        let (first, last) = index.fields.first().zip(index.fields.last()).context("it has no field")?;
        let fields = if self.needs_all_fields { &index.fields[..] } else { std::slice::from_ref(first) };
        // The map takes in where a nest has moved to.
        let footprint = walk::open::<FieldIndex>(read, last.field)?.footprint();
        // These decide which variable is shown.
        let described =
            |own: &Variable| Variable { index: ObjectId::of(b"").into(), means: None, ..own.clone() };
        let variables = Vec::from_iter(manifest.variables.iter().map(described));
        let credit = manifest.provider.as_ref().map(|provider| &provider.credit);
        let facts = (&manifest.title, credit, manifest.members.first(), variables, fields, footprint);
        Ok(ObjectId::of(to_json(&facts).as_bytes()))
    }
}
