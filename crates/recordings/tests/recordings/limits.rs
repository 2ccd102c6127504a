//! Files that claim far more than they hold.

use crate::build::{MAT, npy};
use crate::*;

#[test]
fn a_header_that_claims_gigabytes_is_refused() {
    let shape = "(1099511627776, 1099511627776)";
    assert_refused(load(npy("'<f8'", false, shape, &[0; 64]), None, None), &["truncated"]);
    let lying = MAT.array("x", 6, &[u32::MAX, u32::MAX], &MAT.element(9, &[0; 64]));
    assert_refused(load(MAT.file(&[lying]), None, None), &["claims"]);
    assert_refused(load(*b"\x93NUMPY\x02\0\xff\xff\xff\xff", None, None), &["limit"]);
}

#[test]
fn a_decompression_bomb_is_refused_before_it_is_inflated() {
    let count = 4_000_000_000;
    let mut start = MAT.array("x", 6, &[2, count / 2], &MAT.words(&[2, count]));
    start[4..8].copy_from_slice(&(count + 64).to_le_bytes());
    start.resize(1 << 20, 0);
    assert_refused(
        load(MAT.file(&[MAT.compressed(&start)]), None, None),
        &["number of samples", "limit"],
    );
}

#[test]
fn nesting_is_bounded() {
    let nest = |depth| {
        let wrap = |inner: Vec<u8>, _| MAT.array("c", 1, &[1, 1], &inner);
        MAT.file(&[(0..depth).fold(MAT.vector("", &[1.0, 0.0]), wrap)])
    };
    assert_signal(load(nest(32), None, Some(1.0)), &[1.0, 0.0], 1.0);
    assert_refused(load(nest(33), None, None), &["nesting", "32"]);
    assert_refused(load(npy(&"[".repeat(50_000), false, "()", &[]), None, None), &["nesting"]);
}

#[test]
fn so_are_variables_and_channels() {
    let count = 1_100_000;
    let empties = MAT.array("c", 1, &[1, count], &MAT.element(14, &[]).repeat(count as usize));
    assert_refused(
        load(MAT.file(&[MAT.compressed(&empties)]), None, None),
        &["number of variables"],
    );
    let many = MAT.array("c", 1, &[1, 70_000], &MAT.vector("", &[1.0, 0.0]).repeat(70_000));
    assert_refused(load(MAT.file(&[many]), None, None), &["number of channels"]);
}

#[test]
fn a_missing_file_and_a_folder_are_named() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(bearingdx_recordings::read(folder.path()), &["is a folder"]);
    assert_refused(bearingdx_recordings::read(folder.path().join("lost.wav")), &["lost.wav: "]);
}
