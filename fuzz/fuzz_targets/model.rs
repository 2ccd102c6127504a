#![no_main]

use bearingdx::{FaultOrders, Model, Shaft, Signal, methods::Trained};
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::<Trained>::from_bytes(bytes);
    // The length and the checksum are made right, or no changed file would get past them.
    let Some(content) = bytes.len().checked_sub(32).and_then(|end| bytes.get(24..end)) else {
        return;
    };
    let mut file = [&bytes[..16], &(content.len() as u64).to_le_bytes(), content].concat();
    file.extend(Sha256::digest(&file));
    let Ok(model) = Model::<Trained>::from_bytes(&file) else { return };
    let signal =
        Signal::new((0..1024).map(|t| f64::from(t * t).sin()).collect(), model.about().rate);
    let shaft = Shaft::of(Some(1800.0), FaultOrders::named("6205").ok());
    if let Ok(outcome) = model.predict(&signal.expect("a model's rate is valid"), shaft) {
        assert!(
            outcome.windows.iter().flat_map(|window| &window.scores).all(|score| !score.is_nan())
        );
    }
});
