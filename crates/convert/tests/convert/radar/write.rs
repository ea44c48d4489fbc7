//! Writes the binary formats, each by its own description. The fuzzers start from these files too.

use std::io::Read;

use skybrick_ingest::Site;

pub const SITE: Site = Site { lon: 10.0, lat: 50.0, altitude_m: 300.0 };
/// There is no echo beyond this.
const ECHO_KM: f64 = 30.0;

/// An azimuth, an elevation, and a slant range in km.
pub type Beam = [f64; 3];

pub fn dbz([azimuth, elevation, km]: Beam) -> f64 {
    20.0 + 10.0 * azimuth.to_radians().sin() + 2.0 * elevation + km / 2.0
}

/// It grows by 1 m/s a kilometre.
pub fn velocity(km: f64, nyquist: f64) -> f64 {
    (km + nyquist).rem_euclid(2.0 * nyquist) - nyquist
}

/// 2020-03-01, counted as the WSR-88D does, and 12:00:00 on it.
const DAY: u16 = 18_323;
const NOON_MS: u32 = 43_200_000;
const NYQUIST: f64 = 12.0;

/// When a sweep begins in its volume, by its number from 1.
fn start_s(number: u8) -> u32 {
    20 * u32::from(number - 1)
}

#[derive(Clone, Copy)]
pub struct Cut {
    pub elevation: f64,
    /// Each turn starts at 203°, and goes on for two more rays.
    pub rays_per_turn: u16,
    pub gate_m: u16,
    /// It is added to the reflectivity, to show which of several cuts was taken.
    pub extra_db: f64,
    pub has_velocity: bool,
}

impl Cut {
    const fn new(elevation: f64, rays_per_turn: u16, gate_m: u16, extra_db: f64, has_velocity: bool) -> Self {
        Self { elevation, rays_per_turn, gate_m, extra_db, has_velocity }
    }

    /// With what is added to each: a ray past the full turn stands out.
    fn rays(self) -> impl Iterator<Item = (f64, f64)> {
        (0..self.rays_per_turn + 2).map(move |ray| {
            let overlap = f64::from(u8::from(ray >= self.rays_per_turn));
            (
                (203.0 + (f64::from(ray) + 0.3 * overlap) * 360.0 / f64::from(self.rays_per_turn)) % 360.0,
                self.extra_db + 20.0 * overlap,
            )
        })
    }

    /// From one gate out, to 40 km. Velocity and phase are range folded where the echo ends.
    fn codes(self, azimuth: f64, flag: u16, code: impl Fn(Beam) -> f64) -> Vec<u16> {
        let km = (1..=40_000 / self.gate_m).map(|gate| f64::from(gate * self.gate_m) / 1e3);
        km.map(|km| if km > ECHO_KM { flag } else { code([azimuth, self.elevation, km]).round() as u16 })
            .collect()
    }

    fn reflectivity(self, (azimuth, extra): (f64, f64), offset: f64) -> Vec<u8> {
        bytes(self.codes(azimuth, 0, |beam| 2.0 * (dbz(beam) + extra) + offset))
    }

    fn velocity(self) -> Vec<u8> {
        bytes(self.codes(0.0, 1, |[.., km]| 2.0 * velocity(km, NYQUIST) + 129.0))
    }

    /// 15° a kilometre.
    fn phase(self, scale: f64, offset: f64) -> Vec<u16> {
        self.codes(0.0, 1, |[.., km]| (15.0 * km) % 360.0 * scale + offset)
    }
}

/// A split cut, sweeps of other geometry, and between them the lowest again, as SAILS has it.
pub const VOLUME: [Cut; 5] = [
    Cut::new(0.5, 72, 1000, 0.0, false),
    Cut::new(0.45, 72, 500, 7.0, true),
    Cut::new(1.5, 60, 250, 0.0, true),
    Cut::new(0.55, 72, 1000, 13.0, true),
    Cut::new(2.5, 36, 500, 0.0, true),
];

/// A sweep without velocity and one with, of a few rays.
pub const SMALL_VOLUME: [Cut; 2] = [Cut::new(0.5, 3, 4000, 0.0, false), Cut::new(1.5, 4, 2000, 0.0, true)];

fn bytes(codes: Vec<u16>) -> Vec<u8> {
    codes.into_iter().map(|code| code as u8).collect()
}

/// Zeros, with some fields set.
fn block(len: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut block = vec![0; len];
    fields.iter().for_each(|(at, field)| block[*at..][..field.len()].copy_from_slice(field));
    block
}

fn numbered(cuts: &[Cut]) -> impl Iterator<Item = (u8, Cut, (f64, f64))> {
    (1..).zip(cuts).flat_map(|(number, &cut)| cut.rays().map(move |ray| (number, cut, ray)))
}

pub fn read_all(mut packer: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    packer.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    read_all(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()))
}

