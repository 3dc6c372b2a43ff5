//! Quantities and label selectors, as Kubernetes' apimachinery reads them.

const SUFFIXES: [&str; 16] = [
    "", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei",
];

pub fn is_quantity(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    let rest = text
        .strip_prefix(['+', '-'])
        .unwrap_or(text)
        .trim_start_matches(digit);
    let suffix = rest
        .strip_prefix('.')
        .unwrap_or(rest)
        .trim_start_matches(digit);
    let is_exponent = || {
        suffix
            .strip_prefix(['e', 'E'])
            .is_some_and(|power| power.parse::<i64>().is_ok())
    };
    !text.is_empty() && (SUFFIXES.contains(&suffix) || is_exponent())
}

/// About how much a quantity is.
pub fn quantity(text: &str) -> Option<f64> {
    const SCALES: [(f64, i32); 16] = [
        (1e3, 0),
        (1e3, -3),
        (1e3, -2),
        (1e3, -1),
        (1e3, 1),
        (1e3, 2),
        (1e3, 3),
        (1e3, 4),
        (1e3, 5),
        (1e3, 6),
        (1024., 1),
        (1024., 2),
        (1024., 3),
        (1024., 4),
        (1024., 5),
        (1024., 6),
    ];
    let scaled = |(suffix, (base, power)): (&str, (f64, i32))| {
        Some(text.strip_suffix(suffix)?.parse::<f64>().ok()? * base.powi(power))
    };
    SUFFIXES.into_iter().zip(SCALES).find_map(scaled)
}

pub fn is_selector(text: &str) -> bool {
    let mut in_set = false;
    let mut requirements = text.split(|character| {
        in_set = character == '(' || (in_set && character != ')');
        character == ',' && !in_set
    });
    text.trim().is_empty() || requirements.all(|requirement| is_requirement(requirement.trim()))
}

fn is_requirement(text: &str) -> bool {
    if let Some(key) = text.strip_prefix('!') {
        return is_key(key.trim_start());
    }
    let end = text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c));
    let Some((key, test)) = end.and_then(|end| text.split_at_checked(end)) else {
        return is_key(text);
    };
    let after = |operators: &[&str]| {
        operators
            .iter()
            .find_map(|operator| Some(test.trim_start().strip_prefix(operator)?.trim_start()))
    };
    let set = after(&["in", "notin"]).and_then(|set| set.strip_prefix('(')?.strip_suffix(')'));
    is_key(key)
        && (after(&["==", "!=", "="]).is_some_and(is_value)
            || after(&["<", ">"]).is_some_and(|bound| bound.parse::<i64>().is_ok())
            || set.is_some_and(|set| set.split(',').all(|value| is_value(value.trim()))))
}

fn is_key(text: &str) -> bool {
    let is_domain = |prefix: &str| {
        !prefix.is_empty()
            && prefix
                .chars()
                .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.'))
    };
    match text.split_once('/') {
        Some((prefix, name)) => is_domain(prefix) && is_name(name),
        None => is_name(text),
    }
}

fn is_value(text: &str) -> bool {
    text.is_empty() || is_name(text)
}

fn is_name(text: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || "-_.".contains(c))
}
