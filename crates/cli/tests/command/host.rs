//! Web hosts on this machine that make mistakes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    thread,
};

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: Vec<u8>,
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

/// The URL of a host that is right but for `mistake`, and for not compressing.
pub fn host(root: PathBuf, mistake: Mistake) -> String {
    listen(move |path, stream| {
        let kind = [(".js", "text/javascript"), (".wasm", "application/wasm"), (".html", "text/html")];
        let kind = kind.iter().find(|kind| path.ends_with(kind.0)).map_or("text/plain", |kind| kind.1);
        let caching = if path.contains("objects/") { "max-age=31536000" } else { "no-cache" };
        let mut reply = match fs::read(root.join(path)) {
            Ok(body) => {
                Reply { status: 200, headers: vec![(CORS, "*"), (TYPE, kind), (CACHE, caching)], body }
            }
            Err(_) => Reply { status: 404, headers: Vec::new(), body: Vec::new() },
        };
        mistake(path, &mut reply);
        let Reply { status, headers, body } = reply;
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.0 {status} -\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.into_bytes(), body].concat()).ok();
    })
}

/// The URL of a host that writes each answer itself, given the path that was asked for.
pub fn listen(answer: impl Fn(&str, &mut TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            answer(&head[0].split(' ').nth(1).unwrap()[1..], &mut stream);
        }
    });
    url
}
