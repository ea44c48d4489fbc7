//! The `skybrick` command. Each subcommand is a module.

mod convert;
mod dataset;
mod info;
mod inputs;
mod points;
mod probe;
mod render;
mod report;
mod serve;
mod view;

use std::{io, process::ExitCode};

use clap::Parser;

/// The system's allocator hands each level's buffer back to the kernel, and faults it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "Examples:
  skybrick view                                   the built-in demo
  skybrick view forecast.grib2                    a file, or a folder of them
  skybrick convert run/ -o bricks --variables t,wind_speed
  skybrick probe bricks --variable t --at 5,50,500hPa";

/// 3-D weather in a web page
#[derive(Parser)]
#[command(name = "skybrick", version, after_help = EXAMPLES)]
enum Command {
    /// Convert (cached), serve and open the browser; with no input, show the demo
    View(view::Args),
    /// Write a dataset, or add to one
    Convert(convert::Args),
    /// Describe an input file or a dataset
    Info(info::Args),
    /// Print exact values of a dataset
    Probe(probe::Args),
    /// Draw the viewer's picture into a PNG file, without a browser
    Render(render::Args),
    /// Serve the viewer and a dataset on this machine
    Serve(serve::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::View(args) => view::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Info(args) => info::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Render(args) => render::run(args),
        Command::Serve(args) => serve::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // As after `| head`: the reader has all that it wants.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", report::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
