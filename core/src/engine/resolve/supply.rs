//! A value that a scaler gets from a Secret, a ConfigMap or a container, or why it gets none.

use crate::engine::{
    catalog::Digest,
    model::{Key, Text},
};

/// A parameter that reaches the scaler from outside the trigger.
pub struct Supply {
    pub name: Text,
    pub value: Supplied,
    /// Its position among its authentication's bindings, if it is one of them.
    pub binding: Option<usize>,
}

pub enum Supplied {
    /// Not blank. `holder` is the other object that it is written in.
    Value {
        digest: Digest,
        holder: Option<Key>,
    },
    /// There, but not for rules to read.
    Opaque,
    Unknown,
    Gap(Box<Gap>),
}

/// Why KEDA reads an empty value where one was meant to be.
pub enum Gap {
    /// A key of a Secret or ConfigMap is missing, or else blank.
    Key { holder: Key, key: Text, blank: bool },
    Variable {
        variable: Text,
        container: Text,
        why: Unset,
    },
}

#[derive(PartialEq)]
pub enum Unset {
    Undefined,
    Blank,
    Downward,
    PrefixIgnored,
    /// An optional source that might have defined it.
    SourceAbsent(Key),
    /// A source that is not optional, without which KEDA builds none of the container's env.
    SourceMissing(Key),
    /// A Secret that might define it, which KEDA may not read.
    Hidden(Key),
    NoSuchContainer,
    NoContainers,
}

impl Supply {
    pub fn gap(&self) -> Option<&Gap> {
        match &self.value {
            Supplied::Gap(gap) => Some(gap),
            _ => None,
        }
    }
}
