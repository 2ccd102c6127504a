//! Parameters to and from TOML.

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::{Error, Result};

/// `params` with whatever `text` sets. Everything else stays as it is.
pub(super) fn apply<T: Serialize + DeserializeOwned>(params: &T, text: &str) -> Result<T> {
    let error = |cause: &dyn std::fmt::Display| {
        Error::Parameters(cause.to_string().trim().replace("\nin ", " in "))
    };
    let mut table = Table::try_from(params).map_err(|cause| error(&cause))?;
    merge(&mut table, text.parse().map_err(|cause| error(&cause))?);
    table.try_into().map_err(|cause| error(&cause))
}

fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(old)), Value::Table(new)) if !is_other_choice(old, &new) => {
                merge(old, new)
            }
            (_, change) => _ = base.insert(key, change),
        }
    }
}

/// A choice is written as a table of one key, or as a table with a `kind`. Another choice takes
/// none of the old one's settings.
fn is_other_choice(old: &Table, new: &Table) -> bool {
    let other_key = old.len() == 1 && new.keys().any(|key| !old.contains_key(key));
    other_key || new.get("kind").is_some_and(|kind| old.get("kind") != Some(kind))
}
