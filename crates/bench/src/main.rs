//! The native benchmark: `skybrick-bench [--quick] [--only TEXT] DATASET...` prints one JSON row a
//! line. It needs no browser, and uses a real GPU where there is one.

mod case;
mod measure;

use std::{env, error::Error, path::Path};

use skybrick_viewer::Device;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    let quick = arguments.extract_if(.., |argument| argument == "--quick").count() > 0;
    let only = arguments
        .iter()
        .position(|argument| argument == "--only")
        .and_then(|at| arguments.drain(at..).nth(1));
    let device = Device::open(wgpu::Features::FLOAT32_FILTERABLE)?;
    let adapter = device.adapter.get_info();
    report("device", &format!("{} ({:?})", adapter.name, adapter.device_type), 1.0);
    for folder in &arguments {
        let mut bench = measure::Bench::open(&device, Path::new(folder), quick)?;
        for case in
            bench.cases()?.iter().filter(|case| only.as_ref().is_none_or(|text| case.name.contains(text)))
        {
            bench.measure(case)?;
        }
    }
    Ok(())
}

fn report(measure: &str, case: &str, value: f64) {
    println!("{}", serde_json::json!({ "measure": measure, "case": case, "value": value }));
}
