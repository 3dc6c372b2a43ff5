//! The words that the CRDs are described in.

use serde_json::Value;

use crate::engine::version::Version;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Boolean,
    Int32,
    Int64,
    /// A whole number, or a string such as `500m`.
    Quantity,
    List(&'static Shape),
    /// Any keys.
    Map(&'static Shape),
    /// The fields that are checked, and the names of those that pass as they are.
    Object(&'static [Field], &'static str),
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    /// The first release whose CRD has the field.
    pub since: Version,
    /// Each with the minor release that brought it, oldest first. It replaces those before it.
    pub limits: &'static [(u16, Limit)],
}

#[derive(Clone, Copy)]
pub enum Limit {
    OneOf(&'static [&'static str]),
    AtLeast(i64),
    NotEmpty,
}

pub const fn field(name: &'static str, shape: Shape) -> Field {
    Field {
        name,
        shape,
        required: false,
        since: Version::v2(0),
        limits: &[],
    }
}

pub const fn text(name: &'static str) -> Field {
    field(name, Shape::Text)
}

pub const fn integer(name: &'static str) -> Field {
    field(name, Shape::Int32)
}

pub const fn boolean(name: &'static str) -> Field {
    field(name, Shape::Boolean)
}

pub const fn object(fields: &'static [Field]) -> Shape {
    Shape::Object(fields, "")
}

impl Field {
    pub const fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub const fn since(self, minor: u16) -> Self {
        Self {
            since: Version::v2(minor),
            ..self
        }
    }

    pub const fn limited(self, limits: &'static [(u16, Limit)]) -> Self {
        Self { limits, ..self }
    }
}

impl Limit {
    pub fn allows(&self, value: &Value) -> bool {
        match *self {
            Self::OneOf(words) => words.iter().any(|word| value == word),
            Self::AtLeast(least) => value.as_i64() >= Some(least),
            Self::NotEmpty => value != "" && !value.as_array().is_some_and(Vec::is_empty),
        }
    }
}

impl Shape {
    /// Every field below this one, nearest first, each with a path such as `spec.triggers[].type`.
    pub fn descendants(&self) -> Vec<(String, &'static Field)> {
        let mut found = self.children("");
        let mut next = 0;
        while let Some((path, field)) = found.get(next) {
            found.extend(field.shape.children(path));
            next += 1;
        }
        found
    }

    fn children(&self, path: &str) -> Vec<(String, &'static Field)> {
        let dot = if path.is_empty() { "" } else { "." };
        match self {
            Self::List(item) => item.children(&format!("{path}[]")),
            Self::Object(fields, _) => fields
                .iter()
                .map(|field| (format!("{path}{dot}{}", field.name), field))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn holds(&self, whole: i64) -> bool {
        !matches!(self, Self::Int32) || i32::try_from(whole).is_ok()
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Text => "a string",
            Self::Boolean => "true or false",
            Self::Int32 | Self::Int64 => "a whole number",
            Self::Quantity => "a whole number or a string",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Object(..) => "a map",
        }
    }
}
