//! Rules that do not apply to some objects.

use globset::GlobMatcher;
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    model::{Object, Selector},
    wording::listed,
};

/// A field that is unset matches every object.
#[derive(Debug, Default)]
pub struct Exception {
    pub rules: Vec<&'static str>,
    pub kind: Option<GlobMatcher>,
    pub namespace: Option<GlobMatcher>,
    pub name: Option<GlobMatcher>,
    pub selector: Selector,
    /// The last day on which it holds, in UTC.
    pub expires: Option<Date>,
}

impl Exception {
    pub fn covers(&self, object: &Object, rule: &str) -> bool {
        let key = &object.key;
        let fields = [
            (&self.kind, key.kind.name()),
            (&self.namespace, &key.namespace),
            (&self.name, &key.name),
        ];
        self.rules.contains(&rule)
            && fields
                .iter()
                .all(|(wanted, actual)| wanted.as_ref().is_none_or(|glob| glob.is_match(actual)))
            && self.selector.matches(&object.labels)
            && self.expiry().is_none()
    }

    /// The clock is read each time, since a server outlives the date.
    fn expiry(&self) -> Option<Date> {
        self.expires
            .filter(|last| *last < Timestamp::now().to_zoned(TimeZone::UTC).date())
    }
}

/// A line for each exception that has expired.
pub fn expired(exceptions: &[Exception]) -> impl Iterator<Item = String> {
    exceptions.iter().zip(1..).filter_map(|(exception, number)| {
        let (date, rules) = (exception.expiry()?, listed(&exception.rules, "and"));
        Some(format!("exception {number} of the configuration, for {rules}, expired on {date} and no longer applies"))
    })
}
