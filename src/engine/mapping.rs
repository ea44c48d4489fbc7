//! The map's files: which of them a view needs, and how they get onto the scene's plane.

use std::{collections::BTreeMap, rc::Rc};

use glam::{DVec2, Vec3Swizzles};
use skybrick_bricks::UNDATED;
use skybrick_field::Time;

use super::{Viewer, states::Canvas};
use crate::{
    data::DataCache,
    error::Wait,
    layers::{
        marks::Marks,
        radar::arrow::{Arrival, Arrow},
    },
    work::{Job, TimeBudget},
    world::{
        camera::Camera,
        map::{
            Atlas, Frame, Label, Map, Outlines, Segment, Style, compass, counties,
            places::{self, Places},
        },
        space::Space,
    },
};

const FRESH_SECONDS: f64 = 1800.0;

/// Puts one file on the plane.
struct Reading<T>(Option<Job<Result<T, String>>>);

impl<T> Default for Reading<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Reading<T> {
    fn advance<Work: Future<Output = Result<T, String>> + 'static>(
        &mut self,
        file: &'static str,
        cache: &mut DataCache,
        time_budget: &mut TimeBudget,
        read: impl FnOnce(Rc<Vec<u8>>) -> Work,
    ) -> Result<T, Wait> {
        let bytes = cache.map_file(file)?;
        self.0.get_or_insert_with(|| Job::new(read(bytes))).advance(time_budget)?.map_err(|cause| {
            self.0 = None;
            cache.reject_map_file(file, cause)
        })
    }
}

#[derive(Default)]
pub struct Mapping {
    atlas: Reading<Rc<Atlas>>,
    counties: Reading<Rc<[Segment]>>,
    places: BTreeMap<usize, Reading<Rc<Places>>>,
    /// Whether the viewer's map was made with its atlas.
    has_atlas: bool,
    /// By their files' order.
    shown_places: BTreeMap<usize, Rc<Places>>,
}

impl Viewer {
    /// A file that fails leaves a notice, and the rest is drawn.
    pub(super) fn advance_map(
        &mut self,
        space: &Rc<Space>,
        time_budget: &mut TimeBudget,
    ) -> Result<(), Wait> {
        // The map's files can be larger than all else that the first picture needs.
        let is_due = self.canvas != Canvas::Blank;
        let (size, time) = (self.panels().size, self.overlay_time());
        let validity = self.overlays.validity(time);
        let (cache, mapping, mut waits) = (&mut self.resolver.cache, &mut self.mapping, Vec::new());
        let (mut atlas, mut counties, mut places) = (Err(Wait::Pending), None, Vec::new());
        if is_due {
            let (file, space) = (Map::file_for(space), space.clone());
            atlas = mapping.atlas.advance(file, cache, time_budget, |bytes| async move {
                Atlas::new(&space, &Outlines::decode(&bytes)?).await.map(Rc::new)
            });
        }
        let view = self.shown.as_ref().filter(|_| is_due && space.km_per_degree().is_none());
        if let Some((shown, scene)) = view {
            let camera = Camera::new(&scene.camera, space, shown.picture.height, size);
            if self.overlays.borders.is_none()
                && Style::new(self.screen.theme, &camera, space).has_counties()
                && counties::are_near(space.lon_lat(camera.target.xy()))
            {
                let space = space.clone();
                let read = |bytes: Rc<Vec<u8>>| async move { counties::read(&space, &bytes).await };
                let lines = mapping.counties.advance(counties::FILE, cache, time_budget, read);
                counties = lines.map_err(|wait| waits.push(wait)).ok();
            }
            let is_needed =
                |file: &places::File| file.shows_for(&camera) || scene.storm.is_some() && file.has_towns();
            for (n, file) in places::FILES.iter().enumerate().filter(|(_, file)| is_needed(file)) {
                let space = space.clone();
                let read =
                    |bytes: Rc<Vec<u8>>| async move { Places::read(file, &space, &bytes).await.map(Rc::new) };
                let found = mapping.places.entry(n).or_default().advance(file.name, cache, time_budget, read);
                places.extend(found.map_err(|wait| waits.push(wait)).ok().map(|found| (n, found)));
            }
        }
        waits.splice(..0, atlas.clone().err());

        // Each change costs a frame, so the details appear together.
        let is_whole = !waits.contains(&Wait::Pending);
        let drawn = self.map.as_ref().map(|map| map.counties.clone()).unwrap_or_default();
        let counties = counties.filter(|lines| is_whole && lines.len() != drawn.len());
        if self.map.as_ref().is_none_or(|map| map.validity != validity)
            || mapping.has_atlas != atlas.is_ok()
            || counties.is_some()
        {
            mapping.has_atlas = atlas.is_ok();
            let mut map = Map::new(space, atlas.unwrap_or_default(), &self.overlays, validity);
            map.counties = counties.unwrap_or(drawn);
            self.map = Some(Rc::new(map));
            self.canvas.expire_if(true);
        }
        for (n, found) in places.into_iter().filter(|_| is_whole) {
            self.canvas.expire_if(mapping.shown_places.insert(n, found).is_none());
        }
        for wait in waits {
            if let Wait::Failed(error) = wait {
                self.notices.push(error);
            }
        }
        if is_whole { Ok(()) } else { Err(Wait::Pending) }
    }

