//! Carries a parcel with the wind, by fourth-order Runge–Kutta. Its place is a vector from the Earth's centre,
//! so the poles are like anywhere else.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parcel {
    /// Of length 1.
    place: [f64; 3],
    /// Its vertical coordinate, of any kind.
    pub level: f64,
}

/// Eastward and northward in radians of a great circle a second, and the rate of [`Parcel::level`].
pub type Velocity = [f64; 3];

impl Parcel {
    pub fn new(lon_lat: [f64; 2], level: f64) -> Self {
        let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = lon_lat.map(|degrees| degrees.to_radians().sin_cos());
        Self { place: [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat], level }
    }

    #[inline]
    pub fn lon_lat(&self) -> [f64; 2] {
        let [x, y, z] = self.place;
        [y.atan2(x).to_degrees(), z.clamp(-1.0, 1.0).asin().to_degrees()]
    }

    /// Of its place and its level.
    #[inline]
    fn rates(&self, [east, north, rise]: Velocity) -> [f64; 4] {
        let [x, y, z] = self.place;
        let reach = (x * x + y * y).sqrt();
        let [cos, sin] = if reach > 0.0 { [x / reach, y / reach] } else { [1.0, 0.0] };
        [-east * sin - north * z * cos, east * cos - north * z * sin, north * reach, rise]
    }

    #[inline]
    fn moved(&self, rates: [f64; 4], seconds: f64) -> Self {
        let [x, y, z] = [0, 1, 2].map(|n| self.place[n] + rates[n] * seconds);
        let per_length = (x * x + y * y + z * z).sqrt().recip();
        Self { place: [x, y, z].map(|part| part * per_length), level: self.level + rates[3] * seconds }
    }

    /// Where it is `seconds` later, or earlier. `start` is its velocity now, and `wind` gives that of a parcel
    /// after some seconds.
    pub fn after<E>(
        &self,
        seconds: f64,
        start: Velocity,
        mut wind: impl FnMut(&Self, f64) -> Result<Velocity, E>,
    ) -> Result<Self, E> {
        let mut stage = |rates, elapsed| {
            let there = self.moved(rates, elapsed);
            Ok(there.rates(wind(&there, elapsed)?))
        };
        let first = self.rates(start);
        let second = stage(first, seconds / 2.0)?;
        let third = stage(second, seconds / 2.0)?;
        let fourth = stage(third, seconds)?;
        Ok(self.moved(
            [0, 1, 2, 3].map(|n| (first[n] + 2.0 * (second[n] + third[n]) + fourth[n]) / 6.0),
            seconds,
        ))
    }
}
