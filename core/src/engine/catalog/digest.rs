//! All that is kept of a value from a Secret, a ConfigMap or a container's env.

use std::ops::RangeInclusive;

use super::{
    CATALOG, Name,
    expression::Pattern,
    syntax::{self, Syntax},
    vocabulary::Word,
};
use crate::engine::placeholder;

/// Longer values are certificates and files, of which only presence matters.
const LONGEST: usize = 2048;

/// The answers to the questions that the catalog may ask of a value, without the value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Digest {
    shape: Shape,
    /// A bit for each of [`Syntax::DIGESTED`].
    syntaxes: u16,
    /// A bit for each of the vocabulary's patterns.
    patterns: u32,
    /// A number in halves, where an odd count is any fraction. It saturates, so that a numeric
    /// password is not kept.
    halves: Option<i8>,
    /// The count of comma-separated items. It saturates.
    length: u8,
    items: [Option<Word>; 4],
    ignoring_case: Option<Word>,
    scheme: Option<Word>,
    is_placeholder: bool,
    is_loopback: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Shape {
    #[default]
    Empty,
    Whitespace,
    /// Too long, or not text.
    Unread,
    /// The other fields describe it without the whitespace around it.
    Padded,
    /// Padded, with a line break at an end, as `echo | base64` leaves.
    Broken,
    Plain,
}

const _: () = assert!(size_of::<Digest>() <= 24);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let only = |shape| Self {
            shape,
            ..Self::default()
        };
        if bytes.is_empty() {
            return only(Shape::Empty);
        }
        if bytes.trim_ascii_start().is_empty() {
            return only(Shape::Whitespace);
        }
        if bytes.len() > LONGEST {
            return only(Shape::Unread);
        }
        match str::from_utf8(bytes).map(|whole| (whole.trim(), whole)) {
            Err(_) => only(Shape::Unread),
            Ok(("", _)) => only(Shape::Whitespace),
            Ok((text, whole)) if syntax::has_stray_newline(whole) => {
                Self::of_text(text, Shape::Broken)
            }
            Ok((text, whole)) if text.len() < whole.len() => Self::of_text(text, Shape::Padded),
            Ok((text, _)) => Self::of_text(text, Shape::Plain),
        }
    }

    fn of_text(text: &str, shape: Shape) -> Self {
        let vocabulary = &CATALOG.vocabulary;
        let mut items = text.split(',').map(|item| vocabulary.find(item.trim()));
        let number = [
            Syntax::Float { json: false },
            Syntax::Bool { json: false },
            Syntax::GoDuration,
        ]
        .into_iter()
        .find_map(|syntax| syntax.number(text));
        Self {
            shape,
            syntaxes: bits(Syntax::DIGESTED.iter().map(|syntax| syntax.accepts(text))) as u16,
            patterns: bits(
                vocabulary
                    .patterns
                    .iter()
                    .map(|pattern| pattern.matches(text) == Some(true)),
            ),
            halves: number.map(|number| (number.floor() + number.ceil()) as i8),
            length: u8::try_from(text.split(',').count()).unwrap_or(u8::MAX),
            items: std::array::from_fn(|_| items.next().flatten()),
            ignoring_case: vocabulary.find_ignoring_case(text),
            is_loopback: syntax::is_loopback(text),
            is_placeholder: placeholder::is_in(text),
            scheme: vocabulary.find_ignoring_case(syntax::scheme(text)),
        }
    }

    /// Whether the value is empty or only whitespace, which KEDA takes as missing.
    pub fn is_blank(&self) -> bool {
        matches!(self.shape, Shape::Empty | Shape::Whitespace)
    }

    /// Whether a deploy tool would replace it, were it in a file.
    pub fn is_placeholder(&self) -> bool {
        self.is_placeholder
    }

    pub fn is_loopback(&self) -> bool {
        self.is_loopback
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shape == Shape::Empty
    }

    /// Whether the methods below describe the value, for a parser that `trims` or does not.
    pub(super) fn is_legible(&self, trims: bool) -> bool {
        self.shape == Shape::Plain || (trims && matches!(self.shape, Shape::Padded | Shape::Broken))
    }

    pub(super) fn has_stray_newline(&self) -> bool {
        self.shape == Shape::Broken
    }

    pub(super) fn parses_as(&self, syntax: Syntax) -> Option<bool> {
        let bit = Syntax::DIGESTED
            .iter()
            .position(|&digested| digested == syntax)?;
        Some(self.syntaxes >> bit & 1 == 1)
    }

    pub(super) fn matches(&self, pattern: &Pattern) -> Option<bool> {
        let bit = CATALOG
            .vocabulary
            .patterns
            .iter()
            .position(|known| known == pattern)?;
        Some(self.patterns.checked_shr(u32::try_from(bit).ok()?)? & 1 == 1)
    }

    /// The least and the most that the number may be.
    pub(super) fn number(&self) -> Option<RangeInclusive<f64>> {
        let middle = f64::from(self.halves?) / 2.0;
        Some(match self.halves? {
            i8::MAX => middle.floor()..=f64::INFINITY,
            i8::MIN => f64::NEG_INFINITY..=middle,
            halves if halves % 2 == 0 => middle..=middle,
            _ => middle.floor().next_up()..=middle.ceil().next_down(),
        })
    }

    pub(super) fn length(&self) -> Option<usize> {
        (self.length < u8::MAX).then_some(self.length.into())
    }

    /// Each comma-separated item, as `None` where it is no word of the catalog's.
    pub(super) fn items(&self) -> Option<impl Iterator<Item = Option<Name>>> {
        Some(
            self.items
                .get(..self.length.into())?
                .iter()
                .copied()
                .map(text),
        )
    }

    /// The whole value, if it is a word of the catalog's.
    pub(super) fn word(&self, ignore_case: bool) -> Option<Name> {
        let [first, ..] = self.items;
        text(if ignore_case {
            self.ignoring_case
        } else {
            first.filter(|_| self.length == 1)
        })
    }

    /// The URL's scheme, in any case, if it is a word of the catalog's.
    pub(super) fn scheme(&self) -> Option<Name> {
        text(self.scheme)
    }
}

fn text(word: Option<Word>) -> Option<Name> {
    CATALOG.vocabulary.text(word?)
}

fn bits(flags: impl Iterator<Item = bool>) -> u32 {
    flags
        .zip(0..u32::BITS)
        .fold(0, |bits, (flag, bit)| bits | u32::from(flag) << bit)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn keeps_nothing_that_tells_two_passwords_apart() {
        assert_eq!(Digest::of(b"hunter2"), Digest::of(b"correct-horse"));
        assert_eq!(Digest::of(b"482913"), Digest::of(b"1234"));
        assert_eq!(
            Digest::of(b"amqp://a:one@x/"),
            Digest::of(b"amqp://bb:other@y/")
        );
    }

    #[test]
    fn only_whitespace_is_blank() {
        for blank in ["", " \n", "\u{a0}", &" ".repeat(LONGEST + 1)] {
            assert!(Digest::of(blank.as_bytes()).is_blank());
        }
        for given in [b"0".as_slice(), b" x\n", b"\xff", &[b'x'; LONGEST + 1]] {
            assert!(!Digest::of(given).is_blank());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_number_lies_within_its_range(quarters in -400..400) {
            let number = f64::from(quarters) / 4.0;
            let range = Digest::of(number.to_string().as_bytes()).number().unwrap();
            prop_assert!(range.contains(&number), "{range:?}");
        }
    }
}
