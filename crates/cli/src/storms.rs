//! `skybrick storms`

use std::{io, path::PathBuf};

use anyhow::{Result, ensure};
use skybrick_viewer::Cell;

use crate::{
    dataset::Dataset,
    reader::{Moment, StormArgs},
};

#[derive(clap::Args)]
pub struct Args {
    /// A dataset of a radar or a mosaic
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    moment: Moment,
    #[command(flatten)]
    storm: StormArgs,
}

pub fn run(Args { folder, moment, storm }: Args) -> Result<()> {
    let mut dataset = Dataset::open(&folder)?;
    ensure!(
        dataset.manifest.variable("vil").is_ok(),
        "storms are found by their vil, which the dataset lacks; convert a radar's reflectivity anew"
    );
    let mut reader = moment.reader(&mut dataset, &[])?;
    storm.apply(&mut reader.scene)?;
    let mut out = csv::Writer::from_writer(io::stdout());
    out.write_record([
        "lon",
        "lat",
        "dbz",
        "echo_top_m",
        "vil",
        "hail_size_mm",
        "hail_probability",
        "azimuthal_shear",
    ])?;
    for Cell { lon, lat, dbz, top_m, vil, hail_mm, hail_probability, rotation } in reader.cells()? {
        let figures = [
            (Some(lon), 4),
            (Some(lat), 4),
            (dbz, 1),
            (top_m, 0),
            (vil, 1),
            (hail_mm, 1),
            (hail_probability, 0),
            (rotation, 4),
        ];
        out.write_record(
            figures.map(|(figure, digits)| figure.map_or(String::new(), |it| format!("{it:.digits$}"))),
        )?;
    }
    Ok(out.flush()?)
}
