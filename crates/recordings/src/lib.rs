#![doc = include_str!("../README.md")]

mod choice;
mod clock;
mod columns;
pub mod datasets;
mod error;
mod formats;
mod frames;
mod limits;
mod manifest;
mod names;
mod number;
mod quality;
mod rate;
mod recording;
mod stream;
pub mod table;
mod typed;
mod warning;
mod write;

pub use error::{Cause, Error, Place, Result};
pub use formats::LiveText;
pub use manifest::{Entry, Manifest};
pub use recording::{Channel, Contents, Loaded, Selection, load, load_bytes, read, read_bytes};
pub use warning::Warning;
pub use write::{write_csv, write_wav};
