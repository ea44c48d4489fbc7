//! The real radar files, against the folds that `make_folds.py` got from Py-ART.

use std::io::read_to_string;

use flate2::read::GzDecoder;
use skybrick_field::Sweep;

use super::{own_fields, real_files};

#[test]
fn dealiasing_agrees_with_pyart_on_98_percent_of_each_file() {
    let Some(data) = real_files() else { return };
    let text = read_to_string(GzDecoder::new(&include_bytes!("folds.txt.gz")[..])).unwrap();
    let lines = Vec::from_iter(text.lines());
    let files = Vec::from_iter(lines.chunk_by(|_, line| line.contains(' ')));
    assert_eq!(files.len(), 5);
    for lines in files {
        let fields = own_fields(skybrick_ingest::open(&data.join("radar-polar").join(lines[0])).unwrap());
        let derived = skybrick_ingest::derive::all(&fields);
        let [raw, ours] =
            [(&fields, "radial_velocity"), (&derived, "dealiased_velocity")].map(|(fields, name)| {
                fields.iter().find(|own| own.label.variable.standard_name() == Some(name)).unwrap()
            });
        let rows = Vec::from_iter(
            lines[1..].iter().map(|line| Vec::from_iter(line.split(' ').flat_map(str::parse::<f64>))),
        );
        let (sweeps, width) = (&raw.levels.sweeps().unwrap().sweeps, raw.label.grid.shape()[0]);
        let theirs = Vec::from_iter(rows.chunk_by(|_, row| row.len() == 4));
        assert_eq!(theirs.len(), sweeps.len());
        let (mut gates, mut their_gates, mut differing) = (0, 0.0, 0);
        for (level, (sweep, rows)) in sweeps.iter().zip(theirs).enumerate() {
            let [raw, ours] = [raw, ours].map(|field| field.values.read_one(level).unwrap().values);
            let expected = unfolded(sweep, raw, width, &rows[1..]);
            assert!((sweep.elevation_deg - rows[0][0]).abs() < 0.1, "{}: {:?}", lines[0], rows[0]);
            gates += ours.iter().filter(|value| value.is_finite()).count();
            their_gates += rows[0][1];
            differing += ours.iter().zip(expected).filter(|(own, other)| (*own - other).abs() > 0.3).count();
        }
        // pycwr keeps the rays for which the transmitter was off.
        assert!((gates as f64 / their_gates - 1.0).abs() < 0.01, "{}: {gates} of {their_gates}", lines[0]);
        let share = 100.0 - 100.0 * differing as f64 / gates as f64;
        println!("{}: {share:.2} % of {gates} gates", lines[0]);
        assert!(share >= 98.0, "{}: {share} %", lines[0]);
    }
}

fn unfolded(sweep: &Sweep, mut values: Vec<f32>, width: usize, runs: &[Vec<f64>]) -> Vec<f32> {
    for run in runs {
        let first = sweep.nearest_ray(run[0] % 360.0).zip(sweep.nearest_gate(run[1]));
        let Some((ray, gate)) = first else { continue };
        let shift = (run[3] * sweep.wrap.unwrap().period) as f32;
        values[ray * width + gate..][..run[2] as usize].iter_mut().for_each(|value| *value += shift);
    }
    values
}
