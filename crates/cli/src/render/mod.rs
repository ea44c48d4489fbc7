//! `skybrick render`: the viewer's picture, without a browser.

mod credit;
mod film;
mod lettering;
mod output;
mod pen;
mod section;
mod source;
mod studio;
mod subject;

use std::{
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use skybrick_bricks::Fetch;
use skybrick_convert::files;
use skybrick_viewer::{Request, Scene, Theme};

use self::studio::Studio;
pub use self::subject::Subject;
use crate::{
    http,
    location::{self, Location},
};

const MAX_SIDE: usize = 8192;
const POSTER_SIZE: [usize; 2] = [1280, 800];

#[derive(clap::Args)]
pub struct Args {
    /// A dataset, or a site, of which the link chooses one
    #[arg(value_name = "DIR_OR_URL", value_hint = ValueHint::DirPath)]
    location: Location,
    /// A scene's JSON file (- is standard input), or a link [default: the viewer's first view]
    #[arg(long, value_name = "FILE_OR_LINK", value_hint = ValueHint::FilePath)]
    scene: Option<String>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = parse_size)]
    size: [usize; 2],
    /// Draw on a dark background
    #[arg(long)]
    dark: bool,
    /// Leave out the title, the credit, the legends, the labels and the flat section
    #[arg(long)]
    no_text: bool,
    /// Make the GIF go once around the scene, and not through its times
    #[arg(long)]
    turntable: bool,
    /// A PNG, or a loop of all times if its name ends in .gif
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
}

fn parse_size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("give it like 1280x800, each from 1 to {MAX_SIDE}"))
}

pub fn run(args: Args) -> Result<()> {
    let (mut scene, link) = args.scene.as_deref().map(read_scene).transpose()?.unwrap_or_default();
    let output = || args.output.display().to_string();
    let is_gif = args.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("gif"));
    ensure!(is_gif || !args.turntable, "a turntable is a GIF; end the output's name in .gif");
    output::check(&args.output).with_context(output)?;
    let dataset = source::choose(&args.location, &link, &mut scene)?;
    let others = scene.datasets.values().map(|url| Location::from(OsString::from(url)).hold());
    let _holds = Vec::from_iter(others.chain([dataset.hold()]));
    let theme = if args.dark { Theme::Dark } else { Theme::Light };
    let title = Some(source::manifest(&dataset)?.title).filter(|_| !args.no_text);
    let mut studio = Studio::open(&dataset.to_string(), read, (scene, &link), args.size, theme, title)?;
    let file = if is_gif { film::record(&mut studio, args.turntable)? } else { png_of(&mut studio)? };
    output::write(&args.output, &file).with_context(output)
}

/// What a page shows at first of the dataset that `read` reads, as a PNG file.
pub fn first_view(
    title: &str,
    read: impl Fn(&Fetch) -> io::Result<Vec<u8>> + 'static,
) -> Result<(Vec<u8>, Option<Subject>)> {
    let read = move |request: &Request| read(&request.fetch);
    let mut studio =
        Studio::open(".", read, Default::default(), POSTER_SIZE, Theme::Light, Some(title.into()))?;
    Ok((png_of(&mut studio)?, Subject::of(&mut studio.offscreen.viewer)))
}

/// With the link that it came in, if any.
fn read_scene(argument: &str) -> Result<(Scene, String)> {
    if let Some(scene) = Scene::from_link(argument).filter(|_| !Path::new(argument).exists()) {
        return Ok((scene?, argument.into()));
    }
    if argument.contains("://") {
        bail!("the link holds no scene; make one with the viewer's \"Share\"");
    }
    let read = || -> Result<_> {
        let source: Box<dyn Read> =
            if argument == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(argument)?) };
        let text = io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(source.take(1 << 20)))?;
        let link = if text.trim_start().starts_with('{') { None } else { Scene::from_link(&text) };
        Ok(match link {
            Some(scene) => (scene?, text),
            None => (Scene::from_json(&text)?, String::new()),
        })
    };
    read().context(argument.to_owned())
}

fn read(Request { url, fetch, .. }: &Request) -> io::Result<Vec<u8>> {
    if location::is_url(url) {
        http::get(url, None, fetch.range.as_ref())?.file()
    } else {
        files::read_range(url.as_ref(), fetch.range.clone())
    }
}

fn png_of(studio: &mut Studio) -> Result<Vec<u8>> {
    let (image, notice, mut bytes) = (studio.picture()?, studio.credits.notice(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, image.size[0] as u32, image.size[1] as u32);
    encoder.set_color(png::ColorType::Rgb);
    if !notice.is_empty() {
        encoder.add_itxt_chunk("Copyright".into(), notice)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>())?;
    writer.finish()?;
    Ok(bytes)
}
