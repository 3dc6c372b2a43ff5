//! Spots a credential in a user's text, so that no message or excerpt shows it.

/// How the name before `=` or `:` ends, where a credential follows.
const KEYS: [&str; 8] = [
    "password",
    "passwd",
    "pwd",
    "secret",
    "token",
    "sig",
    "signature",
    "authorization",
];
/// The same, unless a query compares it with something: data has keys too.
const COMMON_KEYS: [&str; 2] = ["key", "auth"];
/// What goes before a credential in a header or a PEM file.
const LEADS: [&str; 3] = ["bearer ", "basic ", "private key"];

/// Whether the text looks like a connection string, a header or a key. People paste these even
/// where a name belongs, as in `hostFromEnv`.
pub fn is_in(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    // A user's name may have an `@` too. With a space after it, it is PromQL's.
    let mut signs = text
        .rmatch_indices('@')
        .filter(|(at, _)| !text[at + 1..].starts_with(' '));
    let has_login = signs.next().is_some_and(|(at, _)| text[..at].contains(':'));
    let has_query = text.contains("://") && text.contains('?');
    let selector = text.find('{').into_iter().chain(text.find(" where ")).min();
    let names_credential = |(at, separator): (usize, &str)| {
        let (before, value) = (text[..at].trim_end_matches(' '), &text[at + 1..]);
        // `redis-auth:6379` is an address.
        let is_port = separator == ":" && value.starts_with(|c: char| c.is_ascii_digit());
        let key = before.trim_end_matches(['"', '\'']);
        let ends_in = |words: &[&str]| words.iter().any(|word| key.ends_with(word));
        let is_compared = selector.is_some_and(|start| start < at)
            && separator == "="
            && value.trim_start().starts_with(['"', '\'', '~']);
        !is_port && (ends_in(&KEYS) || (ends_in(&COMMON_KEYS) && !is_compared)) && !is_blank(value)
    };
    has_login
        || has_query
        || text.match_indices(['=', ':']).any(names_credential)
        || LEADS.iter().any(|lead| text.contains(lead))
}

/// Whether it is one of the ways to write that there is no value.
pub fn is_blank(value: &str) -> bool {
    matches!(value.trim(), "" | "\"\"" | "''" | "<empty>" | "<nil>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_names_and_addresses() {
        for text in [
            "amqp://guest:pw@broker",
            "Server=db; Password = pw",
            "X-Api-Key: abc",
            r#"{"token":"abc"}"#,
            "Bearer abc",
            "me@shop.example:pw@db",
            "DRIVER={ODBC};AccountKey=abc",
            "-----BEGIN PRIVATE KEY-----",
        ] {
            assert!(is_in(text), "{text}");
        }
        for text in [
            "db-password",
            "@daily",
            "app=web",
            "redis-auth:6379",
            "token=<empty>",
            r#"up{routing_key="jobs"}"#,
        ] {
            assert!(!is_in(text), "{text}");
        }
    }
}
