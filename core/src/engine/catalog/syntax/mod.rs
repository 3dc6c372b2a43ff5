//! Values as KEDA's Go code parses them. Where in doubt, a value is accepted.

mod cron;
mod kubernetes;
mod number;
#[cfg(test)]
mod tests;
mod url;

pub use cron::{Schedule, time_zone};
pub use kubernetes::quantity;
use serde::{Deserialize, de::IgnoredAny};
pub use url::{is_loopback, scheme, url_password};

use crate::engine::version::Version;

/// How a scaler's code takes a value out of its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Parser {
    #[default]
    Typed,
    Plain,
    Keyed,
    KeyedTrimmed,
    Trimmed,
    Deferred,
}

impl Parser {
    pub fn trims(self) -> bool {
        matches!(self, Self::Typed | Self::Trimmed | Self::KeyedTrimmed)
    }

    pub fn takes_empty(self) -> bool {
        matches!(self, Self::Keyed | Self::KeyedTrimmed)
    }
}

/// A parameter's `type` in the catalog's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Type {
    #[default]
    String,
    Int,
    Int32,
    Uint,
    Uint32,
    Float,
    Bool,
    Atoi,
    Atoi32,
    ParseFloat,
    ParseBool,
    IntRange,
    Duration,
    GoDuration,
    Pair,
    Query,
    Url,
    RequestUri,
    HostPort,
    Json,
    JsonObject,
    Regex,
    Quantity,
    Selector,
    Cron,
    Timezone,
    KafkaVersion,
}

impl Type {
    pub fn is_numeric(self) -> bool {
        self.syntax(Parser::Typed, Version::NEWEST).is_numeric()
    }

    pub fn syntax(self, parser: Parser, version: Version) -> Syntax {
        let json = parser == Parser::Typed;
        match self {
            Self::String => Syntax::Any,
            Self::Int => Syntax::Int {
                json,
                width: Width::I64,
            },
            Self::Int32 => Syntax::Int {
                json,
                width: Width::I32,
            },
            Self::Uint => Syntax::Int {
                json,
                width: Width::U64,
            },
            Self::Uint32 => Syntax::Int {
                json,
                width: Width::U32,
            },
            Self::Float => Syntax::Float { json },
            Self::Bool => Syntax::Bool {
                json: json && version < Version::v2(17),
            },
            Self::Atoi => Syntax::Int {
                json: false,
                width: Width::I64,
            },
            Self::Atoi32 => Syntax::Int {
                json: false,
                width: Width::I32,
            },
            Self::ParseFloat => Syntax::Float { json: false },
            Self::ParseBool => Syntax::Bool { json: false },
            Self::IntRange => Syntax::IntRange,
            Self::Duration if json && version < Version::v2(18) => Syntax::Int {
                json: true,
                width: Width::I64,
            },
            Self::Duration => Syntax::Duration,
            Self::GoDuration => Syntax::GoDuration,
            Self::Pair => Syntax::Pair,
            Self::Query => Syntax::Query,
            Self::Url => Syntax::Url,
            Self::RequestUri => Syntax::RequestUri,
            Self::HostPort => Syntax::HostPort,
            Self::Json => Syntax::Json,
            Self::JsonObject => Syntax::JsonObject,
            Self::Regex => Syntax::Regex,
            Self::Quantity => Syntax::Quantity,
            Self::Selector => Syntax::Selector,
            Self::Cron => Syntax::Cron,
            Self::Timezone => Syntax::Timezone,
            Self::KafkaVersion => Syntax::KafkaVersion,
        }
    }
}

/// A [`Type`] under one parser and release. With `json` it is decoded as JSON, else by `strconv`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Any,
    Int { json: bool, width: Width },
    Float { json: bool },
    Bool { json: bool },
    IntRange,
    Duration,
    GoDuration,
    Pair,
    Query,
    Url,
    RequestUri,
    HostPort,
    Json,
    JsonObject,
    Regex,
    Quantity,
    Selector,
    Cron,
    Timezone,
    KafkaVersion,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    I32,
    I64,
    U32,
    U64,
}

impl Syntax {
    /// Those that a digest records: cheap, and met in values from Secrets.
    pub const DIGESTED: [Self; 14] = [
        Self::Int {
            json: true,
            width: Width::I64,
        },
        Self::Int {
            json: true,
            width: Width::I32,
        },
        Self::Int {
            json: false,
            width: Width::I64,
        },
        Self::Int {
            json: false,
            width: Width::I32,
        },
        Self::Float { json: true },
        Self::Float { json: false },
        Self::Bool { json: true },
        Self::Bool { json: false },
        Self::Duration,
        Self::GoDuration,
        Self::Query,
        Self::Url,
        Self::RequestUri,
        Self::HostPort,
    ];

