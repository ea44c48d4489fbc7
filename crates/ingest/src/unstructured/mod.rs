//! Remaps an unstructured mesh to a regular grid, from the centres of its cells alone.
//!
//! The centres are triangulated on the sphere, a grid is laid over them, and each of its points is
//! interpolated linearly within the triangle that it lies in.

mod covering;
mod triangles;
mod weights;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use glam::DVec3;
use skybrick_field::{Grid, Plane};

use self::{triangles::Triangles, weights::Weights};
use crate::{Error, Remark, memory::Lease};

/// Triangulating takes 190 bytes a cell.
const MAX_CELLS: usize = 1 << 22;
/// As many as leave room for every derived field.
const MAX_POINTS: usize = 7_000_000;
/// So that the work grows only with the mesh, however small its smallest cells are.
const MAX_POINTS_PER_CELL: usize = 32;

/// In a title, before the spacing.
const REMAPPED: &str = " remapped to ";

/// The meshes in use, by a hash of their centres: each file of a run brings the same.
static KNOWN: Mutex<Vec<(u64, Weak<Remap>)>> = Mutex::new(Vec::new());

pub struct Remap {
    pub grid: Arc<Grid>,
    cell_count: usize,
    /// Of the mesh's finest cells, in degrees of arc.
    spacing_deg: f64,
    /// For each point of the grid.
    weights: Vec<Weights>,
    _lease: Lease,
}

impl Remap {
    /// Refuses a mesh that is too large, before its centres are read.
    pub fn check_count(cells: usize) -> Result<(), Error> {
        if cells > MAX_CELLS {
            return Err(Error::Unsupported(format!(
                "its mesh has {cells} cells, and the limit is {MAX_CELLS}"
            )));
        }
        Ok(())
    }

    /// From the longitudes and latitudes of the centres, in degrees. Cells that lack either are left out.
    pub fn of(centres: [&[f32]; 2]) -> Result<Arc<Self>, Error> {
        let mut hasher = DefaultHasher::new();
        centres.map(bytemuck::cast_slice::<f32, u8>).hash(&mut hasher);
        let key = hasher.finish();
        // Files that are opened together wait here for the first, which therefore must not use the pool.
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|(_, remap)| remap.strong_count() > 0);
        if let Some(remap) = known.iter().filter(|own| own.0 == key).find_map(|own| own.1.upgrade()) {
            return Ok(remap);
        }
        let remap = Arc::new(Self::new(centres)?);
        known.push((key, Arc::downgrade(&remap)));
        Ok(remap)
    }

    fn new([lons, lats]: [&[f32]; 2]) -> Result<Self, Error> {
        let unusable = |why: &str| Error::Unsupported(format!("its mesh cannot be used: {why}"));
        if lats.iter().any(|lat| lat.abs() > 90.01) || lons.iter().any(|lon| lon.abs() > 720.0) {
            return Err(unusable("some of its longitudes or latitudes are impossible"));
        }
        let places = || lons.iter().zip(lats).map(|(&lon, &lat)| [lon, lat].map(f64::from));
        let no_area = || unusable("the centres of its cells cover no area");
        let Triangles { corners, middle, spacing_deg, widest_deg } =
            Triangles::new(&places().map(direction).collect::<Vec<_>>()).ok_or_else(no_area)?;

        let places: Vec<[f64; 2]> = places().collect();
        let most_points = MAX_POINTS.min(MAX_POINTS_PER_CELL * places.len());
        let grid = covering::grid(&places, lon_lat(middle), [spacing_deg, widest_deg], most_points);
        grid.check().map_err(|why| unusable(&why))?;
        let weights = weights::of(&grid, places, &corners).ok_or_else(no_area)?;
        let _lease = Lease::needed(size_of_val(&weights[..]));
        Ok(Self { grid: grid.into(), cell_count: lons.len(), spacing_deg, weights, _lease })
    }

    /// One level on the grid, from the `values` of the cells, which are `stride` apart.
    pub fn plane(&self, values: &[f32], stride: usize) -> Plane {
        self.weights.iter().map(|weights| weights.apply(values, stride)).collect::<Vec<_>>().into()
    }

    /// Tells the page's readers that they do not see the model's own cells.
    pub fn title(&self, model: Option<&str>) -> String {
        let step = self.length(self.grid.y.mean_step());
        model
            .map_or_else(|| format!("Mesh{REMAPPED}{step}"), |model| format!("{model}, mesh{REMAPPED}{step}"))
    }

    pub fn remark(&self) -> Remark {
        let ([nx, ny], step_deg) = (self.grid.shape(), self.grid.y.mean_step());
        let [step, finest] = [step_deg, self.spacing_deg].map(|degrees| self.length(degrees));
        let fineness = if step_deg > self.spacing_deg * 1.001 {
            format!(
                "which is coarser than its finest cells ({finest}), since more points would pass the limit"
            )
        } else {
            format!("which is no coarser than its cells ({finest})")
        };
        let cells = self.cell_count;
        Remark {
            name: "the grid".into(),
            reason: format!(
                "a mesh of {cells} cells is interpolated linearly to {nx} × {ny} points {step} apart, {fineness}"
            ),
        }
    }

    fn length(&self, degrees: f64) -> String {
        match self.grid.earth.radius_m * degrees.to_radians() {
            m if m < 1e3 => format!("{m:.0} m"),
            m if m < 1e4 => format!("{:.1} km", m / 1e3),
            m => format!("{:.0} km", m / 1e3),
        }
    }
}

fn direction(lon_lat: [f64; 2]) -> DVec3 {
    crate::mesh::direction(lon_lat).into()
}

fn lon_lat(DVec3 { x, y, z }: DVec3) -> [f64; 2] {
    [y.atan2(x), z.atan2(x.hypot(y))].map(f64::to_degrees)
}

#[cfg(test)]
mod tests;

/// `title` with another name for its model.
pub fn retitled(title: &str, model: &str) -> String {
    title.rsplit_once(REMAPPED).map_or(model.into(), |(_, step)| format!("{model}, mesh{REMAPPED}{step}"))
}
