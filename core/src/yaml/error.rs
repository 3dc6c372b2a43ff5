//! Why a document cannot be read. No message quotes the document, which may be a Secret.

use granit_parser::ErrorKind;

use super::{ALIAS_ALLOWANCE, Lines, MAX_ALIAS_FACTOR, MAX_BYTES, MAX_DEPTH, Position};

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    /// Bytes from the start of the stream.
    pub offset: usize,
    pub problem: Problem,
}

impl Error {
    /// Where the error is in `text`, the stream that gave it.
    pub fn position(&self, text: &str) -> Position {
        Lines::new(text).position(text, self.offset)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Syntax(String),
    #[error("a tab is used for indentation")]
    Tab,
    #[error("a no-break space (U+00A0) on this line or the one above is not a space to YAML")]
    NoBreakSpace,
    #[error("the text is UTF-16 without a byte order mark, which kubectl cannot read")]
    UnmarkedUtf16,
    #[error("kubectl cannot read a directive such as `%YAML`")]
    Directive,
    #[error("only a comment may follow `---` on its line")]
    TextAfterSeparator,
    #[error("a second document starts here without `---`")]
    MissingSeparator,
    #[error("a key must be a string, a number or a boolean")]
    InvalidKey,
    #[error("`<<` takes a map or a list of maps")]
    InvalidMerge,
    #[error("an alias refers to a value that contains it")]
    RecursiveAlias,
    #[error("the value does not fit its tag")]
    WrongTag,
    #[error("JSON has no infinity and no NaN")]
    NotFinite,
    #[error("the text is larger than the limit of {} GiB", MAX_BYTES >> 30)]
    TooLarge,
    #[error("values are nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error(
        "aliases expand past the limit of {} MiB plus {MAX_ALIAS_FACTOR} times the document's size",
        ALIAS_ALLOWANCE >> 20
    )]
    TooManyAliases,
}

impl Problem {
    pub fn help(&self) -> &'static str {
        match self {
            Self::Syntax(_) => "check the indentation and the quotes on this line and above it",
            Self::UnmarkedUtf16 => "save it as UTF-8",
            Self::Directive => "remove the line",
            Self::Tab => "indent with spaces",
            Self::NoBreakSpace => {
                "type a space in its place; such characters come with text pasted from the web"
            }
            Self::TextAfterSeparator => "start the document on the next line",
            Self::MissingSeparator => "put a line with only `---` between documents",
            Self::InvalidKey | Self::NotFinite => "put it in quotes if it is meant as text",
            Self::InvalidMerge => "put the anchor on a map",
            Self::RecursiveAlias | Self::TooManyAliases => "write the values out",
            Self::WrongTag => "remove the tag, or correct the value",
            Self::TooLarge => "split it into several files",
            Self::TooDeep => "look for brackets that are never closed",
        }
    }
}

impl From<&ErrorKind> for Problem {
    fn from(kind: &ErrorKind) -> Self {
        use ErrorKind::*;
        let message = match kind {
            RecursionLimitExceeded => return Self::TooDeep,
            TabNotAllowed | TabInBlockIndentation | TabInIndentation | TabInPlainScalar => {
                return Self::Tab;
            }
            UnexpectedCharacter { .. } => "this character is not allowed here without quotes",
            MappingValueNotAllowed | InvalidColonPlacement => {
                "a key cannot start here: the line is indented too far, or its value needs quotes"
            }
            ExpectedBlockMappingKey => "this does not line up with the keys above it",
            ExpectedBlockSequenceEntry => "this does not line up with the list items above it",
            SimpleKeyExpected => "expected a key followed by `: `",
            UnknownAnchor => "an alias names no anchor above it in this document",
            other => return Self::Syntax(other.to_string()),
        };
        Self::Syntax(message.to_owned())
    }
}
