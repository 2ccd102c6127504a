#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"MATLAB 5.0 MAT-file") {
        bearingdx_fuzz::recording(bytes);
    }
});