fn message(kind: u8, body: &[u8], len: usize) -> Vec<u8> {
    block(len, &[(12, &((len as u16 - 12) / 2).to_be_bytes()), (15, &[kind]), (28, body)])
}

/// One for each ray, after a status message.
pub fn messages_31(cuts: &[Cut], minute: u32) -> Vec<Vec<u8>> {
    let real = |number: f64| (number as f32).to_be_bytes();
    let mut count = 0;
    let radial = |(number, cut, ray): (u8, Cut, (f64, f64))| {
        count += 1;
        let (ray_number, ends_sweep) = (count, count == cut.rays_per_turn + 2);
        let status = if !ends_sweep {
            1
        } else if usize::from(number) < cuts.len() {
            2
        } else {
            4
        };
        count *= u16::from(!ends_sweep);
        let moment = |name: &[u8], bits: u8, [scale, offset]: [f64; 2], codes: Vec<u8>| {
            let geometry = [40_000 / cut.gate_m, cut.gate_m, cut.gate_m].map(u16::to_be_bytes).concat();
            block(
                28 + codes.len(),
                &[
                    (0, name),
                    (8, &geometry),
                    (19, &[bits]),
                    (20, &real(scale)),
                    (24, &real(offset)),
                    (28, &codes),
                ],
            )
        };
        let heights = [SITE.altitude_m as u16 - 20, 20].map(u16::to_be_bytes).concat();
        let mut blocks = vec![
            block(44, &[(0, b"RVOL"), (8, &real(SITE.lat)), (12, &real(SITE.lon)), (16, &heights)]),
            block(20, &[(0, b"RRAD"), (16, &(100 * NYQUIST as u16).to_be_bytes())]),
            moment(b"DREF", 8, [2.0, 66.0], cut.reflectivity(ray, 66.0)),
            moment(
                b"DPHI",
                16,
                [2.8361, 2.0],
                cut.phase(2.8361, 2.0).into_iter().flat_map(u16::to_be_bytes).collect(),
            ),
        ];
        blocks.extend(cut.has_velocity.then(|| moment(b"DVEL", 8, [2.0, 129.0], cut.velocity())));
        let starts = (0..blocks.len()).map(|at| 72 + blocks[..at].concat().len() as u32);
        let pointers: Vec<u8> = starts.flat_map(u32::to_be_bytes).collect();
        let header = block(
            72,
            &[
                (0, b"KTST"),
                (4, &(NOON_MS + 60_000 * minute + 1000 * start_s(number)).to_be_bytes()),
                (8, &DAY.to_be_bytes()),
                (10, &ray_number.to_be_bytes()),
                (12, &real(ray.0)),
                (21, &[status, number]),
                (24, &real(cut.elevation)),
                (31, &[blocks.len() as u8]),
                (32, &pointers),
            ],
        );
        let body = [header, blocks.concat()].concat();
        message(31, &body, 28 + body.len())
    };
    [message(2, &[], 2432)].into_iter().chain(numbered(cuts).map(radial)).collect()
}

/// Message 1 without its headers, with all numbers in the byte order of `word`.
fn legacy_radials(cuts: &[Cut], hour: u32, word: fn(u16) -> [u8; 2]) -> impl Iterator<Item = Vec<u8>> {
    numbered(cuts).map(move |(number, cut, ray)| {
        let angle = |degrees: f64| (degrees * 65_536.0 / 360.0).round() as u16;
        let ms = hour * 3_600_000 + 1000 * start_s(number);
        let ms = if word(1) == [0, 1] { ms.to_be_bytes() } else { ms.to_le_bytes() };
        let (gates, gate_m) = (40_000 / cut.gate_m, cut.gate_m);
        let (doppler_gates, pointer) = if cut.has_velocity { (gates, 300) } else { (0, 0) };
        let first = [
            DAY,
            0,
            angle(ray.0),
            1,
            1,
            angle(cut.elevation),
            number.into(),
            gate_m,
            gate_m,
            gate_m,
            gate_m,
            gates,
            doppler_gates,
        ];
        block(
            500,
            &[
                (0, &ms),
                (4, &first.map(word).concat()),
                (36, &[100, pointer, 0, 2, 21].map(word).concat()),
                (60, &word(100 * NYQUIST as u16)),
                (100, &cut.reflectivity(ray, 66.0)),
                (300, &cut.velocity()),
            ],
        )
    })
}

pub fn messages_1(cuts: &[Cut]) -> Vec<Vec<u8>> {
    legacy_radials(cuts, 12, u16::to_be_bytes).map(|radial| message(1, &radial, 2432)).collect()
}

pub fn nexrad(station: &[u8], body: &[u8]) -> Vec<u8> {
    [&block(24, &[(0, b"AR2V0006.001"), (20, station)]), body].concat()
}

