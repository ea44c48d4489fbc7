//! The palettes that have names. NOTICE.md credits their sources.

use colorous::Gradient;

#[derive(Clone, Copy)]
pub enum Table {
    Gradient(Gradient),
    /// So that red is high.
    Reversed(Gradient),
    /// Evenly spaced, and tied to no values.
    Even(&'static [u32]),
    /// One colour for each 5 dBZ from 0.
    Bands(&'static [u32]),
    /// Stops at values in hundredths.
    Stops(&'static [(i16, u32)]),
    /// One colour from each value on, and clear below the first.
    Classes(&'static [(f64, u32)]),
}

pub static NAMED: [(&str, Table); 27] = [
    ("viridis", Table::Gradient(colorous::VIRIDIS)),
    ("plasma", Table::Gradient(colorous::PLASMA)),
    ("inferno", Table::Gradient(colorous::INFERNO)),
    ("cividis", Table::Gradient(colorous::CIVIDIS)),
    ("turbo", Table::Gradient(colorous::TURBO)),
    ("blues", Table::Gradient(colorous::BLUES)),
    ("greens", Table::Gradient(colorous::GREENS)),
    ("oranges", Table::Gradient(colorous::ORANGES)),
    ("purples", Table::Gradient(colorous::PURPLES)),
    ("reds", Table::Gradient(colorous::REDS)),
    ("greys", Table::Gradient(colorous::GREYS)),
    ("blue_red", Table::Reversed(colorous::RED_BLUE)),
    ("spectral", Table::Reversed(colorous::SPECTRAL)),
    ("cloud", Table::Even(&[0x5f7ba0, 0x9db2cf, 0xffffff])),
    ("twilight", Table::Even(TWILIGHT)),
    ("nws_reflectivity", Table::Bands(NWS_REFLECTIVITY)),
    ("cma_reflectivity", Table::Bands(CMA_REFLECTIVITY)),
    ("chase_spectral", Table::Stops(CHASE_SPECTRAL)),
    ("velocity", Table::Stops(VELOCITY)),
    ("zdr", Table::Stops(ZDR)),
    ("cc", Table::Stops(CC)),
    ("spectrum_width", Table::Stops(SPECTRUM_WIDTH)),
    ("kdp", Table::Stops(KDP)),
    ("rain", Table::Classes(RAIN)),
    ("vil", Table::Classes(VIL)),
    ("echo_top", Table::Classes(ECHO_TOP)),
    ("hail", Table::Classes(HAIL)),
];

/// Stands where a reflectivity table has no colour, below its first band.
const FAINT: u32 = 0x8c96a0;

/// It ends where it begins, for angles.
#[rustfmt::skip]
const TWILIGHT: &[u32] = &[
    0xe2d9e2, 0xb3c6ce, 0x7ba1c2, 0x6276ba, 0x5e43a5, 0x4e186f, 0x2f1436, 0x581647,
    0x8e2c50, 0xb25652, 0xc6896c, 0xd4bcac, 0xe2d9e2,
];

/// mm or mm/h. Less than a tenth counts as dry.
#[rustfmt::skip]
const RAIN: &[(f64, u32)] = &[
    (0.1, 0xb4dcf0), (0.5, 0x78b9eb), (1.0, 0x3c8cdc), (2.0, 0x32aa6e), (5.0, 0x96cd46),
    (10.0, 0xf5dc37), (20.0, 0xf58c28), (50.0, 0xdc2d2d), (100.0, 0xaa32b4),
];

/// The 15 levels of the NWS's precipitation mode, from 5 dBZ.
#[rustfmt::skip]
const NWS_REFLECTIVITY: &[u32] = &[
    FAINT, 0x00ecec, 0x01a0f6, 0x0000f6, 0x00ff00, 0x00c800, 0x009000, 0xffff00,
    0xe7c000, 0xff9000, 0xff0000, 0xd60000, 0xc00000, 0xff00ff, 0x9955c9, 0xebebeb,
];

/// The 13 levels of the CMA's national mosaic, from 10 dBZ.
#[rustfmt::skip]
const CMA_REFLECTIVITY: &[u32] = &[
    FAINT, FAINT, 0x01a0f6, 0x00ecec, 0x00d800, 0x019000, 0xffff00, 0xe7c000,
    0xff9000, 0xff0000, 0xd60000, 0xc00000, 0xff00f0, 0x9600b4, 0xad90f0, 0xad90f0,
];

/// dBZ, for colour-blind readers too: the corners of cmweather's table.
#[rustfmt::skip]
const CHASE_SPECTRAL: &[(i16, u32)] = &[
    (-1000, 0x010003), (-749, 0x14111a), (6, 0x383056), (860, 0x6455a4), (1011, 0x685fb0),
    (1162, 0x606cb8), (1514, 0x408cbd), (1866, 0x4ea8a4), (2117, 0x66b897), (2922, 0xcde38e),
    (3073, 0xddeb94), (3475, 0xfffeba), (4128, 0xefc573), (4480, 0xeea156), (4832, 0xec7944),
    (5034, 0xe7623f), (5385, 0xd13f45), (5989, 0x9d034a), (6089, 0xa1105a), (6391, 0xcb2f84),
    (6542, 0xd94897), (6844, 0xe37fb6), (6994, 0xe09acd), (7145, 0xbd8fc8), (7447, 0x9558a4),
    (7648, 0x7b3388), (8000, 0x41004c),
];

/// m/s, in the NWS's colours: green towards the radar and red away.
#[rustfmt::skip]
const VELOCITY: &[(i16, u32)] = &[
    (-4000, 0x00ff00), (-3000, 0x00e800), (-2000, 0x00c800), (-1500, 0x00b000), (-1000, 0x009000),
    (-500, 0x007000), (0, 0x779777), (0, 0x977777), (500, 0x800000), (1000, 0xa00000),
    (1500, 0xb80000), (2000, 0xd80000), (3000, 0xee0000), (4000, 0xff0000),
];

/// dB, in NOAA's colours.
#[rustfmt::skip]
const ZDR: &[(i16, u32)] = &[
    (-400, 0x000000), (0, 0xdcdcdc), (0, 0x8e79b5), (25, 0x0a0a9b), (100, 0x44f8d4),
    (150, 0x5add62), (200, 0xffff64), (300, 0xdc0a05), (400, 0xaf0000), (500, 0xf078b4),
    (600, 0xffffff), (800, 0x912d96),
];

/// In NOAA's colours.
#[rustfmt::skip]
const CC: &[(i16, u32)] = &[
    (20, 0x646464), (45, 0x0f0f8c), (60, 0x0a0abe), (75, 0x7878ff), (80, 0x5ff564),
    (85, 0x87d70a), (90, 0xffff00), (95, 0xff8c00), (97, 0xe10300), (100, 0x8b1e4d),
    (105, 0xffb4d7),
];

/// m/s, after the NWS's colours.
#[rustfmt::skip]
const SPECTRUM_WIDTH: &[(i16, u32)] = &[
    (0, 0x767676), (200, 0x9c9c9c), (400, 0x00bb00), (600, 0xff0000), (800, 0xd07000),
    (1000, 0xffff00), (1500, 0xffffff),
];

/// °/km, after NOAA's colours.
#[rustfmt::skip]
const KDP: &[(i16, u32)] = &[
    (-200, 0x767676), (-100, 0x4b4b4b), (-50, 0x4b0000), (0, 0x730019), (25, 0xa5082c),
    (50, 0xd5475c), (100, 0xeb78b9), (150, 0x9681b7), (200, 0x62fffa), (250, 0x14b932),
    (300, 0x0aff0a), (400, 0xffff00), (500, 0xff7814), (700, 0xffcd82),
];

/// kg/m², in the colours of the NWS's reflectivity.
#[rustfmt::skip]
const VIL: &[(f64, u32)] = &[
    (1.0, 0x00ecec), (5.0, 0x01a0f6), (10.0, 0x00c800), (20.0, 0x009000), (30.0, 0xffff00),
    (40.0, 0xff9000), (50.0, 0xff0000), (60.0, 0xff00ff), (70.0, 0x9955c9),
];

/// km, in the same.
#[rustfmt::skip]
const ECHO_TOP: &[(f64, u32)] = &[
    (1.0, FAINT), (3.0, 0x01a0f6), (5.0, 0x00c800), (7.0, 0x009000), (9.0, 0xffff00),
    (11.0, 0xff9000), (13.0, 0xff0000), (15.0, 0xff00ff), (17.0, 0x9955c9),
];

/// mm. From 25 it is severe in the US, and from 50 significant.
#[rustfmt::skip]
const HAIL: &[(f64, u32)] = &[
    (5.0, 0x78c8f0), (10.0, 0x3c8cdc), (20.0, 0x32aa6e), (25.0, 0xf5dc37), (40.0, 0xf58c28),
    (50.0, 0xdc2d2d), (75.0, 0xe632d2), (100.0, 0x6e28a0),
];
