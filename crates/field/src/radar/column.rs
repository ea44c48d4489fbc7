//! What a vertical through reflectivity says of the storm above a place.
//!
//! Each function takes the echoes from the lowest up. It gives [`Missing::NoData`] if there are
//! none, since the radar did not look there, and [`Missing::NoEcho`] if it saw nothing.

use std::f64::consts::LN_10;

use crate::Missing;

/// The standard names of [`composite`], [`echo_top`] and [`vil`].
pub const COLUMN_PRODUCTS: [&str; 3] = ["composite_reflectivity", "echo_top", "vil"];
/// The customary threshold of an echo top.
pub const ECHO_TOP_DBZ: f64 = 18.0;
/// What no echo counts as above an echo top.
const CLEAR_DBZ: f64 = -14.0;
/// Stronger echoes are hail, which is no liquid.
const RAIN_CAP_DBZ: f64 = 56.0;

/// One look at a vertical, by a sweep or a level of a mosaic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo {
    /// Above sea level.
    pub height_m: f64,
    /// From there to the beam's upper edge; 0 in a mosaic.
    pub half_beam_m: f64,
    /// `None` is no echo.
    pub dbz: Option<f64>,
}

/// The greatest reflectivity, in dBZ.
pub fn composite(echoes: &[Echo]) -> Result<f64, Missing> {
    echoes.iter().filter_map(|echo| echo.dbz).reduce(f64::max).ok_or_else(|| nothing_in(echoes))
}

/// The greatest height above sea level at which the reflectivity is [`ECHO_TOP_DBZ`], after Lakshmanan
/// et al. 2013, "An improved method for estimating radar echo-top height".
pub fn echo_top(echoes: &[Echo]) -> Result<f64, Missing> {
    let reaching = |(at, echo): (usize, &Echo)| Some((at, echo.dbz.filter(|&dbz| dbz >= ECHO_TOP_DBZ)?));
    let (at, dbz) = echoes.iter().enumerate().rev().find_map(reaching).ok_or_else(|| nothing_in(echoes))?;
    let below = echoes[at];
    let rise_m = echoes.get(at + 1).map_or(below.half_beam_m, |above| {
        (above.height_m - below.height_m) * (dbz - ECHO_TOP_DBZ) / (dbz - above.dbz.unwrap_or(CLEAR_DBZ))
    });
    Ok(below.height_m + rise_m)
}

/// Vertically integrated liquid between the lowest and the highest look, in kg/m², after Greene and
/// Clark 1972.
pub fn vil(echoes: &[Echo]) -> Result<f64, Missing> {
    composite(echoes)?;
    let factor = |echo: &Echo| echo.dbz.map_or(0.0, |dbz| (dbz.min(RAIN_CAP_DBZ) * (LN_10 / 10.0)).exp());
    let (mut total, mut below) = (0.0, factor(&echoes[0]));
    for pair in echoes.windows(2) {
        let above = factor(&pair[1]);
        if below + above > 0.0 {
            total += 3.44e-6 * below.midpoint(above).powf(4.0 / 7.0) * (pair[1].height_m - pair[0].height_m);
        }
        below = above;
    }
    Ok(total)
}

fn nothing_in(echoes: &[Echo]) -> Missing {
    if echoes.is_empty() { Missing::NoData } else { Missing::NoEcho }
}