    /// The time at which a host's warnings must be valid. A radar's newest scan stands for now, while it is fresh.
    fn overlay_time(&mut self) -> Option<Time> {
        let (newest, (shown, _)) = (self.newest_scan(), self.shown.as_ref()?);
        let is_live = |now: &Time| {
            newest == Some(shown.time) && (shown.time..shown.time.after(FRESH_SECONDS)).contains(now)
        };
        let scans =
            shown.layers.iter().filter_map(|status| status.sweep.as_ref().and_then(|it| it.scans[it.scan]));
        self.overlays
            .now
            .filter(|now| is_live(now) || shown.time == UNDATED)
            .or(scans.max())
            .or(Some(shown.time))
    }

    pub(super) fn arrivals(&self) -> Vec<Arrival> {
        let Some((shown, scene)) = &self.shown else { return Vec::new() };
        let towns = self
            .mapping
            .shown_places
            .iter()
            .filter(|(n, _)| places::FILES[**n].has_towns())
            .map(|(_, it)| &**it);
        scene
            .storm
            .and_then(Arrow::of)
            .map(|arrow| arrow.arrivals(&shown.marks.space, towns, shown.time))
            .unwrap_or_default()
    }

    /// All text over a picture. Without the map there is no `frame`. Places take the room that is left.
    pub(super) fn labels_of(&self, marks: &Marks, camera: &Camera, frame: Option<Frame>) -> Vec<Label> {
        let mut labels =
            Vec::from_iter(marks.sketches.iter().filter_map(|it| it.label(&marks.space, camera)));
        let Some(frame) = frame else {
            marks.add_labels(camera, &mut labels);
            return labels;
        };
        let fills = marks.fills(camera);
        let (space, floor_z) = (&*marks.space, fills.map_or(0.0, |(_, z)| z));
        let corner = compass::labels(space, camera, floor_z, self.screen.covered_bottom);
        labels.extend(frame.labels.into_iter().filter(|label| label.fits(camera.size, &corner, DVec2::ONE)));
        labels.extend(corner);

        // Like the coasts, places are read on the highest level slice.
        let on_floor = |point: DVec2| {
            let ground = point.extend(marks.relief.as_ref().map_or(0.0, |relief| relief.z(point)));
            let Some((rect, z)) = fills.filter(|(_, z)| *z > ground.z) else { return Some(ground) };
            if rect.contains(point) {
                return Some(point.extend(z));
            }
            camera.covering(ground, (rect, z)).is_none().then_some(ground)
        };
        // What a warning rests on comes first.
        let pixel_of = |point| camera.project(on_floor(space.wrapped(point, camera.target.x))?);
        let arrivals = self.arrivals().into_iter().filter_map(|Arrival { name, time, point }| {
            Some(places::label(
                format!("{name} {:02}:{:02}", time.hour, time.minute),
                pixel_of(point)?,
                places::DOT,
            ))
        });
        let overlaid = self.map.iter().flat_map(|map| &map.drawings).flat_map(|drawing| &drawing.labels);
        let overlaid = overlaid.filter_map(|(point, label)| {
            Some(Label { at: (pixel_of(*point)? + DVec2::from(label.at)).into(), ..label.clone() })
        });
        for label in arrivals.chain(overlaid) {
            if label.fits(camera.size, &labels, DVec2::new(4.0, 1.0)) {
                labels.push(label);
            }
        }
        marks.add_labels(camera, &mut labels);
        places::add_labels(
            self.mapping.shown_places.values().map(Rc::as_ref),
            space,
            camera,
            &on_floor,
            &|point| marks.covers(camera, point),
            &mut labels,
        );
        labels
    }
}
