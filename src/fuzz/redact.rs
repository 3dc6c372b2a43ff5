//! The target for redaction.

use crate::{
    engine::wording::quoted,
    redact::{self, Mask, Secrets},
    yaml::{self, Span},
};

const PASSWORD: &str = "hunter2canary";

/// Whatever text stands before and after a password, it is not shown. A NUL parts the two.
pub fn redact(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (before, after) = text.split_once('\0').unwrap_or((&text, ""));
    if text.to_lowercase().contains("hunter") {
        return;
    }
    let assert_hidden = |shown: &str| assert!(!shown.contains(PASSWORD), "{shown}");
    for credential in [
        format!("amqp://app:{PASSWORD}@broker"),
        format!("password={PASSWORD}"),
    ] {
        let text = format!("{before} {credential} {after}");
        assert_hidden(&quoted(&text).to_string());
        assert_hidden(&redact::message(&text));
    }

    let secrets = Secrets::new([PASSWORD], [before, after]);
    assert_hidden(&secrets.hide_in_error(&format!("{before} {PASSWORD} {after}")));
    let value = format!("{before}{PASSWORD}{after}");
    assert_hidden(&secrets.hide_in_finding(&format!("not {}", quoted(&value))));

    for line in [format!("password: {PASSWORD}"), format!("# {PASSWORD}")] {
        let document = format!("{before}\n        {line}\n{after}");
        let at = before.len() + 9;
        match yaml::parse(&document, Span::new(0..document.len())) {
            Ok(node) if !node.is_scalar() => {
                let mask = Mask::new(&document, &node);
                assert_hidden(&mask.whole());
                assert_hidden(&mask.excerpt(Span::new(at..at + line.len())).text);
            }
            _ => redact::unparsed_excerpt(&document, at)
                .iter()
                .for_each(|excerpt| assert_hidden(&excerpt.text)),
        }
    }
}
