//! The native benchmark: `skybrick-bench [--quick] [--only TEXT] DATASET...` prints one JSON row a
//! line. It needs no browser, and uses a real GPU where there is one. `--only` takes part of a
//! case's name, `features` or `desk`.

mod case;
mod features;
mod full_screen;
mod globe;
mod measure;
mod radar;
mod timing;

use std::{env, error::Error, path::Path};

use skybrick_viewer::Device;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    let quick = arguments.extract_if(.., |argument| argument == "--quick").count() > 0;
    let only = arguments
        .iter()
        .position(|argument| argument == "--only")
        .and_then(|at| arguments.drain(at..arguments.len().min(at + 2)).nth(1));
    let device = Device::open()?;
    let adapter = device.adapter.get_info();
    report("device", &format!("{} ({:?})", adapter.name, adapter.device_type), 1.0);
    let is_wanted = |name: &str| only.as_ref().is_none_or(|text| name.contains(text));
    let frames = if quick { 3 } else { 7 };
    for folder in arguments.iter().map(Path::new) {
        if is_wanted("desk") {
            radar::measure(&device, folder, frames)?;
        }
        let mut bench = measure::Bench::open(&device, folder, frames);
        let all = bench.cases()?;
        let cases: Vec<_> = all.iter().filter(|case| is_wanted(&case.name)).collect();
        cases.iter().try_for_each(|case| bench.measure(case))?;
        cases.iter().try_for_each(|case| bench.measure_moving(case))?;
        drop(bench);
        if adapter.device_type != wgpu::DeviceType::Cpu {
            full_screen::measure(&device, folder, &cases, frames)?;
        }
        if is_wanted("globe") {
            globe::measure(&device, folder, &all, frames)?;
        }
        if is_wanted("features") {
            features::measure(&device, folder, [&all[0], &all[2]], frames)?;
        }
    }
    Ok(())
}

fn report(measure: &str, case: &str, value: f64) {
    println!("{}", serde_json::json!({ "measure": measure, "case": case, "value": value }));
}
