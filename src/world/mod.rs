//! Where things lie and how they are seen: the plane and the globe, the camera, the map, and lines and meshes in that space.

pub mod camera;
pub mod cuts;
pub mod drawing;
pub mod globe;
pub mod lattice;
pub mod map;
pub mod panels;
pub mod path;
pub mod projections;
pub mod sheet;
pub mod space;
