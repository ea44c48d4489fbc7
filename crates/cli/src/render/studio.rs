//! Draws one scene after another of a dataset, each with its text and its flat section.

use std::{io, rc::Rc};

use anyhow::{Context, Result, bail};
use skybrick_viewer::{
    Device, Image, Offscreen, Request, Resource, Scene, Screen, Settings, SliceAxis, Theme,
};

use super::{credit::Credits, lettering, section, source};
use crate::{report::tell, shelf::Shelf, viewer_files};

pub struct Studio {
    pub offscreen: Offscreen,
    pub credits: Rc<Credits>,
    pub size: [usize; 2],
    theme: Theme,
    /// Without it, the picture has no text and no section.
    title: Option<String>,
    warnings: Vec<String>,
}

impl Studio {
    /// Draws `scene`, and fails if the picture is not of all that it and its `link` ask for.
    pub fn open(
        dataset: &str,
        read: impl Fn(&Request) -> io::Result<Vec<u8>> + 'static,
        (scene, link): (Scene, &str),
        size: [usize; 2],
        theme: Theme,
        title: Option<String>,
    ) -> Result<Self> {
        let on_path = scene.layers().iter().any(|it| it.axis == Some(SliceAxis::Path) && !it.hidden);
        let has_section = title.is_some() && scene.path.len() > 1 && on_path;
        let above = [size[0], size[1] - if has_section { section::height_in(size) } else { 0 }];
        let covered_right = title.as_ref().map_or(0.0, |_| lettering::legend_room(size[0]));
        let screen = Screen { covered_right, ..Screen::plain(above.map(|side| side as f64), theme) };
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

        // A page can say what it could not show; a file of the wrong thing would just mislead.
        let status = offscreen.viewer.status();
        source::check_run(link, status.run)?;
        if let Some(problem) = status.layers.iter().find_map(|layer| layer.problem.as_ref()) {
            bail!("{problem}");
        }
        let times = offscreen.viewer.resolved_scene().time.zip(status.time);
        if let Some((wanted, _)) = times.filter(|(wanted, shown)| wanted != shown) {
            bail!("the dataset has nothing for {wanted}; `skybrick info` lists its times");
        }
        Ok(Self { offscreen, credits, size, theme, title, warnings: Vec::new() })
    }

    /// Of the scene that was drawn last. Each warning is told once.
    pub fn picture(&mut self) -> Result<Image> {
        self.offscreen.smooth();
        let (viewer, mut image) = (&self.offscreen.viewer, self.offscreen.image()?);
        let snapshot = viewer.snapshot();
        let of_layers = snapshot.status.layers.iter().enumerate().filter_map(|(index, layer)| {
            let cause =
                layer.problem.as_ref().map(ToString::to_string).or(layer.blank.map(|it| it.to_string()));
            Some(format!("layer {index} shows nothing: {}", cause?))
        });
        for warning in of_layers.chain(snapshot.status.notices.iter().map(ToString::to_string)) {
            if !self.warnings.contains(&warning) {
                tell(&format!("warning: {warning}"));
                self.warnings.push(warning);
            }
        }
        if let Some(title) = &self.title {
            lettering::add(&mut image, self.theme, [title, &self.credits.line()], &snapshot);
        }
        if image.size != self.size {
            let size = [self.size[0], self.size[1] - image.size[1]];
            image.pixels.extend(section::picture(viewer.section(), size, self.theme).pixels);
        }
        Ok(Image { size: self.size, ..image })
    }
}
