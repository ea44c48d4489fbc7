//! `skybrick render`: the viewer's picture, without a browser.

mod credit;
mod lettering;
mod output;
mod source;
mod subject;

use std::{
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use skybrick_bricks::Fetch;
use skybrick_convert::files;
use skybrick_viewer::{Device, Image, Offscreen, Request, Resource, Scene, Screen, Settings, Theme};

use self::credit::Credits;
pub use self::subject::Subject;
use crate::{
    http,
    location::{self, Location},
    report::tell,
    shelf::Shelf,
    viewer_files,
};

const MAX_SIDE: u32 = 8192;
const POSTER_SIZE: [u32; 2] = [1280, 800];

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
    size: [u32; 2],
    /// Draw on a dark background
    #[arg(long)]
    dark: bool,
    /// Leave out the title, the credit, the legends and the labels
    #[arg(long)]
    no_text: bool,
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("give it like 1280x800, each from 1 to {MAX_SIDE}"))
}

pub fn run(args: Args) -> Result<()> {
    let (mut scene, link) = args.scene.as_deref().map(read_scene).transpose()?.unwrap_or_default();
    let output = || args.output.display().to_string();
    output::check(&args.output).with_context(output)?;
    let dataset = source::choose(&args.location, &link, &mut scene)?;
    let others = scene.datasets.values().map(|url| Location::from(OsString::from(url)).hold());
    let _holds = Vec::from_iter(others.chain([dataset.hold()]));
    let theme = if args.dark { Theme::Dark } else { Theme::Light };
    let title = Some(source::manifest(&dataset)?.title).filter(|_| !args.no_text);
    let (png, _) = draw(&dataset.to_string(), read, scene, &link, args.size, theme, title.as_deref())?;
    output::write(&args.output, &png).with_context(output)
}

/// What a page shows at first of the dataset that `read` reads, as a PNG file.
pub fn first_view(
    title: &str,
    read: impl Fn(&Fetch) -> io::Result<Vec<u8>> + 'static,
) -> Result<(Vec<u8>, Option<Subject>)> {
    let read = move |request: &Request| read(&request.fetch);
    let (png, mut offscreen) = draw(".", read, Scene::default(), "", POSTER_SIZE, Theme::Light, Some(title))?;
    Ok((png, Subject::of(&mut offscreen.viewer)))
}

/// Without a title, the picture has no text.
fn draw(
    dataset: &str,
    read: impl Fn(&Request) -> io::Result<Vec<u8>> + 'static,
    scene: Scene,
    link: &str,
    size: [u32; 2],
    theme: Theme,
    title: Option<&str>,
) -> Result<(Vec<u8>, Offscreen)> {
    let covered_right = title.map_or(0.0, |_| lettering::legend_room(size[0] as usize));
    let screen = Screen { covered_right, ..Screen::plain(size.map(f64::from), theme) };
    let device = Device::open().context(
        "drawing needs Vulkan, Metal or Direct3D 12; on Linux without a GPU, install Mesa's Vulkan drivers",
    )?;
    let settings = Settings { prefetch: false, ..Settings::default() };
    let (shelf, credits) = (Shelf::default(), Rc::new(Credits::default()));
    let noted = credits.clone();
    let fetch = move |request: &Request| match request.resource {
        Resource::Map => {
            viewer_files::get(&request.url).map(Into::into).ok_or(io::ErrorKind::NotFound.into())
        }
        Resource::Manifest => read(request).inspect(|manifest| noted.note(manifest)),
        _ => shelf.read(&request.url, &request.fetch, || read(request)),
    };
    let mut offscreen = Offscreen::new(device, dataset, screen, settings, fetch);
    offscreen.show(scene)?;
    offscreen.smooth();

    // A page can say what it could not show; a file of the wrong thing would just mislead.
    let status = offscreen.viewer.status();
    source::check_run(link, status.run)?;
    if let Some(problem) = status.layers.iter().find_map(|layer| layer.problem.as_ref()) {
        bail!("{problem}");
    }
    if let Some((wanted, _)) =
        offscreen.viewer.resolved_scene().time.zip(status.time).filter(|(wanted, shown)| wanted != shown)
    {
        bail!("the dataset has nothing for {wanted}; `skybrick info` lists its times");
    }
    for (index, cause) in status.layers.iter().enumerate().filter_map(|(n, layer)| Some((n, layer.blank?))) {
        tell(&format!("warning: layer {index} shows nothing: {cause}"));
    }
    status.notices.iter().for_each(|notice| tell(&format!("warning: {notice}")));

    let mut image = offscreen.image()?;
    if let Some(title) = title {
        lettering::add(&mut image, theme, [title, &credits.line()], &offscreen.viewer.snapshot());
    }
    Ok((encode(&image, credits.notice())?, offscreen))
}

/// With the link that it came in, if any.
fn read_scene(argument: &str) -> Result<(Scene, String)> {
    if let Some(scene) = Scene::from_link(argument).filter(|_| !Path::new(argument).exists()) {
        return Ok((scene?, argument.into()));
    }
    if argument.contains("://") {
        bail!("the link holds no scene; make one with the viewer's \"Copy link\"");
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

fn encode(image: &Image, notice: String) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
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
