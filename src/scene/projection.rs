//! How the Earth is shown, whatever grid the data have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MapProjection {
    /// That of the first dataset's grid.
    Data,
    Globe,
    NorthPolar,
    SouthPolar,
    Lambert,
    Mercator,
}
