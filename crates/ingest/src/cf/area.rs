//! The rows and columns of a file's grids that an area needs, each worked out once.

use std::sync::Arc;

use crate::{
    Layout,
    assemble::BoundingBox,
    container::parts::{Runs, runs_of},
};

pub struct Area {
    area: BoundingBox,
    known: Vec<(Arc<Layout>, Runs)>,
}

impl Area {
    pub fn new(area: BoundingBox) -> Self {
        Self { area, known: Vec::new() }
    }

    pub fn runs(&mut self, layout: &Arc<Layout>) -> Runs {
        if let Some((_, runs)) = self.known.iter().find(|(known, _)| Arc::ptr_eq(known, layout)) {
            return runs.clone();
        }
        let [columns, rows] = self.area.cover(&layout.grid).unwrap_or_default();
        let columns = columns.map(|i| layout.in_file([i % layout.grid.x.count(), 0])[0]).collect();
        let rows = rows.map(|j| layout.in_file([0, j])[1]).collect();
        let runs = Arc::new([columns, rows].map(|mut indices: Vec<usize>| {
            indices.sort_unstable();
            runs_of(&indices)
        }));
        self.known.push((layout.clone(), runs.clone()));
        runs
    }
}
