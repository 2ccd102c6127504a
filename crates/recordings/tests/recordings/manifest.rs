use std::fs;
use std::path::Path;

use bearingdx_recordings::{Entry, Manifest};
use signals::FaultOrders;

use crate::*;

const CLEAN: &str = "file,channel,rate,label,rpm,bearing\na/1.mat,2,12000,inner,1797.5,6205\n";

fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    Ok(Manifest::from_bytes(text.as_ref(), "rig/manifest.csv")?.entries)
}

#[test]
fn every_way_to_save_a_manifest_gives_the_same_entries() {
    let expected = [Entry {
        file: "a/1.mat".into(),
        path: "rig/a/1.mat".into(),
        label: Some("inner".into()),
        selection: Selection { channel: Some("2".into()), rate: Some(12_000.0) },
        rpm: Some(1797.5),
        orders: FaultOrders::named("6205").ok(),
        ..Entry::default()
    }];
    let texts = [
        CLEAN.into(),
        format!("\u{feff}sep=;\r\n{};;;\r\n", CLEAN.replace(',', ";").replace("7.5", "7,5")),
        format!("Rig 2, one file a row\nFile,rig.xlsx\n\n{}", CLEAN.replace(',', " \t")),
        format!("```\n{}# a remark\nTotal,,12000\n```\n", CLEAN.replace('\n', "\r\r")),
        ",File Name, Channel ,Rate (kHz),LABEL,Rpm,Bearing,Notes\n0, \"a/1.mat\",2,12,inner\0,\"1,797.5\",6205.0,\"x\ny\"".into(),
        CLEAN.replace("12000", "12 000 Hz"),
    ];
    for text in texts {
        assert_eq!(parse(&text).unwrap(), expected, "{text}");
    }
    assert_eq!(parse(CLEAN.replace('/', "\\")).unwrap()[0].path, expected[0].path);
    assert_eq!(parse("file\nx.wav\n").unwrap()[0].label, None);
    let accents = parse("file,label\na,us\u{e9}\nb,use\u{301}\n").unwrap();
    assert_eq!(accents[0].label, accents[1].label);
}

#[test]
fn mistakes_are_reported_with_their_line() {
    let cases: [(&str, &[&str]); 7] = [
        ("b.mat,1,fast", &["rate is \"fast\""]),
        ("b.mat,1,-5", &["positive"]),
        ("b.mat,1,\"12,000\"", &["ambiguous", "thousands"]),
        ("b.mat,1,12000,Inner", &["\"Inner\"", "\"inner\" of line 2"]),
        ("b.mat,1,12000,inner,1797,5,6205", &["beyond the header"]),
        ("b.mat,1,12000,inner,1797,nonesuch", &["nonesuch"]),
        (",1,12000", &["file column is empty"]),
    ];
    for (row, parts) in &cases {
        assert_refused(
            parse(format!("{CLEAN}\n{row}\n")),
            &[&["manifest.csv: line 4"], *parts].concat(),
        );
    }
    assert_refused(parse(b"file,label\na.wav,au\xdfen\n"), &["line 2", "UTF-8"]);
    assert_refused(parse("file,bpfo\na.wav,3.5\n"), &["together"]);
    assert_refused(parse("file,label,Label\n"), &["two columns"]);
    assert_refused(parse("time,accel\n0,1\n"), &["not a manifest"]);
    assert_refused(parse("file,label\n"), &["no recordings"]);
}

#[test]
fn a_folder_has_one_subfolder_a_class() {
    let root = tempfile::tempdir().unwrap();
    assert_refused(Manifest::open(root.path()), &["one subfolder a class"]);
    for file in [
        "ok/10.csv",
        "ok/9.csv",
        "ok/.DS_Store",
        "ok/README.txt",
        "bad/day/1.csv",
        ".git/x",
        "notes.txt",
    ] {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "time,a\n0,1\n0.001,-1\n0.002,0.5\n").unwrap();
    }
    let entries = Manifest::open(root.path()).unwrap().entries;
    let listed: Vec<_> =
        entries.iter().map(|entry| (&*entry.file, entry.label.as_deref().unwrap())).collect();
    assert_eq!(listed, [("bad/day/1.csv", "bad"), ("ok/9.csv", "ok"), ("ok/10.csv", "ok")]);
    assert_signal(entries[0].load(), &[1.0, -1.0, 0.5], 1000.0);
}

#[test]
fn a_written_manifest_reads_back_and_holds_no_formula() {
    let mut entries = parse(CLEAN).unwrap();
    entries.push(Entry {
        file: "=a, \"b\".csv".into(),
        path: Path::new("rig").join("=a, \"b\".csv"),
        label: Some("@SUM(A1)".into()),
        specimen: Some("'-1".into()),
        rpm: Some(123.456),
        ..Entry::default()
    });
    let mut bytes = Vec::new();
    Manifest { entries: entries.clone() }.write_csv(&mut bytes, "rig").unwrap();
    assert_says(String::from_utf8_lossy(&bytes), &["\"'=a,", ",'@SUM"]);
    assert_eq!(parse(bytes).unwrap(), entries);
}
