//! KEDA releases.

use std::{cmp::Ordering, fmt, str::FromStr};

use serde::{Deserialize, Deserializer, de};

/// A minor release of KEDA, as its last patch has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    major: u16,
    minor: u16,
}

impl Version {
    /// The newest release that the catalog describes.
    pub const NEWEST: Self = Self::v2(21);

    pub const fn v2(minor: u16) -> Self {
        Self { major: 2, minor }
    }
}

/// In one comparison, since judging a trigger takes hundreds.
impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| u32::from(version.major) << 16 | u32::from(version.minor);
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A release down to its patch. `X.Y` stands for its last patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FullVersion {
    pub minor: Version,
    patch: u16,
}

impl FullVersion {
    const LAST: u16 = u16::MAX;
    /// The last patch of [`Version::NEWEST`] that the table of bugs covers.
    const NEWEST_PATCH: u16 = 1;

    /// Whether it came out after the table of bugs was written, and so may fix any of them.
    pub fn is_past_catalog(self) -> bool {
        let is_later_patch = (Self::NEWEST_PATCH + 1..Self::LAST).contains(&self.patch);
        self.minor > Version::NEWEST || (self.minor == Version::NEWEST && is_later_patch)
    }
}

impl From<Version> for FullVersion {
    fn from(minor: Version) -> Self {
        Self {
            minor,
            patch: Self::LAST,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a KEDA 2 version such as {newest} or {newest}.0", newest = Version::NEWEST)]
pub struct InvalidVersion;

impl FromStr for FullVersion {
    type Err = InvalidVersion;

    /// Reads `2.20`, and labels and image tags such as `v2.20.2-fips`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let numbers = text.split(['-', '+', '_']).next().unwrap_or_default();
        let mut numbers = numbers.split('.').map(str::parse::<u16>);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major @ 2..=9)), Some(Ok(minor))) => Ok(Self {
                minor: Version { major, minor },
                patch: numbers.next().and_then(Result::ok).unwrap_or(Self::LAST),
            }),
            _ => Err(InvalidVersion),
        }
    }
}

impl FromStr for Version {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(|full: FullVersion| full.minor)
    }
}

impl fmt::Display for FullVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.patch {
            Self::LAST => self.minor.fmt(f),
            patch => write!(f, "{}.{patch}", self.minor),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl<'de> Deserialize<'de> for FullVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FullVersion::deserialize(deserializer).map(|full| full.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_labels_and_image_tags() {
        for text in ["2.20", "2.20.2", "v2.20.2", "2.20.2-fips", "2.20_build"] {
            assert_eq!(text.parse().ok(), Some(Version::v2(20)), "{text}");
        }
        for text in ["", "latest", "2", "2.x", "1.5", "20250101.3", "main-2.20"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }

    #[test]
    fn orders_by_number() {
        let ascending = ["2.9", "2.10.0", "v2.10.2-1", "2.10.10", "2.10", "2.11.0"];
        assert!(
            ascending
                .map(|text| text.parse::<FullVersion>().unwrap())
                .is_sorted_by(|a, b| a < b)
        );
    }

    #[test]
    fn what_follows_a_dash_is_no_patch() {
        assert_eq!("2.17-1".parse::<FullVersion>().unwrap().to_string(), "2.17");
    }
}
