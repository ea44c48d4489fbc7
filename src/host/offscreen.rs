//! Drives a [`Viewer`] without a browser, for `skybrick render`, tests and benchmarks.

use std::io;

use skybrick_field::Place;

use crate::{
    Error,
    data::Request,
    engine::{Answer, Command, GpuUse, Pick, Quality, Question, Screen, Settings, State, Viewer},
    gpu::{Device, Texture},
    scene::{Layer, Scene},
    world::map::Theme,
};

/// Rows of RGBA pixels, from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub size: [usize; 2],
    pub pixels: Vec<[u8; 4]>,
}

/// Gives the range that is asked for, or the whole file.
type Fetch = Box<dyn Fn(&Request) -> io::Result<Vec<u8>>>;

pub struct Offscreen {
    pub viewer: Viewer,
    fetch: Fetch,
    target: Texture,
}

impl Device {
    pub fn open() -> Result<Self, Error> {
        Self::open_with(wgpu::Features::FLOAT32_FILTERABLE)
    }

    /// With no optional feature, as a page may get it.
    pub fn open_plain() -> Result<Self, Error> {
        Self::open_with(wgpu::Features::empty())
    }

    fn open_with(features: wgpu::Features) -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(Self::request_from(instance, None, features))
    }

    pub fn wait(&self) {
        pollster::block_on(self.finished());
    }
}

impl Offscreen {
    pub fn new(
        device: Device,
        src: &str,
        screen: Screen,
        settings: Settings,
        fetch: impl Fn(&Request) -> io::Result<Vec<u8>> + 'static,
    ) -> Self {
        let viewer = Viewer::new(device.clone(), src, screen, settings);
        let target =
            device.target(wgpu::TextureFormat::Rgba8Unorm, viewer.pixel_size().map(|side| side as usize));
        Self { viewer, fetch: Box::new(fetch), target }
    }

    /// See [`Command::SetDevice`].
    pub fn set_device(&mut self, device: Device) {
        let [width, height, _] = self.target.shape();
        self.target = device.target(self.target.texture.format(), [width, height]);
        self.viewer.send(Command::SetDevice(device));
    }

    /// As [`Screen::plain`], in the light theme.
    pub fn resize(&mut self, size: [f64; 2]) {
        self.viewer.send(Command::SetScreen(Screen::plain(size, Theme::Light)));
        let size = self.viewer.pixel_size().map(|side| side as usize);
        self.target = self.viewer.device().target(self.target.texture.format(), size);
    }

    /// Loads all that `scene` needs, and draws it.
    pub fn show(&mut self, scene: Scene) -> Result<(), Error> {
        self.viewer.send(Command::SetScene(scene.into()));
        while self.step() && !self.viewer.is_loaded() {}
        self.redraw();
        let status = self.viewer.status();
        match status.error {
            None if status.state == State::Settled => Ok(()),
            error => Err(error.unwrap_or_else(|| Error::Device("it stopped answering".into()))),
        }
    }

    /// Does all work that is left, such as prefetching.
    pub fn rest(&mut self) {
        while self.step() {}
    }

    /// Draws a frame from scratch, and waits for the GPU to finish it.
    pub fn redraw(&mut self) {
        self.viewer.draw(&self.target.texture);
        self.viewer.device().wait();
    }

    /// Smooths the outlines of the frame that [`Self::show`] has drawn.
    pub fn smooth(&mut self) {
        self.viewer.send(Command::SetQuality(Quality::Smooth));
        if self.viewer.needs_draw() {
            self.viewer.draw(&self.target.texture);
        }
        self.viewer.send(Command::SetQuality(Quality::Exact));
    }

    /// The last frame.
    pub fn image(&self) -> Result<Image, Error> {
        self.read(&self.target, self.viewer.pixel_size().map(|side| side as usize))
    }

    /// The last frame's layers alone, premultiplied, before their edges are smoothed.
    pub fn layers_image(&self) -> Result<Image, Error> {
        let (texture, size) = self
            .viewer
            .renderer()
            .layers_texture()
            .ok_or_else(|| Error::Absent("nothing has been drawn".into()))?;
        self.read(texture, size)
    }

    /// How many rays the last moving frame took.
    pub fn moving_rays(&self) -> Result<u32, Error> {
        let (coarsest, mut splits) = self.viewer.renderer().moving_rays();
        splits.try_fold(coarsest, |rays, splits| {
            let tiles = self.read(splits, [splits.shape()[0], splits.shape()[1]])?.pixels;
            Ok(rays + 3 * tiles.iter().map(|tile| tile[0].count_ones() + tile[1].count_ones()).sum::<u32>())
        })
    }

    fn read(&self, texture: &Texture, size: [usize; 2]) -> Result<Image, Error> {
        let device = self.viewer.device();
        let mut readback = device.read(texture);
        device.wait();
        device.check()?;
        let bytes =
            readback.try_take().ok_or_else(|| Error::Device("the picture could not be read back".into()))?;
        let rows = bytes.as_chunks().0.chunks(texture.shape()[0]).take(size[1]);
        Ok(Image { size, pixels: rows.flat_map(|row| &row[..size[0]]).copied().collect() })
    }

    /// A statistic's value is asked for afterwards, as the page does, since rays see only its lattice.
    pub fn pick(&mut self, at: [f64; 2]) -> Option<Pick> {
        let pick = self.viewer.pick(at);
        self.viewer.device().wait();
        let mut pick = pollster::block_on(pick)?;
        let layer = self.viewer.status().layers.swap_remove(pick.layer).layer;
        if layer.statistic.is_some()
            && let Ok(Answer::Value(Some(value))) = self.ask(layer, Question::Value(pick.place))
        {
            pick.value = value;
        }
        Some(pick)
    }

    /// The exact value of a variable of the viewer's own dataset, or `None` where it is missing.
    pub fn probe(&mut self, variable: &str, place: Place) -> Result<Option<f64>, Error> {
        let answer = self.ask(Layer::default().with_variable(variable), Question::Value(place))?;
        Ok(if let Answer::Value(value) = answer { value } else { None })
    }

    pub fn ask(&mut self, layer: Layer, question: Question) -> Result<Answer, Error> {
        let answer = self.viewer.ask(layer, question, None);
        self.rest();
        pollster::block_on(answer)
    }

    /// Updates the viewer and serves it. Tells whether that gave it anything new.
    fn step(&mut self) -> bool {
        // Nobody looks at a coarse frame here.
        self.viewer.send(Command::SkipPreview);
        self.viewer.update(GpuUse::Free);
        let requests = self.viewer.cache().take_requests(usize::MAX);
        for request in &requests {
            let fetched = (self.fetch)(request);
            self.viewer.cache().receive(&request.key, fetched.as_deref().map_err(ToString::to_string));
        }
        if self.viewer.waits_for_gpu() {
            self.viewer.device().wait();
        }
        self.viewer.device().check().is_ok() && (self.viewer.waits_for_gpu() || !requests.is_empty())
    }
}
