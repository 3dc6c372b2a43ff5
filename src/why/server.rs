//! Which server an error of KEDA's is about.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    engine::model::Trigger,
    redact::{self, regex},
};

/// The first that fits is taken: a URL may be a proxy's, and an IP address says least.
static HOSTS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"lookup ([a-z0-9._-]+)",
        r"://(?:…@)?([a-z0-9._:-]*[a-z0-9])",
        r"dial tcp ([a-z0-9.:\[\]-]*[0-9])",
    ]
    .map(regex)
});

pub fn host_in(text: &str) -> Option<String> {
    let text = redact::message(text).to_ascii_lowercase();
    let found = HOSTS.iter().find_map(|pattern| pattern.captures(&text))?;
    Some(found[1].to_owned())
}

fn urls(trigger: &Trigger) -> impl Iterator<Item = &str> {
    let values = trigger.metadata.iter().map(|(_, value)| value.as_str());
    values.filter(|value| value.contains("://") && !value.contains(' '))
}

/// The one server that its metadata names, in a URL or as `host:port`.
pub fn host_of(trigger: &Trigger) -> Option<String> {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^[a-z0-9-]+\.[a-z0-9.-]+:[0-9]{2,5}$"));
    let values = trigger.metadata.iter().map(|(_, value)| value);
    let addresses = values
        .filter(|value| ADDRESS.is_match(value))
        .map(ToString::to_string);
    let mut hosts = urls(trigger).filter_map(host_in).chain(addresses);
    hosts.next().filter(|_| hosts.next().is_none())
}

/// Whether an error quotes the trigger's URL, or the path of that.
pub fn is_quoted(trigger: &Trigger, error: &str) -> bool {
    urls(trigger).any(|url| {
        let path = url
            .splitn(4, '/')
            .nth(3)
            .and_then(|rest| rest.split('?').next());
        let mut words = error
            .split([' ', '"'])
            .map(|word| word.trim_end_matches(':'));
        words.any(|word| {
            word.starts_with(url) || path.is_some_and(|path| word.strip_prefix('/') == Some(path))
        })
    })
}
