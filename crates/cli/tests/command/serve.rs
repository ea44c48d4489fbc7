use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
};

use serde_json::Value;

use crate::support::{Scratch, forecast};

/// A command that serves until this is dropped.
pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    pub fn start(scratch: &Scratch, words: &str) -> Self {
        Self::of(scratch.command(words))
    }

    pub fn of(mut command: std::process::Command) -> Self {
        let mut child = command.spawn().unwrap();
        let url = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
        let port = url
            .and_then(|url| Some(url.ok()?.strip_prefix("http://127.0.0.1:")?.strip_suffix('/')?.to_owned()));
        Self { child, address: format!("127.0.0.1:{}", port.expect("the first line should be the URL")) }
    }

    fn ask(&self, path: &str, headers: &str) -> (String, Vec<u8>) {
        self.send("GET", path, headers)
    }

    /// The head in lower case, and the body.
    pub fn send(&self, method: &str, path: &str, headers: &str) -> (String, Vec<u8>) {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        write!(stream, "{method} {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut response).unwrap();
        let end = response.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
        (String::from_utf8_lossy(&response[..end]).to_lowercase(), response[end + 4..].to_vec())
    }

    pub fn get(&self, path: &str) -> (String, Vec<u8>) {
        self.ask(path, "Host: localhost")
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_slice(&self.get("/data/skybrick.json").1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn files_come_with_their_type_encoding_and_caching() {
    let scratch = Scratch::with_dataset();
    let server = Server::start(&scratch, "serve bricks --port 0");
    let _idle_client = TcpStream::connect(&server.address).unwrap();
    assert!(server.get("/").0.starts_with("http/1.1 200"));

    let (head, body) =
        server.ask("/data/skybrick.json?fresh", "Host: localhost:1\r\nAccept-Encoding: br, gzip");
    assert!(
        ["application/json", "no-cache", "content-encoding: gzip"].iter().all(|word| head.contains(word)),
        "{head}"
    );
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&body[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, scratch.read("bricks/skybrick.json"));

    let mut files = walkdir::WalkDir::new(scratch.path("bricks")).into_iter().flatten();
    let brick = files.find(|file| file.path().extension().is_some_and(|ending| ending == "bin")).unwrap();
    let name = brick.path().strip_prefix(scratch.path("bricks")).unwrap().display().to_string();
    let (head, body) = server.ask(&format!("/data/{name}"), "Host: localhost\r\nAccept-Encoding: gzip");
    assert!(head.contains("immutable") && !head.contains("content-encoding"), "{head}");
    assert_eq!(body, scratch.read(&format!("bricks/{name}")));

    let port = server.address.rsplit(':').next().unwrap();
    scratch.run(&format!("serve bricks --port {port}")).fails(1, &[port, "--port 0"]);
}

/// The cases are those of RFC 9110, sections 13.1.5 and 14.
#[test]
fn packs_are_read_by_range() {
    let scratch = Scratch::with_dataset();
    let name = format!("objects/00/{}.bin", "0".repeat(22));
    let pack = Vec::from_iter(0..100);
    scratch.write(&format!("bricks/{name}"), &pack);
    let server = Server::start(&scratch, "serve bricks --port 0");
    let ask = |more: &str| {
        server.ask(&format!("/data/{name}"), &format!("Host: localhost\r\nAccept-Encoding: gzip\r\n{more}"))
    };
    let tag = format!("\"{}\"", "0".repeat(22));

    let unchanged = format!("5-9\r\nIf-Range: {tag}");
    for (range, first, last) in [
        ("0-0", 0, 0),
        (&unchanged, 5, 9),
        ("90-", 90, 99),
        ("90-500", 90, 99),
        ("-3", 97, 99),
        ("-500", 0, 99),
    ] {
        let (head, body) = ask(&format!("Range: bytes={range}"));
        let place = format!("content-range: bytes {first}-{last}/100");
        assert!(["http/1.1 206", &place, &tag, "immutable"].iter().all(|word| head.contains(word)), "{head}");
        assert_eq!(body, pack[first..=last], "{range}");
    }
    for range in ["100-", "100-200", "-0", "5000000000-5000000001"] {
        let head = ask(&format!("Range: bytes={range}")).0;
        assert!(head.starts_with("http/1.1 416") && head.contains("content-range: bytes */100"), "{head}");
        assert!(!head.contains("immutable"), "{head}");
    }
    for range in ["bytes=0-1,5-6", "bytes=9-5", "lines=1-2", "bytes=5-9\r\nIf-Range: \"another\""] {
        let (head, body) = ask(&format!("Range: {range}"));
        assert!(head.starts_with("http/1.1 200") && head.contains("accept-ranges: bytes"), "{head}");
        assert_eq!(body, pack, "{range}");
    }
}

#[test]
fn nothing_but_the_dataset_is_served() {
    let scratch = Scratch::with_dataset();
    scratch.write("bricks/notes.txt", b"private");
    scratch.write("bricks/objects/notes.txt", b"private");
    let [file, folder] = ["00", "01"].map(|start| format!("objects/{start}/{}.bin", "0".repeat(22)));
    scratch.write(&format!("private/{}", &folder[11..]), b"private");
    #[cfg(unix)]
    for (target, link) in [("t.nc", &file[..]), ("private", &folder[..10])] {
        let link = scratch.path(&format!("bricks/{link}"));
        std::fs::remove_dir_all(&link).ok();
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(scratch.path(target), link).unwrap();
    }
    let server = Server::start(&scratch, "serve bricks --port 0");
    for path in [
        "../t.nc",
        "objects/../../t.nc",
        "objects/%2e%2e/notes.txt",
        "objects%2f..%2f..%2ft.nc",
        "objects/%252e%252e/notes.txt",
        "objects\\..\\..\\t.nc",
        "objects/..%5c..%5ct.nc",
        "skybrick.json%00",
        &scratch.path("t.nc").display().to_string(),
        &file,
        &folder,
        "objects/notes.txt",
        "notes.txt",
        ".skybrick/jobs.lock",
        "objects",
    ] {
        let head = server.get(&format!("/data/{path}")).0;
        assert!(head.starts_with("http/1.1 404") && !head.contains("immutable"), "{path}: {head}");
    }
    for path in
        ["/../Cargo.toml", "/%2e%2e/Cargo.toml", "/t.nc", &format!("/{}", scratch.path("t.nc").display())]
    {
        assert!(server.get(path).0.starts_with("http/1.1 404"), "{path}");
    }
    // As after a page has pointed its own name at this machine.
    for host in ["another.example", "localhost.another.example", "127.0.0.1.another.example:80", ""] {
        for path in ["/", "/data/skybrick.json"] {
            assert!(server.ask(path, &format!("Host: {host}")).0.starts_with("http/1.1 421"), "{host}");
        }
    }
}

#[test]
fn view_caches_until_the_input_changes() {
    let scratch = Scratch::new();
    let cached = || {
        walkdir::WalkDir::new(scratch.path("cache"))
            .into_iter()
            .flatten()
            .filter(|file| file.file_name() == "skybrick.json")
            .collect::<Vec<_>>()
    };
    let first_time =
        || Server::start(&scratch, "view t.nc --no-open --port 0").manifest()["times"][0].clone();
    scratch.write("t.nc", &forecast(0, 4));
    assert_eq!([first_time(), first_time()], ["2020-01-01T00:00:00Z"; 2]);
    let [manifest] = &cached()[..] else { panic!("there should be one dataset") };
    std::fs::remove_file(manifest.path()).unwrap();
    assert_eq!(first_time(), "2020-01-01T00:00:00Z");
    scratch.write("t.nc", &forecast(6, 4));
    assert_eq!(first_time(), "2020-01-01T06:00:00Z");
}

#[test]
fn view_without_input_shows_the_labelled_demo() {
    let scratch = Scratch::new();
    let manifest = Server::start(&scratch, "view --no-open --port 0 --times 2000-01-01T03").manifest();
    assert!(manifest["title"].as_str().unwrap().starts_with("Synthetic demo"));
    assert!(
        manifest["variables"].as_array().unwrap().iter().any(|variable| variable["name"] == "wind_speed")
    );
}
