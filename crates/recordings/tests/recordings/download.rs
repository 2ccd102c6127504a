//! Downloads from a server on loopback that misbehaves as it is told to.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::thread;
use std::time::Duration;

use bearingdx_recordings::datasets::Downloader;

use crate::datasets::record;
use crate::*;

#[derive(Clone, Copy)]
enum Answer {
    Whole,
    /// Closes the connection after this many bytes.
    Cut(usize),
    /// Sends this many bytes, and then nothing until the client gives up.
    Stall(usize),
    IgnoreRange,
    WrongBytes,
    Status(u16),
}
use Answer::*;

fn content() -> Vec<u8> {
    build::doubles(&noise(125, 1))
}

/// Fetches with one answer for each request, and gives the offset that each asked for.
fn fetch(folder: &Path, answers: &[Answer]) -> (Result<usize>, Vec<usize>, Vec<u64>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/files/", listener.local_addr().unwrap());
    let answers = answers.to_vec();
    let server =
        thread::spawn(move || answers.iter().map(|&answer| serve(&listener, answer)).collect());
    let downloader =
        Downloader { url, timeout: Duration::from_secs(2), tries: 2, pause: Duration::ZERO };
    let mut steps = Vec::new();
    let result =
        downloader.fetch(&[record(&content())], folder, |progress| steps.push(progress.done));
    (result, server.join().unwrap(), steps)
}

fn serve(listener: &TcpListener, answer: Answer) -> usize {
    let (mut stream, _) = listener.accept().unwrap();
    let lines = BufReader::new(&stream).lines().map(|line| line.unwrap().to_lowercase());
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    assert_eq!(request[0], "get /files/105.mat http/1.1");
    let range =
        request.iter().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
    let asked = range.map_or(0, |from| from.parse().unwrap());
    let from = if matches!(answer, IgnoreRange) { 0 } else { asked };
    let mut body = content().split_off(from);
    let status = match answer {
        Status(status) => status,
        _ if from > 0 => 206,
        _ => 200,
    };
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\nContent-Range: bytes {from}-999/1000\r\n\r\n",
        body.len()
    );
    match answer {
        Cut(count) | Stall(count) => body.truncate(count),
        WrongBytes => body[0] ^= 1,
        _ => {}
    }
    stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    if let Stall(_) = answer {
        assert_eq!(stream.read(&mut [0]).unwrap_or(0), 0);
    }
    asked
}

fn listing(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn it_resumes_through_every_passing_failure() {
    let cases: [(&[Answer], &[usize]); 4] = [
        (&[Cut(100), Cut(200), Status(503), Stall(50), Whole], &[0, 100, 300, 300, 350]),
        (&[Cut(100), IgnoreRange], &[0, 100]),
        (&[Cut(100), Status(416), Whole], &[0, 100, 0]),
        (&[Cut(100), WrongBytes, Whole], &[0, 100, 0]),
    ];
    for (answers, offsets) in cases {
        let folder = tempfile::tempdir().unwrap();
        let (result, asked, steps) = fetch(folder.path(), answers);
        assert_eq!((result.unwrap(), &asked[..]), (1, offsets));
        assert!(steps.contains(&100) && steps.ends_with(&[1000]));
        assert_eq!(listing(folder.path()), ["105.mat"]);
        assert_eq!(fs::read(folder.path().join("105.mat")).unwrap(), content());
    }
}

#[test]
fn a_later_call_goes_on_and_a_third_asks_for_nothing() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(
        fetch(folder.path(), &[Cut(400), Cut(0), Cut(0)]).0,
        &["cannot fetch", "400 of 1000"],
    );
    assert_eq!(listing(folder.path()), ["105.mat.part"]);
    assert_eq!(fetch(folder.path(), &[Whole]).1, [400]);
    assert_eq!(fetch(folder.path(), &[]).0.unwrap(), 0);
    fs::write(folder.path().join("105.mat"), "spoilt").unwrap();
    assert_eq!(fetch(folder.path(), &[Whole]).0.unwrap(), 1);
}

#[test]
fn wrong_bytes_and_a_missing_file_leave_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(fetch(folder.path(), &[WrongBytes]).0, &["105.mat", "SHA-256"]);
    assert_refused(fetch(folder.path(), &[Status(404)]).0, &["404"]);
    assert!(listing(folder.path()).is_empty());
}
