//! Durations in flags.

use std::time::Duration;

use anyhow::Context;
use jiff::{Span, SpanRelativeTo};

/// Reads a flag's value such as `500ms`, `1h30m` or `90d`.
pub fn parse_duration(text: &str) -> anyhow::Result<Duration> {
    let span: Span = text
        .parse()
        .ok()
        .context("expected a duration such as 30s, 12h or 90d")?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let signed = signed.context("months and years vary in length: give days, such as 365d")?;
    signed
        .try_into()
        .ok()
        .context("a duration cannot be negative")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_people_write_them() {
        for (text, millis) in [
            ("0s", 0),
            ("250ms", 250),
            ("1h30m", 5_400_000),
            ("2d", 172_800_000),
        ] {
            assert_eq!(parse_duration(text).unwrap(), Duration::from_millis(millis));
        }
        for (text, cause) in [
            ("5", "such as 30s"),
            ("1y", "give days"),
            ("-1s", "negative"),
        ] {
            assert!(
                parse_duration(text)
                    .unwrap_err()
                    .to_string()
                    .contains(cause),
                "{text}"
            );
        }
    }
}
