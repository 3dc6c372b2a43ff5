//! A fact about an object. What follows from it is for [`policy`](super::policy) to say.

use std::fmt::Display;

pub use super::rule::Severity;
use super::{
    model::{FieldPath, Key, Kind, Text, fingerprint},
    rule::{Impact, Rule},
    world::UnknownReason,
};

const LONGEST_SUBJECT: usize = 1024;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The rule's, or less where this case of it does less harm.
    pub impact: Impact,
    pub path: FieldPath,
    /// What is wrong: lower case, no full stop, and users' text only through `quoted`.
    pub message: String,
    /// How to fix it, in the same style.
    pub help: String,
    /// With the rule, this identifies the fault across an update. Never a trigger's index.
    pub subject: String,
    /// The other object whose arrival, change or removal could fix it. `None` if the object alone
    /// proves the fault.
    pub depends_on: Option<Key>,
    /// The object's other fields that it rests on, as a minimum does on the maximum.
    pub related: Vec<FieldPath>,
    /// Where the mistake is written, if `path` only leads there.
    pub site: Option<Box<Site>>,
    /// It depends on a guess, so no configuration can make it an error.
    pub doubtful: bool,
    /// Why something is unchecked, if that is what it says.
    pub unchecked_for: Option<UnknownReason>,
    /// More help, for those who may see the names in it.
    pub hints: Vec<Hint>,
    /// The one right answer, if there is one and it cannot change how the workload scales.
    pub edits: Vec<Edit>,
}

/// A field of an object that another relies on. All its users have the same finding for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub object: Key,
    pub field: Field,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    At(FieldPath),
    /// The `name` of a reference such as `secretRef`.
    Name(Text),
    /// The `key` of a reference such as `secretKeyRef`.
    Key {
        name: Text,
        key: Text,
    },
}

#[derive(Clone, Debug)]
pub struct Hint {
    pub text: String,
    pub needs: Access,
}

/// The read that would show a user what a hint says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Get(Key),
    List(Kind, Text),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Remove(FieldPath),
    /// The value keeps its spelling. Maps on the way to `to` are made as needed.
    Move {
        from: FieldPath,
        to: FieldPath,
    },
    /// Adds or replaces a string, a number or a boolean.
    Set {
        path: FieldPath,
        value: serde_json::Value,
    },
}

impl Rule {
    /// A finding of this rule's own severity, which the object alone proves.
    pub fn finding(
        &'static self,
        path: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        Finding {
            rule: self,
            severity: self.severity,
            impact: self.impact,
            path,
            message: message.into(),
            help: help.into(),
            subject: String::new(),
            depends_on: None,
            related: Vec::new(),
            site: None,
            doubtful: false,
            unchecked_for: None,
            hints: Vec::new(),
            edits: Vec::new(),
        }
    }
}

impl Finding {
    pub fn about(mut self, subject: impl Display) -> Self {
        self.subject = subject.to_string();
        // Many findings may be about one long name.
        if self.subject.len() > LONGEST_SUBJECT {
            self.subject = fingerprint(&self.subject).to_string();
        }
        self
    }

    pub fn depending_on(mut self, key: impl Into<Option<Key>>) -> Self {
        self.depends_on = key.into();
        self
    }

    pub fn related_to(mut self, fields: impl IntoIterator<Item = FieldPath>) -> Self {
        self.related
            .extend(fields.into_iter().filter(|field| *field != self.path));
        self
    }

    pub fn written_in(mut self, object: impl Into<Option<Key>>, field: Field) -> Self {
        self.site = object.into().map(|object| Box::new(Site { object, field }));
        self
    }

    /// Lowers it to a warning where KEDA would run all the same.
    pub fn warning_if(mut self, harmless: bool) -> Self {
        if harmless {
            self.severity = self.severity.min(Severity::Warning);
            self.impact = self.impact.min(Impact::Misbehaves);
        }
        self
    }

    /// Lowers it to a warning, for good, where it may not be true.
    pub fn doubtful_if(mut self, doubtful: bool) -> Self {
        self.doubtful |= doubtful;
        if doubtful {
            self.severity = self.severity.min(Severity::Warning);
        }
        self
    }

    /// Lowers it, for good, to something that is only worth knowing.
    pub fn note(mut self) -> Self {
        self.severity = Severity::Note;
        self.doubtful_if(true).at_most(Impact::Advice)
    }

    /// Says that this case of the rule does less harm than others.
    pub fn at_most(mut self, impact: Impact) -> Self {
        self.impact = self.impact.min(impact);
        self
    }

    pub fn with_hint(mut self, text: String, needs: Access) -> Self {
        self.hints.push(Hint { text, needs });
        self
    }

    pub fn with_edits(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.edits.extend(edits);
        self
    }

    /// Puts a likely cause in front of the help.
    pub fn with_lead(mut self, lead: impl Display) -> Self {
        self.lead_with(lead);
        self
    }

    /// Moves the first hint that the reader may see into the help, and drops the rest.
    pub fn reveal(&mut self, may: impl Fn(&Access) -> bool) {
        if let Some(hint) = std::mem::take(&mut self.hints)
            .into_iter()
            .find(|hint| may(&hint.needs))
        {
            self.lead_with(hint.text);
        }
    }

    fn lead_with(&mut self, lead: impl Display) {
        let lead = lead.to_string();
        let joint = if lead.ends_with('?') {
            " Otherwise"
        } else {
            ";"
        };
        self.help = format!("{lead}{joint} {}", self.help);
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Field {
    pub fn reads(&self, holder: &Key) -> bool {
        matches!(self, Self::Name(name) | Self::Key { name, .. } if *name == holder.name)
    }

    pub fn key_in(holder: &Key, key: &str) -> Self {
        Self::Key {
            name: holder.name.clone(),
            key: key.into(),
        }
    }
}
