//! The fuzz target for value syntaxes, which are private to the catalog.

use super::{
    Digest,
    syntax::{self, Syntax, Width},
};

const UNDIGESTED: [Syntax; 12] = [
    Syntax::Int {
        json: true,
        width: Width::U64,
    },
    Syntax::Int {
        json: false,
        width: Width::U32,
    },
    Syntax::IntRange,
    Syntax::Pair,
    Syntax::Json,
    Syntax::JsonObject,
    Syntax::Regex,
    Syntax::Quantity,
    Syntax::Selector,
    Syntax::Cron,
    Syntax::Timezone,
    Syntax::KafkaVersion,
];

pub fn assert_digest_agrees(bytes: &[u8]) {
    let digest = Digest::of(bytes);
    let Ok(whole) = str::from_utf8(bytes) else {
        return assert!(!digest.is_legible(true));
    };
    syntax::url_password(whole);
    for syntax in Syntax::DIGESTED.into_iter().chain(UNDIGESTED) {
        if !syntax.accepts(whole) {
            assert!(!syntax.is_numeric() || syntax.number(whole).is_none());
            assert!(!syntax.expectation(Some(whole)).is_empty());
        }
    }

    let text = whole.trim();
    if digest.is_legible(true) {
        assert_eq!(digest.is_legible(false), text == whole);
        for syntax in Syntax::DIGESTED {
            assert_eq!(digest.parses_as(syntax), Some(syntax.accepts(text)));
        }
        if let Some(number) = (Syntax::Float { json: false }).number(text) {
            assert!(digest.number().unwrap().contains(&number), "{digest:?}");
        }
    }
}
