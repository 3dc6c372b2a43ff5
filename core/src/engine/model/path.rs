//! The place of a field in an object.

use std::fmt;

use super::Text;
use crate::engine::wording::quoted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Key(Text),
    Index(usize),
}

/// Shown as in `spec.triggers[0].authenticationRef.name`. The default is the object itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Vec<Segment>);

impl FieldPath {
    /// From field names joined by dots.
    pub fn of(dotted: &'static str) -> Self {
        Self::default().fields(dotted)
    }

    /// Appends field names joined by dots.
    pub fn fields(mut self, dotted: &'static str) -> Self {
        self.0.extend(
            dotted
                .split('.')
                .map(|name| Segment::Key(Text::new_static(name))),
        );
        self
    }

    /// Appends one key, which may hold any character.
    pub fn key(mut self, key: impl Into<Text>) -> Self {
        self.0.push(Segment::Key(key.into()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Segment::Index(index));
        self
    }

    pub fn join(mut self, segments: &[Segment]) -> Self {
        self.0.extend_from_slice(segments);
        self
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn starts_with(&self, field: &str) -> bool {
        matches!(self.segments(), [Segment::Key(first), ..] if first == field)
    }

    /// Whether it is a key of a trigger's metadata.
    pub fn is_parameter(&self) -> bool {
        self.trigger().is_some()
            && matches!(self.segments(), [_, _, _, Segment::Key(field), _] if field == "metadata")
    }

    /// The index of the trigger that this path lies in.
    pub fn trigger(&self) -> Option<usize> {
        match self.segments() {
            [_, Segment::Key(field), Segment::Index(index), ..] if field == "triggers" => {
                Some(*index)
            }
            _ => None,
        }
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |key: &str| {
            (1..=63).contains(&key.len())
                && key
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
        };
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(position, segment)| match segment {
                Segment::Index(index) => write!(f, "[{index}]"),
                Segment::Key(key) if !is_plain(key) => write!(f, "[{}]", quoted(key)),
                Segment::Key(key) if position == 0 => f.write_str(key),
                Segment::Key(key) => write!(f, ".{key}"),
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_keys_are_quoted() {
        let path = FieldPath::of("spec.triggers")
            .index(2)
            .key("metadata")
            .key("a.b\n");
        assert_eq!(path.to_string(), r#"spec.triggers[2].metadata["a.b\n"]"#);
        assert_eq!(path.trigger(), Some(2));
    }
}
