//! Isosurfaces.

pub mod normals;
