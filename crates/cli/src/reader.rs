//! The viewer's own way to the data, for the commands that must agree with the page.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use skybrick_bricks::{FieldEntry, FieldIndex};
use skybrick_convert::files;
use skybrick_field::Time;
use skybrick_viewer::{DataCache, Reader, Scene};

use crate::{
    dataset::{Dataset, bricks_in},
    points::{Frame, Point},
    report::counted,
};

#[derive(clap::Args)]
pub struct Moment {
    /// In UTC, such as 2011-12-15T06:00 [default: the dataset's first]
    #[arg(long, value_name = "TIME")]
    time: Option<Time>,
    /// The same, counting valid times from 0
    #[arg(long, value_name = "N", conflicts_with = "time")]
    time_index: Option<usize>,
    /// Counts members from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    member_index: usize,
}

#[derive(clap::Args)]
pub struct StormArgs {
    /// For hail: the heights of 0 and -20 °C above sea level in m, such as 3200,6100
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, value_parser = parse_pair)]
    isotherms: Option<[f64; 2]>,
}

pub fn parse_pair(text: &str) -> Result<[f64; 2]> {
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    text.split_once(',')
        .and_then(|(a, b)| Some([number(a)?, number(b)?]))
        .context("give two numbers with a comma between them")
}

impl StormArgs {
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        // Reading a scene checks its limits.
        *scene = Scene::from_json(&Scene { isotherms: self.isotherms, ..scene.clone() }.to_json())?;
        Ok(())
    }
}

fn serve(cache: &mut DataCache) {
    let requests = cache.take_requests(usize::MAX);
    let answers = requests.par_iter().map(|request| {
        let answer =
            files::read_range(request.url.as_ref(), request.fetch.range.clone()).map_err(|it| it.to_string());
        (bricks_in(&request.fetch, &answer), answer)
    });
    for (request, (bricks, answer)) in requests.iter().zip(answers.collect::<Vec<_>>()) {
        bricks
            .into_iter()
            .for_each(|(reference, brick)| cache.receive_brick(&request.key, reference.id, brick));
        cache.receive(&request.key, answer.as_deref().map_err(Clone::clone));
    }
}

impl Dataset {
    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader::new(self.root.to_str().context("the dataset's path is not valid Unicode")?, serve))
    }

    /// Its time and its member's number at two indices.
    pub fn at(&self, [time, member]: [usize; 2]) -> Result<(Time, u32)> {
        let beyond = |noun, index, count| {
            move || {
                format!(
                    "{noun}_index is {index}, but it counts from 0 and the dataset has {}",
                    counted(count, noun)
                )
            }
        };
        let (times, members) = (&self.manifest.times, &self.manifest.members);
        let time = *times.get(time).with_context(beyond("time", time, times.len()))?;
        Ok((time, *members.get(member).with_context(beyond("member", member, members.len()))?))
    }

    /// That of its first variable, unless it is empty.
    pub fn first_field(&mut self) -> Result<Option<(FieldEntry, Arc<FieldIndex>)>> {
        let Some(variable) = self.manifest.variables.first().cloned() else { return Ok(None) };
        let first = self.ask(|store| store.fields_of(&variable))?.fields.first().copied();
        first.map(|first| Ok((first, self.ask(|store| store.get(first.field))?))).transpose()
    }

    pub fn is_on_earth(&mut self) -> Result<bool> {
        Ok(self.first_field()?.is_none_or(|(_, index)| index.grid.projection.is_on_earth()))
    }
}

impl Point {
    pub fn check_frame(&self, is_on_earth: bool) -> Result<()> {
        ensure!(
            self.frame == Frame::Degrees || !is_on_earth,
            "only an idealised run has places in km; give a longitude and a latitude"
        );
        Ok(())
    }
}

impl Moment {
    /// At this time and member, for questions about `points`.
    pub fn reader(&self, dataset: &mut Dataset, points: &[&Point]) -> Result<Reader> {
        let is_on_earth = dataset.is_on_earth()?;
        points.iter().try_for_each(|point| point.check_frame(is_on_earth))?;
        let (by_index, _) = dataset.at([self.time_index.unwrap_or(0), self.member_index])?;
        let (time, mut reader) = (self.time.unwrap_or(by_index), dataset.reader()?);
        ensure!(
            dataset.manifest.times.contains(&time),
            "the dataset has nothing for {time}; `skybrick info` lists its times"
        );
        (reader.scene.time, reader.scene.member) = (Some(time), self.member_index);
        Ok(reader)
    }
}
