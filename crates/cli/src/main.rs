//! The `skybrick` command. Each subcommand is a module.

mod allocator;
mod arrival;
mod catalogue;
mod companions;
mod convert;
mod dataset;
mod examples;
mod follow;
mod http;
mod info;
mod inputs;
mod listing;
mod location;
mod picker;
mod points;
mod probe;
mod reader;
mod remote;
mod render;
mod report;
mod s3;
mod serve;
mod shelf;
mod site;
mod sounding;
mod sources;
mod storms;
mod trace;
mod verify;
mod view;
mod viewer_files;

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

#[global_allocator]
static ALLOCATOR: allocator::Thrifty = allocator::Thrifty;

/// 3-D weather in a web page
#[derive(Parser)]
#[command(name = "skybrick", version, after_help = examples::ALL)]
enum Command {
    /// Convert (cached), serve and open the browser; with no input, show the demo
    #[command(after_help = examples::VIEW)]
    View(view::Args),
    /// Write a dataset, or add to one
    #[command(after_help = examples::CONVERT)]
    Convert(convert::Args),
    /// Describe an input file or a dataset
    #[command(after_help = examples::INFO)]
    Info(info::Args),
    /// Print exact values of a dataset
    #[command(after_help = examples::PROBE)]
    Probe(probe::Args),
    /// Print the paths of air parcels as CSV
    #[command(after_help = examples::TRACE)]
    Trace(trace::Args),
    /// Print CAPE, shear, helicity and more over a place
    #[command(after_help = examples::SOUNDING)]
    Sounding(sounding::Args),
    /// Print a radar's strongest storms as CSV, with their top, VIL, hail and rotation
    #[command(after_help = examples::STORMS)]
    Storms(storms::Args),
    /// Draw the viewer's picture into a PNG file, without a browser
    #[command(after_help = examples::RENDER)]
    Render(render::Args),
    /// Serve the viewer and a dataset on this machine
    #[command(after_help = examples::SERVE)]
    Serve(serve::Args),
    /// Write the viewer and datasets into a folder for any static host or an S3 bucket, or add to one
    #[command(after_help = examples::SITE)]
    Site(site::Args),
    /// List the public forecasts and radars that are inputs by their names
    #[command(after_help = examples::SOURCES)]
    Sources(sources::TableArgs),
    /// Keep a site current with the newest runs and scans of some sources
    #[command(after_help = examples::FOLLOW)]
    Follow(follow::Args),
    /// Check the checksums of a dataset or a site and, for a URL, the host's headers
    #[command(after_help = examples::VERIFY)]
    Verify(verify::Args),
    /// Print a script that completes this command's words in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

/// Through a buffer, since the generator panics where it cannot write.
fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "skybrick", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// Mesa asks the desktop for its preferred GPU, and prints "error:" lines where there is no desktop.
#[expect(unsafe_code, reason = "no other thread has started")]
fn spare_mesa_the_search_for_a_desktop() {
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    spare_mesa_the_search_for_a_desktop();
    let outcome = match Command::parse() {
        Command::View(args) => view::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Info(args) => info::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Sounding(args) => sounding::run(args),
        Command::Storms(args) => storms::run(args),
        Command::Render(args) => render::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Site(args) => site::run(args),
        Command::Sources(args) => sources::list(args),
        Command::Follow(args) => follow::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // As after `| head`: the reader has all that it wants.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            report::tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