/// As the real-time chunks have them, one after another.
pub fn records(messages: &[Vec<u8>]) -> Vec<u8> {
    let record = |messages: &[Vec<u8>]| {
        let packed = bzip2(&messages.concat());
        let sign = if messages.len() < 120 { -1 } else { 1 };
        [&(sign * packed.len() as i32).to_be_bytes()[..], &packed].concat()
    };
    messages.chunks(120).flat_map(record).collect()
}

/// The real-time chunks of a volume: its header, then 30 rays in each.
pub fn chunks(cuts: &[Cut], minute: u32) -> Vec<Vec<u8>> {
    let messages = messages_31(cuts, minute);
    let mut header = nexrad(b"KTST", &records(&messages[..1]));
    header[12..20].copy_from_slice(&[DAY.into(), NOON_MS + 60_000 * minute].map(u32::to_be_bytes).concat());
    [header].into_iter().chain(messages[1..].chunks(30).map(records)).collect()
}

pub fn cinrad_legacy(cuts: &[Cut], hour: u32, record_bytes: usize) -> Vec<u8> {
    legacy_radials(cuts, hour, u16::to_le_bytes)
        .flat_map(|radial| block(record_bytes, &[(14, &[1]), (28, &radial)]))
        .collect()
}

pub fn cinrad_standard(cuts: &[Cut]) -> Vec<u8> {
    let (real, int) =
        (|number: f64| (number as f32).to_le_bytes(), |number: usize| (number as u32).to_le_bytes());
    let mut file = block(
        416,
        &[
            (0, b"RSTM"),
            (8, &[1]),
            (32, b"ZT001"),
            (72, &real(SITE.lat)),
            (76, &real(SITE.lon)),
            (80, &int(300)),
            (332, &int(1_583_064_000)),
            (336, &int(cuts.len())),
        ],
    );
    for cut in cuts {
        let gate_m = int(cut.gate_m.into());
        // The targets of a split cut and its repeats are the same.
        let target = (cut.elevation * 2.0).round() / 2.0;
        file.extend(block(256, &[(24, &real(target)), (44, &gate_m), (48, &gate_m), (80, &real(NYQUIST))]));
    }
    for (number, cut, ray) in numbered(cuts) {
        let moment = |[kind, scale, offset, bytes]: [usize; 4], codes: Vec<u8>| {
            block(
                32 + codes.len(),
                &[(0, &[kind, scale, offset, bytes, codes.len()].map(int).concat()), (32, &codes)],
            )
        };
        let mut moments = vec![
            moment([1, 2, 66, 1], cut.reflectivity((ray.0, 3.0), 66.0)),
            moment([2, 2, 66, 1], cut.reflectivity(ray, 66.0)),
            moment([10, 100, 50, 2], cut.phase(100.0, 50.0).into_iter().flat_map(u16::to_le_bytes).collect()),
        ];
        moments.extend(cut.has_velocity.then(|| moment([3, 2, 129, 1], cut.velocity())));
        file.extend(block(
            64,
            &[
                (16, &[number]),
                (20, &real(ray.0)),
                (24, &real(cut.elevation)),
                (28, &(1_583_064_000 + start_s(number)).to_le_bytes()),
                (40, &int(moments.len())),
            ],
        ));
        file.extend(moments.concat());
    }
    file
}

/// At 20:00 in Beijing.
pub fn cinrad_sc(cuts: &[Cut]) -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let layer = |cut: &Cut| {
        let numbers = [
            1200,
            0,
            10 * cut.gate_m,
            40_000 / cut.gate_m,
            cut.rays_per_turn + 2,
            (100.0 * cut.elevation) as u16,
        ];
        block(21, &[(9, &words(&numbers))])
    };
    let mut file = block(
        1024,
        &[
            (100, b"CINRAD/SC"),
            (152, &[1000, 5000, 300_000].map(i32::to_le_bytes).concat()),
            (201, &[100 + cuts.len() as u8]),
            (202, &words(&[2020])),
            (204, &[3, 1, 20]),
            (217, &cuts.iter().flat_map(layer).collect::<Vec<_>>()),
        ],
    );
    for (_, cut, ray) in numbered(cuts) {
        let [start, end] = [359.5, 0.5].map(|side| ((ray.0 + side) % 360.0 * 65_536.0 / 360.0) as u16);
        let speeds = cut.codes(0.0, 0, |[.., km]| (velocity(km, NYQUIST) / NYQUIST * 128.0 + 128.0).max(1.0));
        let gates = cut
            .reflectivity(ray, 64.0)
            .into_iter()
            .zip(speeds)
            .flat_map(|(dbz, speed)| [dbz, speed as u8, dbz, 64]);
        file.extend(block(4000, &[(0, &words(&[start, 0, end])), (8, &gates.collect::<Vec<_>>())]));
    }
    file
}