    /// Whether [`Self::number`] gives its meaning.
    pub fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Int { .. }
                | Self::Float { .. }
                | Self::Bool { .. }
                | Self::Duration
                | Self::GoDuration
        )
    }

    pub fn accepts(self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Float { json: false } if number::is_hexadecimal(text) => true,
            Self::Float { json } => number::float(text, json).is_some(),
            Self::Int { .. } | Self::Bool { .. } | Self::Duration | Self::GoDuration => {
                self.number(text).is_some()
            }
            Self::IntRange => number::is_range(text),
            Self::Pair => text.matches('=').count() == 1,
            Self::Query => url::is_query(text),
            Self::Url => url::is_url(text),
            Self::RequestUri => url::is_request_uri(text),
            Self::HostPort => url::is_host_port(text),
            Self::Json => serde_json::from_str::<IgnoredAny>(text).is_ok(),
            Self::JsonObject => {
                Self::Json.accepts(text) && text.trim_start().starts_with(['{', 'n'])
            }
            Self::Regex => may_be_regex(text),
            Self::Quantity => kubernetes::is_quantity(text),
            Self::Selector => kubernetes::is_selector(text),
            Self::Cron => cron::check(text).is_ok(),
            Self::Timezone => cron::is_timezone(text),
            Self::KafkaVersion => is_kafka_version(text),
        }
    }

    /// The number that `text` stands for. A boolean is 0 or 1, a duration in milliseconds.
    pub fn number(self, text: &str) -> Option<f64> {
        match self {
            Self::Int { json, width } => number::int(text, json, width),
            Self::Bool { json } => number::boolean(text, json).map(f64::from),
            Self::Duration => number::duration(text)
                .or_else(|| number::int(text, false, Width::I64))
                .filter(|&milliseconds| milliseconds >= 0.0),
            Self::GoDuration => number::duration(text),
            _ => number::float(text, self == Self::Float { json: true })
                .filter(|number| !number.is_nan()),
        }
    }

    /// What a value must be, as in "must be …". Given the refused text, it may be more exact.
    pub fn expectation(self, refused: Option<&str>) -> &'static str {
        match self {
            Self::Any => "text",
            Self::Int {
                width: Width::U32 | Width::U64,
                ..
            } => "a whole number that is not negative",
            Self::Int { .. } => "a whole number",
            Self::Float { .. } => "a number",
            Self::Bool { .. } => "`true` or `false`",
            Self::IntRange => "a whole number or a range such as `1-4`",
            Self::Duration => "a duration such as `30s`, or milliseconds",
            Self::GoDuration => "a duration with its unit, such as `30s`",
            Self::Pair => "a `key=value` pair",
            Self::Query => "a URL query such as `a=1&b=2`",
            Self::Url => "a URL",
            Self::RequestUri => "a URL with its scheme",
            Self::HostPort => "a `host:port` address",
            Self::Json => "JSON",
            Self::JsonObject => "a JSON object",
            Self::Regex => "a regular expression",
            Self::Quantity => "a quantity such as `500m` or `256Mi`",
            Self::Selector => "a label selector such as `app=web`",
            Self::Cron => refused
                .and_then(|text| cron::check(text).err())
                .unwrap_or(cron::FIVE_FIELDS),
            Self::Timezone => "an IANA time zone such as `Europe/Paris`",
            Self::KafkaVersion => "a Kafka version such as `2.8.0`",
        }
    }
}

pub fn has_stray_newline(text: &str) -> bool {
    text.starts_with(['\n', '\r']) || text.ends_with(['\n', '\r'])
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_kafka_version(text: &str) -> bool {
    let parts = text.split('.').count();
    text.split('.').all(is_digits)
        && if text.starts_with('0') {
            text.starts_with("0.") && parts == 4
        } else {
            parts == 3
        }
}

/// Catches unbalanced brackets and a repetition of nothing, as in the glob `*-queue`.
fn may_be_regex(text: &str) -> bool {
    if text.contains("\\Q") {
        return true;
    }
    let mut characters = text.chars().peekable();
    let mut depth = 0_usize;
    let mut repeatable = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.next().is_none() => return false,
            '*' | '+' | '?' if !repeatable => return false,
            '(' => {
                depth += 1;
                characters.next_if_eq(&'?');
            }
            ')' if depth == 0 => return false,
            ')' => depth -= 1,
            // Where a class ends takes a full parser to tell.
            '[' => return characters.any(|character| character == ']'),
            _ => {}
        }
        repeatable = !matches!(character, '(' | '|');
    }
    depth == 0
}
