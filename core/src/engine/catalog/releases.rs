//! Ranges of KEDA releases.

use crate::engine::version::Version;

/// Of older releases the catalog knows only what they added and retired.
pub const OLDEST_COVERED: Version = Version::v2(12);

/// Every release that the catalog knows, oldest first.
pub fn releases() -> impl Iterator<Item = Version> + Clone {
    (0..)
        .map(Version::v2)
        .take_while(|&release| release <= Version::NEWEST)
}

/// An inclusive range of releases. One that reaches the newest also holds those to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Releases {
    pub since: Version,
    pub until: Version,
}

impl Releases {
    pub const ALL: Self = Self {
        since: Version::v2(0),
        until: Version::NEWEST,
    };

    pub fn new(since: Option<Version>, until: Option<Version>) -> Self {
        Self {
            since: since.unwrap_or(Self::ALL.since),
            until: until.unwrap_or(Self::ALL.until),
        }
    }

    pub fn before(version: Version) -> Self {
        Self::new(
            None,
            releases().take_while(|&release| release < version).last(),
        )
    }

    pub fn contains(self, version: Version) -> bool {
        (self.since..=self.until).contains(&version.min(Version::NEWEST))
    }

    pub fn intersect(self, other: Self) -> Self {
        Self {
            since: self.since.max(other.since),
            until: self.until.min(other.until),
        }
    }

    pub fn is_empty(self) -> bool {
        self.since > self.until
    }
}
