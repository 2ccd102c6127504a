//! Values as people type them in manifests and tables.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Typed {
    Number(f64),
    /// `12,000` or `12.000`: the mark may part thousands or decimals.
    Ambiguous,
    Invalid,
}

/// Reads either decimal mark, and thousands separators. Only a number that may be `large` can be
/// ambiguous.
pub(crate) fn number(text: &str, large: bool) -> Typed {
    let mut digits = text.to_string();
    digits.retain(|c| !c.is_whitespace() && !matches!(c, '\'' | '’' | '_'));
    if large && may_be_thousands(&digits) {
        return Typed::Ambiguous;
    }
    let marks: Vec<_> = digits.matches(['.', ',']).collect();
    let plain = match marks[..] {
        [first, _, ..] => digits.replace(first, ""),
        _ => digits.clone(),
    };
    plain.replace(',', ".").parse().map_or(Typed::Invalid, Typed::Number)
}

pub(crate) fn may_be_thousands(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).split_once(['.', ',']).is_some_and(|(whole, part)| {
        (1..=3).contains(&whole.len())
            && part.len() == 3
            && !whole.starts_with('0')
            && whole.bytes().chain(part.bytes()).all(|byte| byte.is_ascii_digit())
    })
}

/// Whether a cell is one of the ways to write that there is no value.
pub(crate) fn is_missing(text: &str) -> bool {
    const MARKS: [&str; 11] =
        ["na", "n/a", "#n/a", "nan", "null", "none", "nat", "-", "--", "?", "missing"];
    MARKS.iter().any(|mark| text.eq_ignore_ascii_case(mark))
}
