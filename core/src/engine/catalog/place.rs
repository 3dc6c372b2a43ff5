//! Where a scaler looks for a parameter.

use super::Name;

/// Where a parameter's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Metadata,
    /// The variable of the target's container that metadata's `<name>FromEnv` names.
    Env,
    Auth,
}

impl Source {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "metadata" => Some(Self::Metadata),
            "env" => Some(Self::Env),
            "auth" => Some(Self::Auth),
            _ => None,
        }
    }
}

/// One key in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub source: Source,
    pub name: Name,
}

impl Place {
    /// What a user writes, in metadata or as an authentication's `parameter`.
    pub fn key(self) -> String {
        let suffix = if self.source == Source::Env {
            "FromEnv"
        } else {
            ""
        };
        [self.name, suffix].concat()
    }

    pub fn metadata_key(self) -> Option<String> {
        (self.source != Source::Auth).then(|| self.key())
    }

    /// For a family of keys such as `query.*`, what they start with.
    pub fn prefix(self) -> Option<Name> {
        self.name.strip_suffix(|last| last == '*')
    }

    pub fn is(self, source: Source, name: &str) -> bool {
        self.source == source
            && self
                .prefix()
                .map_or(self.name == name, |prefix| name.starts_with(prefix))
    }
}
