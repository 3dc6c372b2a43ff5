//! Schedules in the dialect of robfig/cron v3 with five fields, and Go's time zones.

use jiff::{
    ToSpan, Zoned,
    civil::{Date, DateTime},
    tz::{TimeZone, TimeZoneDatabase},
};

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
pub fn check(schedule: &str) -> Result<(), &'static str> {
    Schedule::parse(schedule).map(drop)
}

/// A bit for each minute, hour, day of the month, month and day of the week.
#[derive(Clone, PartialEq)]
pub struct Schedule {
    fields: [u64; 5],
    /// Its own `CRON_TZ`, which wins over the trigger's.
    zone: Option<TimeZone>,
}

/// Set in a field that is a plain `*`.
const STAR: u64 = 1 << 63;
/// robfig/cron gives up after five years.
const LONGEST_WAIT: usize = 5 * 366;

impl Schedule {
    pub fn parse(mut text: &str) -> Result<Self, &'static str> {
        let mut schedule = Self {
            fields: [0; 5],
            zone: None,
        };
        if let Some(zoned) = text
            .strip_prefix("TZ=")
            .or_else(|| text.strip_prefix("CRON_TZ="))
        {
            let (zone, rest) = zoned.split_once(' ').ok_or(FIVE_FIELDS)?;
            schedule.zone = Some(time_zone(zone).ok_or("a cron schedule in an IANA time zone")?);
            text = rest;
        }
        if text.split_whitespace().count() != FIELDS.len() {
            return Err(FIVE_FIELDS);
        }
        for ((text, field), bits) in text
            .split_whitespace()
            .zip(&FIELDS)
            .zip(&mut schedule.fields)
        {
            for range in text.split(',').filter(|range| !range.is_empty()) {
                *bits |= field.bits(range).ok_or(field.expectation)?;
            }
        }
        Ok(schedule)
    }

    pub fn has_own_zone(&self) -> bool {
        self.zone.is_some()
    }

    /// The times of day at which it fires on a date, in order.
    pub fn times(&self, date: Date) -> impl DoubleEndedIterator<Item = DateTime> + use<> {
        let [minutes, hours, days, months, weekdays] = self.fields;
        let has = |bits: u64, number: i8| bits >> number & 1 == 1;
        let (day, weekday) = (
            has(days, date.day()),
            has(weekdays, date.weekday().to_sunday_zero_offset()),
        );
        // Where both kinds of day are narrowed, either will do.
        let is_due = has(months, date.month())
            && if (days | weekdays) & STAR == 0 {
                day || weekday
            } else {
                day && weekday
            };
        let hours = (0..if is_due { 24 } else { 0 }).filter(move |&hour| has(hours, hour));
        hours.flat_map(move |hour| {
            (0..60)
                .filter(move |&minute| has(minutes, minute))
                .map(move |minute| date.at(hour, minute, 0, 0))
        })
    }

    pub fn next_after(&self, now: &Zoned) -> Option<Zoned> {
        let now = self
            .zone
            .clone()
            .map_or_else(|| now.clone(), |zone| now.with_time_zone(zone));
        let times = now
            .date()
            .series(1.day())
            .take(LONGEST_WAIT)
            .flat_map(|date| self.times(date));
        // A time that summer time skips does not fire.
        let zoned = |time: DateTime| {
            time.to_zoned(now.time_zone().clone())
                .ok()
                .filter(|zoned| zoned.datetime() == time)
        };
        times.filter(|time| *time > now.datetime()).find_map(zoned)
    }
}

impl Field {
    fn bits(&self, text: &str) -> Option<u64> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        let step = usize::try_from(step.parse::<i64>().ok()?)
            .ok()
            .filter(|step| *step > 0)?;
        let (start, end, star) = match range.split_once('-').unwrap_or((range, range)) {
            ("*" | "?", _) => (self.min, self.max, if step == 1 { STAR } else { 0 }),
            (_, end) if end.contains('-') => return None,
            // `5/15` runs from 5 to the end.
            (start, _) if start == range && range != text => (self.value(start)?, self.max, 0),
            (start, end) => (self.value(start)?, self.value(end)?, 0),
        };
        (self.min <= start && start <= end && end <= self.max).then(|| {
            (start..=end)
                .step_by(step)
                .fold(star, |bits, number| bits | 1 << number)
        })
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
pub fn time_zone(name: &str) -> Option<TimeZone> {
    if matches!(name, "" | "UTC" | "Local") {
        return Some(TimeZone::UTC);
    }
    let zone = name
        .strip_prefix("posix/")
        .or_else(|| name.strip_prefix("right/"))
        .unwrap_or(name);
    TimeZoneDatabase::bundled()
        .get(zone)
        .ok()
        .filter(|found| found.iana_name() == Some(zone))
}

pub fn is_timezone(name: &str) -> bool {
    time_zone(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_firing_follows_robfig() {
        // A Friday, two days before summer time.
        let now: Zoned = "2026-03-27T18:00[Europe/Paris]".parse().unwrap();
        for (schedule, next) in [
            ("0 18 * * *", Some("2026-03-28T18:00:00")),
            ("0 8 * * MON-FRI", Some("2026-03-30T08:00:00")),
            ("5/20 * * * *", Some("2026-03-27T18:05:00")),
            ("0 0 1 * SUN", Some("2026-03-29T00:00:00")),
            ("30 2 * * SUN", Some("2026-04-05T02:30:00")),
            ("0 0 30 2 *", None),
        ] {
            let found = Schedule::parse(schedule).unwrap().next_after(&now);
            assert_eq!(
                found.map(|at| at.datetime().to_string()).as_deref(),
                next,
                "{schedule}"
            );
        }
    }
}
