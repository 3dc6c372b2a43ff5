//! URLs and addresses, as Go's `net/url` and `net` read them.

/// The scheme as written; nothing if it has none, or is no URL.
pub fn scheme(text: &str) -> &str {
    if is_url(text) {
        leading_scheme(text)
    } else {
        ""
    }
}

fn leading_scheme(text: &str) -> &str {
    let (scheme, _) = text.split_once(':').unwrap_or_default();
    let valid = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if valid { scheme } else { "" }
}

/// The password in `scheme://user:password@host`, even if the rest is malformed.
pub fn url_password(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    let (user, _) = rest.split(['/', '?', ' ']).next()?.rsplit_once('@')?;
    Some(user.split_once(':')?.1)
}

/// Whether a URL, a list of `host:port` or a connection string names this very host.
pub fn is_loopback(address: &str) -> bool {
    let hosts = match address.split_once("://") {
        Some((_, rest)) => rest.split(['/', '?']).next().unwrap_or_default(),
        None => address.split('/').next().unwrap_or_default(),
    };
    let hosts = hosts.rsplit('@').next().unwrap_or_default();
    let is_local = |word: &str| {
        word.eq_ignore_ascii_case("localhost")
            || word
                .parse()
                .is_ok_and(|ip: core::net::Ipv4Addr| ip.is_loopback() || ip.is_unspecified())
    };
    hosts.contains("[::1]")
        || hosts
            .split([':', ',', ';', '=', ' ', '(', ')'])
            .any(is_local)
}

pub fn is_url(text: &str) -> bool {
    let (url, fragment) = text.split_once('#').unwrap_or((text, ""));
    is_reference(url) && is_escaped(fragment)
}

pub fn is_request_uri(text: &str) -> bool {
    match leading_scheme(text) {
        "" if text.starts_with('/') => !has_control(text) && is_escaped(without_query(text)),
        "" => text == "*",
        _ => is_reference(text),
    }
}

fn is_reference(text: &str) -> bool {
    if has_control(text) {
        return false;
    }
    let scheme = leading_scheme(text);
    let rest = without_query(match text.split_once(':') {
        Some((_, rest)) if !scheme.is_empty() => rest,
        _ => text,
    });
    if let Some(rest) = rest.strip_prefix("//") {
        let (authority, _) = rest.split_once('/').unwrap_or((rest, ""));
        return is_authority(authority) && is_escaped(rest);
    }
    let opaque = !scheme.is_empty() && !rest.starts_with('/');
    let (first_segment, _) = rest.split_once('/').unwrap_or((rest, ""));
    opaque || (!first_segment.contains(':') && is_escaped(rest))
}

fn is_authority(text: &str) -> bool {
    let (user, host) = text.rsplit_once('@').unwrap_or(("", text));
    let port = host.rsplit_once(':').map_or("", |(_, port)| port);
    user.chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(c))
        && !host.contains([' ', '\\', '^', '`', '{', '|', '}'])
        && (!host.starts_with('[') || host.contains(']'))
        && (host.ends_with(']') || port.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn is_query(text: &str) -> bool {
    !text.contains(';') && is_escaped(text)
}

pub fn is_host_port(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(host, port)| {
        let bracketed = host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'));
        !port.contains(['[', ']'])
            && bracketed.map_or_else(
                || !host.contains([':', '[', ']']),
                |host| !host.contains(['[', ']']),
            )
    })
}

fn without_query(text: &str) -> &str {
    text.split_once('?').map_or(text, |(rest, _)| rest)
}

fn has_control(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_control())
}

fn is_escaped(text: &str) -> bool {
    text.split('%').skip(1).all(|rest| {
        matches!(rest.as_bytes(), [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
    })
}
