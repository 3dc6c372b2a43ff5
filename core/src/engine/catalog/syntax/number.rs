//! Numbers, booleans and durations, as Go's `strconv`, `encoding/json` and `time` read them.

use super::{Width, is_digits};

pub fn int(text: &str, json: bool, width: Width) -> Option<f64> {
    let unsigned = matches!(width, Width::U32 | Width::U64);
    if (json && !is_json_number(text)) || (unsigned && !is_digits(text)) {
        return None;
    }
    match width {
        Width::I32 => text.parse::<i32>().ok().map(f64::from),
        Width::U32 => text.parse::<u32>().ok().map(f64::from),
        Width::I64 => text.parse::<i64>().ok().map(|number| number as f64),
        Width::U64 => text.parse::<u64>().ok().map(|number| number as f64),
    }
}

pub fn float(text: &str, json: bool) -> Option<f64> {
    if json && !is_json_number(text) {
        return None;
    }
    let number: f64 = if has_digit_separators(text) {
        text.replace('_', "").parse().ok()?
    } else {
        text.parse().ok()?
    };
    let overflows = number.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!overflows).then_some(number)
}

fn has_digit_separators(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    text.starts_with(|c| digit(c) || "+-.".contains(c))
        && text.contains('_')
        && text
            .split('_')
            .zip(text.split('_').skip(1))
            .all(|(left, right)| left.ends_with(digit) && right.starts_with(digit))
}

/// A float such as `0x1p4`, which `strconv` reads and Rust does not.
pub fn is_hexadecimal(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    (text.starts_with("0x") || text.starts_with("0X")) && text.contains(['p', 'P'])
}

fn is_json_number(text: &str) -> bool {
    let text = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    is_digits(whole)
        && (whole == "0" || !whole.starts_with('0'))
        && is_digits(fraction)
        && is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
}

pub fn boolean(text: &str, json: bool) -> Option<bool> {
    match text {
        "true" => Some(true),
        "false" => Some(false),
        "1" | "t" | "T" | "TRUE" | "True" if !json => Some(true),
        "0" | "f" | "F" | "FALSE" | "False" if !json => Some(false),
        _ => None,
    }
}

pub fn is_range(text: &str) -> bool {
    let (start, end) = text.split_once('-').unwrap_or((text, "0"));
    [start, end]
        .iter()
        .all(|bound| !bound.contains('-') && bound.trim().parse::<i64>().is_ok())
}

/// `time.ParseDuration`, in milliseconds.
pub fn duration(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0.0;
    loop {
        let (count, tail) = rest.split_at_checked(rest.find(|c| !numeric(c))?)?;
        let count: f64 = count.parse().ok()?;
        let (unit, tail) = tail.split_at_checked(tail.find(numeric).unwrap_or(tail.len()))?;
        total += count
            * match unit {
                "ns" => 1e-6,
                "us" | "\u{b5}s" | "\u{3bc}s" => 1e-3,
                "ms" => 1.0,
                "s" => 1e3,
                "m" => 60e3,
                "h" => 3600e3,
                _ => return None,
            };
        if tail.is_empty() {
            return (total <= i64::MAX as f64 / 1e6).then_some(sign * total);
        }
        rest = tail;
    }
}
