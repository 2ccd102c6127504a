//! Tells a file's signals from its time and index columns, and finds the one that was asked for.

use std::collections::HashSet;

use crate::columns::{Columns, channel_number};
use crate::error::{Cause, Parsed};
use crate::names::Meaning;

/// Fewer values than this can rise by chance.
pub(crate) const SURE_RISE: u64 = 16;

/// For each column, whether it is time or an index.
pub(crate) fn axes(columns: &Columns) -> Vec<bool> {
    let named_axis = |meaning| matches!(meaning, Meaning::Time | Meaning::Index);
    let others = columns.list.iter().filter(|c| !c.rises() && !named_axis(c.meaning));
    let lengths: HashSet<_> = others.clone().map(|column| column.len).collect();
    let tables: HashSet<_> = others.filter_map(|column| column.table).collect();
    (columns.list.iter().enumerate())
        .map(|(index, column)| {
            let accompanies = match column.table {
                Some(table) => tables.contains(&table),
                None => lengths.contains(&column.len),
            };
            let leads_text = index == 0 && !columns.lines.is_empty();
            let sure = column.len >= SURE_RISE || leads_text;
            named_axis(column.meaning)
                || column.rises() && (column.meaning == Meaning::MaybeTime || accompanies && sure)
        })
        .collect()
}

/// The indices of the signals. There is at least one.
pub(crate) fn signals(columns: &Columns, axes: &[bool]) -> Parsed<Vec<usize>> {
    let list = &columns.list;
    let found: Vec<_> = (0..list.len()).filter(|&at| !axes[at] && list[at].len > 0).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let kinds =
        list.iter().map(|c| (&c.name, if c.len > 0 { "time or an index" } else { "empty" }));
    let others = columns.passed_over.iter().map(|(name, kind)| (name, *kind));
    let parts: Vec<_> =
        kinds.chain(others).take(8).map(|(name, kind)| format!("{name:?} is {kind}")).collect();
    Err(Cause::Empty(match parts.is_empty() {
        true => "holds no signal".into(),
        false => format!("holds no signal: {}", parts.join(", ")),
    }))
}

/// The index of the channel that `wanted` names, or of the only signal.
pub(crate) fn choose(columns: &Columns, axes: &[bool], wanted: Option<&str>) -> Parsed<usize> {
    let (list, signals) = (&columns.list, signals(columns, axes)?);
    let channels = || signals.iter().map(|&index| list[index].name.clone()).collect();
    let refuse = |wanted: &str, reason: &str| {
        let (wanted, reason) = (wanted.into(), reason.into());
        Err(Cause::NoSuchChannel { wanted, reason, channels: channels() })
    };
    let Some(wanted) = wanted else {
        return match signals[..] {
            [only] if list[only].rises() && list[only].len >= SURE_RISE => {
                Err(Cause::Empty(format!(
                    "holds no signal: {:?} only rises, as time or an index does",
                    list[only].name
                )))
            }
            [only] if list[only].samples.is_some() => Ok(only),
            _ => Err(Cause::SeveralChannels { channels: channels() }),
        };
    };
    let ranks: Vec<_> = list.iter().map(|column| column.likeness(wanted)).collect();
    let best = ranks.iter().flatten().min();
    let mut alike = (0..list.len()).filter(|&at| best.is_some() && ranks[at].as_ref() == best);
    let numbered = channel_number(wanted).filter(|number| (1..=list.len()).contains(number));
    let index = match (alike.next(), alike.next(), numbered) {
        // Under a header of 0, 1, 2, a number could be either.
        (Some(index), None, Some(number))
            if index + 1 != number && signals.contains(&(number - 1)) && list[index].named =>
        {
            let reason = format!("is the name of column {}, and the number of another", index + 1);
            return refuse(wanted, &reason);
        }
        (Some(index), None, _) => index,
        (Some(_), Some(_), _) => return refuse(wanted, "fits several columns"),
        (None, _, Some(number)) => number - 1,
        (None, _, None) => {
            return match columns.passed_over.iter().find(|(name, _)| name == wanted) {
                Some((_, kind)) => refuse(wanted, &format!("is {kind}")),
                None => refuse(wanted, "is not in the file"),
            };
        }
    };
    match index {
        _ if axes[index] => refuse(wanted, "is time or an index"),
        _ if list[index].len == 0 => refuse(wanted, "holds no numbers"),
        _ => Ok(index),
    }
}
