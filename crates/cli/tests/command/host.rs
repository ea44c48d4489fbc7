//! Web hosts on this machine that make mistakes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
};

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: Vec<u8>,
    /// The first and last byte of the body that are sent, with status 206.
    pub range: Option<[usize; 2]>,
}

impl Reply {
    pub fn set(&mut self, name: &'static str, value: &'static str) {
        self.headers.retain(|header| header.0 != name);
        self.headers.extend((!value.is_empty()).then_some((name, value)));
    }
}

pub type Mistake = fn(&str, &mut Reply);
pub const CORS: &str = "Access-Control-Allow-Origin";
pub const CACHE: &str = "Cache-Control";
pub const TYPE: &str = "Content-Type";

/// Each path that was asked for, with the number of bytes that were sent.
pub type Log = Arc<Mutex<Vec<(String, usize)>>>;

/// The URL of a host that is right but for `mistake`, and for not compressing.
pub fn host(root: PathBuf, mistake: Mistake) -> String {
    logging_host(root, mistake).0
}

pub fn logging_host(root: PathBuf, mistake: Mistake) -> (String, Log) {
    let log = Log::default();
    let own_log = log.clone();
    let url = serve(move |path, head, stream| {
        let range = head.iter().find_map(|line| {
            let line = line.to_lowercase();
            let (first, last) = line.strip_prefix("range: bytes=")?.split_once('-')?;
            Some([first, last].map(|byte| byte.parse().unwrap()))
        });
        let kind = [(".js", "text/javascript"), (".wasm", "application/wasm"), (".html", "text/html")];
        let kind = kind.iter().find(|kind| path.ends_with(kind.0)).map_or("text/plain", |kind| kind.1);
        let caching = if path.contains("objects/") { "max-age=31536000" } else { "no-cache" };
        let mut reply = match fs::read(root.join(path)) {
            Ok(body) => {
                Reply { status: 200, headers: vec![(CORS, "*"), (TYPE, kind), (CACHE, caching)], body, range }
            }
            Err(_) => Reply { status: 404, headers: Vec::new(), body: Vec::new(), range: None },
        };
        mistake(path, &mut reply);
        let Reply { mut status, headers, mut body, range } = reply;
        let mut headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        match range.filter(|_| status == 200).map(|[first, last]| [first, last.min(body.len().max(1) - 1)]) {
            Some([first, _]) if first >= body.len() => (status, body) = (416, Vec::new()),
            Some([first, last]) => {
                headers += &format!("Content-Range: bytes {first}-{last}/{}\r\n", body.len());
                (status, body) = (206, body[first..=last].into());
            }
            None => {}
        }
        own_log.lock().unwrap().push((path.into(), body.len()));
        let head = format!("HTTP/1.0 {status} -\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.into_bytes(), body].concat()).ok();
    });
    (url, log)
}

/// The URL of a host that writes each answer itself, given the path that was asked for.
pub fn listen(answer: impl Fn(&str, &mut TcpStream) + Send + 'static) -> String {
    serve(move |path, _, stream| answer(path, stream))
}

/// Also gives the lines of each request's head.
pub fn serve(answer: impl Fn(&str, &[String], &mut TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            answer(&head[0].split(' ').nth(1).unwrap()[1..], &head, &mut stream);
        }
    });
    url
}
