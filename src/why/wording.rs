//! Phrases that several links share.

use jiff::SignedDuration;

use super::state::State;
pub use crate::engine::scaling::number;
use crate::{
    cluster::Event,
    engine::{
        catalog,
        failure::Condition,
        model::{Key, Trigger},
        wording::quoted,
    },
    redact,
    report::printable,
};

const LONGEST_EXCERPT: usize = 400;

/// Another program's words, safe for a terminal. Go puts the cause last, so long ones lose their middle.
pub fn excerpt(message: &str) -> String {
    let text = redact::message(message);
    if text.len() <= LONGEST_EXCERPT {
        return printable(&text).into_owned();
    }
    let (head, _) = text.split_at(text.floor_char_boundary(LONGEST_EXCERPT / 2));
    let (_, tail) = text.split_at(text.ceil_char_boundary(text.len() - LONGEST_EXCERPT / 2));
    printable(&format!("{head} … {tail}")).into_owned()
}

/// As in `1 replica`.
pub fn replicas(count: impl Into<i64>) -> String {
    match count.into() {
        1 => "1 replica".into(),
        count => format!("{count} replicas"),
    }
}

/// In its two largest units, as in `4m 10s`.
pub fn span(duration: SignedDuration) -> String {
    match duration.as_secs().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds @ ..86_400 => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds % 86_400 / 3600),
    }
}

/// A kubectl command on an object, in backticks. Only a plain name goes into it unquoted.
pub fn kubectl(verb: &str, key: &Key, rest: &str) -> String {
    let word = |text: &str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte);
        match text.bytes().all(is_plain) {
            true => text.to_owned(),
            false => "NAME".to_owned(),
        }
    };
    let (kind, name) = (word(&key.kind.name().to_lowercase()), word(&key.name));
    let command = format!(
        "kubectl {verb} {kind}/{name} -n {} {rest}",
        word(&key.namespace)
    );
    format!("`{}`", command.trim_end())
}

/// As in `the HPA has ScalingLimited=True (TooManyReplicas): …`.
pub fn condition(owner: impl std::fmt::Display, condition: &Condition) -> String {
    let Condition {
        name,
        status,
        reason,
        message,
    } = condition;
    let mut said = format!("{name}={status}");
    if !reason.is_empty() {
        said += &format!(" ({reason})");
    }
    if !message.is_empty() {
        said += &format!(": {message}");
    }
    format!("{owner} has {}", excerpt(&said))
}

/// As in `trigger 0 (rabbitmq)`, or with the trigger's name if it has one.
pub fn trigger_title(index: usize, trigger: &Trigger) -> String {
    let known = catalog::scaler(&trigger.scaler);
    let scaler = known.map_or_else(|| excerpt(&trigger.scaler), |scaler| scaler.name.into());
    match &*trigger.name {
        "" => format!("trigger {index} ({scaler})"),
        name => format!("trigger {} ({scaler})", quoted(name)),
    }
}

impl State {
    /// As in `Event KEDAScalerFailed, 12s ago: …`.
    pub fn cite(&self, event: &Event) -> String {
        format!(
            "Event {}, {} ago: {}",
            excerpt(&event.reason),
            span(self.age(event.last_seen)),
            excerpt(&event.message)
        )
    }

    /// One of the object's own conditions.
    pub fn cite_condition(&self, own: &Condition) -> String {
        condition(format_args!("the {}", self.key.kind), own)
    }

    pub fn trigger_title(&self, index: usize) -> String {
        let trigger = self.spec().triggers.get(index);
        trigger.map_or_else(
            || format!("trigger {index}"),
            |own| trigger_title(index, own),
        )
    }

    /// How to read the log of KEDA's operator.
    pub fn operator_log(&self) -> String {
        match &self.operator {
            Some(operator) => kubectl("logs", &operator.key, ""),
            None => "the log of KEDA's operator".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_keeps_its_end() {
        let shown = excerpt(&format!("start {} no such host", "é ".repeat(900)));
        assert!(shown.starts_with("start") && shown.ends_with("no such host"));
        assert!(shown.len() <= LONGEST_EXCERPT + " … ".len());
    }
}
