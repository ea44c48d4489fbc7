use std::{
    fs,
    io::Write,
    ops::Range,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// A folder in which the command runs, and which holds its cache.
pub struct Scratch(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        assert!(
            words.iter().all(|word| self.stderr.contains(word)),
            "{words:?} should be in: {}",
            self.stderr
        );
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the dataset `bricks` of one [`forecast`].
    pub fn with_dataset() -> Self {
        let scratch = Self::new();
        scratch.write("t.nc", &forecast(0, 4));
        scratch.run("convert t.nc -o bricks").ok();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Makes `NAME.so` of C `code`, to be preloaded.
    #[cfg(target_os = "linux")]
    pub fn compile(&self, name: &str, code: &[u8]) {
        let [source, library] = ["c", "so"].map(|ending| format!("{name}.{ending}"));
        self.write(&source, code);
        let words = ["-shared", "-fPIC", &source, "-o", &library, "-ldl"];
        assert!(Command::new("cc").args(words).current_dir(self.path("")).status().unwrap().success());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The files below a folder by their paths in it, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|entry| entry.file_type().is_file());
        files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string()).collect()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skybrick"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", self.path("cache")).env("HOME", self.path("cache"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, words: &str) -> Outcome {
        self.run_with(words, b"")
    }

    pub fn run_with(&self, words: &str, input: &[u8]) -> Outcome {
        Outcome::of(&mut self.command(words), input)
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn edit_json(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut json = self.json(name);
        edit(&mut json);
        self.write(name, json.to_string().as_bytes());
    }
}

/// Classic NetCDF with `t` = 200 + lon + 2 · lat + hour on 1000 and 500 hPa, from 2°W 0°N in `side`
/// steps that span 3° each way.
pub fn forecast(hour: u8, side: u16) -> Vec<u8> {
    warmer_forecast(hour, side, 0.0)
}

/// Another experiment: a [`forecast`] that is warmer by `kelvins`.
pub fn warmer_forecast(hour: u8, side: u16, kelvins: f32) -> Vec<u8> {
    netcdf(&[hour.into()], None, side, ("t", "K"), kelvins)
}

/// As [`forecast`] with 4 points a side, for each of `hours`, and with `name` in place of `t`.
pub fn series(name: &str, units: &str, hours: Range<u16>) -> Vec<u8> {
    netcdf(&Vec::from_iter(hours.map(f32::from)), None, 4, (name, units), 0.0)
}

/// A [`forecast`] with 4 points a side that is warmer by the square of its number.
pub fn member(hour: u8, number: u8) -> Vec<u8> {
    netcdf(&[hour.into()], Some(number), 4, ("t", "K"), f32::from(number).powi(2))
}

fn netcdf(hours: &[f32], member: Option<u8>, side: u16, (name, units): (&str, &str), more: f32) -> Vec<u8> {
    let axis =
        |start: f32| (0..side).map(|i| start + 3.0 * f32::from(i) / f32::from(side - 1)).collect::<Vec<_>>();
    let (lon, lat) = (axis(-2.0), axis(0.0));
    let level: Vec<f32> =
        lat.iter().flat_map(|lat| lon.iter().map(move |lon| 200.0 + lon + 2.0 * lat)).collect();
    let values =
        hours.iter().flat_map(|hour| level.repeat(2).into_iter().map(move |value| value + hour + more));
    let mut variables: Vec<Variable> = vec![
        ("time", &[0], "hours since 2020-01-01", hours.into()),
        ("level", &[1], "hPa", vec![1000.0, 500.0]),
        ("lat", &[2], "degrees_north", lat),
        ("lon", &[3], "degrees_east", lon),
    ];
    if let Some(number) = member {
        variables.push(("realization", &[4], "1", vec![number.into()]));
    }
    let axes = variables.len();
    variables.push((name, &[4, 0, 1, 2, 3][5 - axes..], units, values.collect()));
    classic_netcdf(axes, &variables)
}

/// A name, the numbers of its dimensions, a unit and values.
pub type Variable<'a> = (&'a str, &'a [usize], &'a str, Vec<f32>);

/// The first `axes` variables are also the dimensions.
pub fn classic_netcdf(axes: usize, variables: &[Variable]) -> Vec<u8> {
    let words = |numbers: &[usize]| {
        numbers.iter().flat_map(|&number| (number as u32).to_be_bytes()).collect::<Vec<_>>()
    };
    let text =
        |text: &str| [words(&[text.len()]), text.into(), vec![0; text.len().wrapping_neg() % 4]].concat();
    let [dimension_list, variable_list, attribute_list, char_type, float_type] = [10, 11, 12, 2, 5];
    let header = |mut begin: usize| {
        let mut bytes = [b"CDF\x01".to_vec(), words(&[0, dimension_list, axes])].concat();
        bytes.extend(
            variables[..axes]
                .iter()
                .flat_map(|(name, _, _, values)| [text(name), words(&[values.len()])].concat()),
        );
        bytes.extend(words(&[0, 0, variable_list, variables.len()]));
        for (name, dimensions, units, values) in variables {
            bytes.extend([text(name), words(&[dimensions.len()]), words(dimensions)].concat());
            bytes.extend(
                [words(&[attribute_list, 1]), text("units"), words(&[char_type]), text(units)].concat(),
            );
            bytes.extend(words(&[float_type, 4 * values.len(), begin]));
            begin += 4 * values.len();
        }
        bytes
    };
    let values = variables.iter().flat_map(|variable| &variable.3).flat_map(|value| value.to_be_bytes());
    header(header(0).len()).into_iter().chain(values).collect()
}
