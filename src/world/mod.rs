//! Where things lie and how they are seen: the plane, the camera, the map, and lines and meshes in that space.

pub mod camera;
pub mod cuts;
pub mod drawing;
pub mod lattice;
pub mod map;
pub mod path;
pub mod sheet;
pub mod space;
