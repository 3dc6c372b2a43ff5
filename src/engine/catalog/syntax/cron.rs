//! Schedules in the dialect of robfig/cron v3 with five fields, and Go's time zones.

use jiff::tz::TimeZoneDatabase;

pub const FIVE_FIELDS: &str = "a cron schedule of five fields, such as `0 8 * * MON-FRI`";

struct Field {
    min: u64,
    max: u64,
    /// The names of `min` and the numbers after it.
    names: &'static [&'static str],
    expectation: &'static str,
}

const FIELDS: [Field; 5] = [
    Field {
        min: 0,
        max: 59,
        names: &[],
        expectation: "a cron schedule with minutes from 0 to 59, in rising ranges",
    },
    Field {
        min: 0,
        max: 23,
        names: &[],
        expectation: "a cron schedule with hours from 0 to 23, in rising ranges",
    },
    Field {
        min: 1,
        max: 31,
        names: &[],
        expectation: "a cron schedule with days of the month from 1 to 31, in rising ranges",
    },
    Field {
        min: 1,
        max: 12,
        names: &[
            "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
        ],
        expectation: "a cron schedule with months from 1 to 12 (JAN to DEC), in rising ranges",
    },
    Field {
        min: 0,
        max: 6,
        names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
        expectation: "a cron schedule with days of the week from 0 to 6 (SUN to SAT), in rising ranges",
    },
];

/// Fails with what was expected.
pub fn check(mut schedule: &str) -> Result<(), &'static str> {
    if let Some(zoned) = schedule
        .strip_prefix("TZ=")
        .or_else(|| schedule.strip_prefix("CRON_TZ="))
    {
        let (zone, rest) = zoned.split_once(' ').ok_or(FIVE_FIELDS)?;
        if !is_timezone(zone) {
            return Err("a cron schedule in an IANA time zone");
        }
        schedule = rest;
    }
    if schedule.split_whitespace().count() != FIELDS.len() {
        return Err(FIVE_FIELDS);
    }
    for (text, field) in schedule.split_whitespace().zip(&FIELDS) {
        for range in text.split(',').filter(|range| !range.is_empty()) {
            field.check(range).ok_or(field.expectation)?;
        }
    }
    Ok(())
}

impl Field {
    fn check(&self, text: &str) -> Option<()> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        let (start, end) = match range.split_once('-').unwrap_or((range, range)) {
            ("*" | "?", _) => (self.min, self.max),
            (_, end) if end.contains('-') => return None,
            (start, end) => (self.value(start)?, self.value(end)?),
        };
        (self.min <= start && start <= end && end <= self.max && step.parse::<i64>().ok()? > 0)
            .then_some(())
    }

    fn value(&self, text: &str) -> Option<u64> {
        let named = (self.min..)
            .zip(self.names)
            .find(|(_, name)| name.eq_ignore_ascii_case(text));
        named
            .map(|(number, _)| number)
            .or_else(|| text.parse().ok())
    }
}

/// `time.LoadLocation`, which opens a file by this name: case matters.
pub fn is_timezone(name: &str) -> bool {
    let zone = name
        .strip_prefix("posix/")
        .or_else(|| name.strip_prefix("right/"))
        .unwrap_or(name);
    matches!(name, "" | "UTC" | "Local")
        || TimeZoneDatabase::bundled()
            .get(zone)
            .is_ok_and(|found| found.iana_name() == Some(zone))
}
