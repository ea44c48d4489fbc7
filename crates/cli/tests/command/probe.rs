use crate::support::Scratch;

const PROBE: &str = "probe bricks --variable t --points -";

/// The last two columns of each row, with values rounded to what the quantisation keeps.
fn answers(output: &str) -> Vec<String> {
    let answer = |line: &str| {
        let cells: Vec<&str> = line.rsplit(',').collect();
        format!("{:.1} {}", cells[1].parse::<f64>().unwrap(), cells[0])
    };
    output.lines().skip(1).map(answer).collect()
}

#[test]
fn rows_are_repeated_with_value_and_status() {
    let scratch = Scratch::with_dataset();
    let table = "place,lon,lat,pressure_hpa\n\"a, b\",358,0,700\nc,9,0,700\nd,0,0,400\ne,0,0,1010\n";
    assert_eq!(
        scratch.run_with(PROBE, table.as_bytes()).ok(),
        "place,lon,lat,pressure_hpa,value,status\n\"a, b\",358,0,700,198.0,ok\nc,9,0,700,nan,outside_domain\n\
         d,0,0,400,nan,above_top\ne,0,0,1010,nan,below_bottom\n"
    );
}

#[test]
fn tables_as_people_save_them_give_the_same_values() {
    let scratch = Scratch::with_dataset();
    let plain = "lon,lat,pressure_hpa\n-1.5,2.25,700\n0.375,1,850.5\n";
    let utf_16: Vec<u8> =
        format!("\u{feff}{plain}").replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in [
        plain.as_bytes(),
        &utf_16,
        "\u{feff}LON,Lat,Pressure hPa\r\n\u{2212}1.5, 2.25 ,7e2\r\n,,\r\n\r\n0.375,1,850.5,".as_bytes(),
        b"Stations\n\npressure_hpa;latitude;longitude;name\n700;2,25;-1,5;Z\xfcrich\n# moved\n850,5;1;0,375\n",
        b"lon,lat,pressure_hpa,time_index,member_index\n-1.5,2.25,700,0.0,\n0.375,1,850.5,,0\n",
    ] {
        assert_eq!(answers(&scratch.run_with(PROBE, table).ok()), ["203.0 ok", "202.4 ok"], "{table:?}");
    }
}

#[test]
fn a_bad_table_is_refused_with_the_line_and_the_cause() {
    let scratch = Scratch::with_dataset();
    for (table, words) in [
        ("", &["lon and lat"][..]),
        ("lon,lat\n0,0\n", &["pressure_hpa and height_m"]),
        ("lon,lat,pressure_hpa\n0,0,700\n0,north,700\n", &["line 3", "north"]),
        ("lon,lat,pressure_hpa\r\n0,0,700\r\n0,north,700\r\n", &["line 3", "north"]),
        ("lon,lat,pressure_hpa\r0,0,700\r0,north,700\r", &["line 3", "north"]),
        ("Title\n\nlon,lat,pressure_hpa\n\n\n0,north,700\n", &["line 6", "north"]),
        ("lon,lat,pressure_hpa,name\n0,0,700,\"a\n0,1,700,b\n", &["line 2", "quotation mark"]),
        (
            &format!("lon,lat,pressure_hpa{}\n{}", ",".repeat(9999), "0,0,700\n".repeat(2000)),
            &["cells", "split"],
        ),
        (&",".repeat(2 << 20), &["a line of more than 1 MB"]),
        ("lon,lat,pressure_hpa\n0,95,700\n", &["line 2", "95"]),
        ("lon,lat,pressure_hpa\n0,5,1,5,700\n", &["line 2", "5 cells"]),
        ("lon;lat;pressure_hpa\n0;1;1,000\n", &["line 2", "1,000"]),
        ("lon;lat;pressure_hpa\n0;1;1.000\n", &["line 2", "1.000"]),
        ("lon;lat;pressure_hpa\n0,5;1;1.000\n", &["line 2", "1.000"]),
        ("lon,lat,height_m\n0,0,700\n", &["line 2", "pressure_hpa"]),
        ("lon,lat,pressure_hpa,time_index\n0,0,700,1\n", &["line 2", "1 time"]),
    ] {
        scratch.run_with(PROBE, table.as_bytes()).fails(1, words);
    }
    scratch.run("probe bricks --variable q --at 0,0,700hPa").fails(1, &["\"q\"", "has"]);
    scratch.run("probe bricks --variable t --at 0,0").fails(1, &["500hPa"]);
    scratch.run("probe t.nc --variable t --at 0,0,700hPa").fails(1, &["t.nc", "skybrick convert"]);
}

#[test]
fn a_flat_field_does_not_answer_for_an_altitude_under_a_name_of_levels() {
    let scratch = Scratch::with_dataset();
    scratch.edit_json("bricks/skybrick.json", |manifest| {
        for variable in manifest["variables"].as_array_mut().unwrap() {
            (variable["surface"], variable["level_type"]) = (true.into(), "tropopause".into());
        }
    });
    for name in ["t", "temperature"] {
        let outcome = scratch.run(&format!("probe bricks --variable {name} --at 0,0,700hPa"));
        outcome.fails(1, &["only a 2-D field", &format!("{name}@tropopause")]);
    }
    scratch.edit_json("bricks/skybrick.json", |manifest| {
        let lone = &mut manifest["variables"][0];
        (lone["name"], lone["level_type"]) = ("wbpt".into(), "isobaricInhPa:850".into());
    });
    scratch.run("probe bricks --variable wbpt --at 0,0,700hPa").fails(1, &["wbpt@isobaricInhPa:850"]);
    assert_eq!(scratch.run("probe bricks --variable t@tropopause --at 0,0,700hPa").ok(), "200.0\n");
}

#[test]
fn an_idealised_run_takes_places_in_km() {
    let scratch = Scratch::with_dataset();
    scratch.run("probe bricks --variable t --at 1km,1km,700hPa").fails(1, &["only an idealised run"]);
    // Its `th` is x + 2 y + 3 z in km.
    scratch.write("cm1.nc", include_bytes!("../../../ingest/tests/netcdf/fixtures/cm1_flat.nc"));
    scratch.run("convert cm1.nc -o box").ok();
    let value: f64 = scratch.run("probe box --variable th --at -3km,12km,1000m").ok().trim().parse().unwrap();
    assert!((value - 24.0).abs() < 0.01, "{value}");
    let probe = "probe box --variable th --points -";
    let table = b"x_km,y_km,height_m\n0.5,14,2000\n5,14,2000\n";
    assert_eq!(answers(&scratch.run_with(probe, table).ok()), ["34.5 ok", "NaN outside_domain"]);
    scratch.run_with(probe, b"x_km;y_km;height_m\n1,000;14;2000\n").fails(1, &["line 2", "1,000"]);
}
