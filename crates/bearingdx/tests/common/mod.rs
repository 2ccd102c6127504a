use std::path::PathBuf;

/// A file among the real recordings, or `None` if `BEARINGDX_DATA` does not say where they are.
/// With `BEARINGDX_REQUIRE_DATA` set, their absence fails the test.
pub(crate) fn data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("BEARINGDX_DATA");
    let required = std::env::var_os("BEARINGDX_REQUIRE_DATA").is_some();
    assert!(folder.is_some() || !required, "BEARINGDX_DATA is not set");
    folder.map(|folder| PathBuf::from(folder).join(name))
}
