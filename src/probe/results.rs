//! KEDA's answers in words: the value and the count, or the cause and the fix.

use std::fmt::{self, Display, Formatter};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;

use super::{
    answer::Answer,
    copies::{Copies, strings},
    original::Original,
};
use crate::{
    engine::{
        failure::{EMPTY_RESULT, TRIGGER_FAILED, UNREACHABLE, classify},
        model::{Key, Kind, Text},
        scaling::{MetricType, Settings, number},
    },
    redact::Secrets,
    report::{counted, printable},
    why::{Cause, ScalingState, excerpt, host_in, replicas, trigger_title},
};

/// This is also the JSON output.
#[derive(Default, Serialize)]
pub struct Results {
    pub results: Vec<ObjectResult>,
}

#[derive(Serialize)]
pub struct ObjectResult {
    kind: String,
    namespace: Text,
    name: Text,
    unit: String,
    context: Option<String>,
    /// Where these values take the count. For a ScaledJob, the Jobs after one poll.
    replicas: Option<i32>,
    triggers: Vec<TriggerResult>,
    notes: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Ok,
    Failed,
    #[default]
    NotTried,
    /// There is nothing to try.
    Skipped,
}

#[derive(Default, Serialize)]
struct TriggerResult {
    index: usize,
    name: Text,
    #[serde(rename = "type")]
    scaler: Text,
    state: State,
    value: Option<f64>,
    active: Option<bool>,
    /// The count with this trigger alone.
    replicas: Option<i32>,
    cause: Option<Cause>,
    note: Option<String>,
    #[serde(skip)]
    title: String,
}

impl Results {
    fn count(&self, state: State) -> usize {
        let triggers = self.results.iter().flat_map(|own| &own.triggers);
        triggers.filter(|trigger| trigger.state == state).count()
    }

    pub fn has_failure(&self) -> bool {
        self.count(State::Failed) > 0
    }

    pub fn is_complete(&self) -> bool {
        self.count(State::NotTried) == 0 && self.results.iter().all(|own| !own.triggers.is_empty())
    }
}

impl ObjectResult {
    pub(super) fn new<'a>(
        original: &Original,
        answers: impl Iterator<Item = (Answer, Option<&'a Copies>)>,
        notes: &[String],
        context: Option<String>,
    ) -> Self {
        let settings = original.subject.settings.as_ref();
        let mut notes = notes.to_vec();
        notes.extend(settings.err().map(|reason| {
            original
                .subject
                .secrets
                .hide_in_finding(&format!("no count is given, since {reason}"))
        }));
        let mut triggers = Vec::from_iter(answers.enumerate().map(|(index, (answer, copies))| {
            TriggerResult::new(
                &Wording {
                    original,
                    index,
                    copies,
                },
                answer,
            )
        }));
        let replicas = settings
            .ok()
            .and_then(|settings| count(settings, &mut triggers));
        let Key {
            kind,
            namespace,
            name,
        } = original.object.key.clone();
        let (kind, unit) = (kind.name().into(), original.subject.unit.into());
        Self {
            kind,
            namespace,
            name,
            unit,
            context,
            replicas,
            triggers,
            notes,
        }
    }
}

/// Gives each trigger its own count, and says that of them all if none is without a value.
fn count(settings: &Settings, results: &mut [TriggerResult]) -> Option<i32> {
    let mut values = Vec::new();
    for (result, trigger) in results.iter_mut().zip(&settings.triggers) {
        let has_target = trigger.metric.target.is_some() || trigger.window().is_some();
        let is_input = settings.feeds_formula(trigger);
        // Some releases give 1 for a closed window.
        let is_closed = trigger.window().is_some() && result.active == Some(false);
        let value = result
            .value
            .map(|value| if is_closed { 0.0 } else { value });
        let value = value.filter(|_| has_target || is_input);
        if is_input {
            (result.active, result.note) = (
                None,
                result
                    .note
                    .take()
                    .or(value.map(|_| "an input of the formula".into())),
            );
        } else if let Some(value) = value {
            result.replicas = Some(settings.replicas_for(&settings.only(result.index, value)));
            if trigger.metric_type == MetricType::Value {
                result.note.get_or_insert(
                    "that is where `metricType: Value` ends if the value stays".into(),
                );
            }
        }
        values.push(value.or((result.state == State::Skipped).then_some(0.0)));
    }
    let values: Vec<_> = values.into_iter().collect::<Option<_>>()?;
    results
        .iter()
        .any(|own| own.value.is_some())
        .then(|| settings.replicas_for(&values))
}

impl TriggerResult {
    fn new(wording: &Wording, answer: Answer) -> Self {
        let Wording {
            original, index, ..
        } = *wording;
        let trigger = &original.triggers()[index];
        let title = trigger_title(index, trigger);
        let blank = || Self {
            index,
            name: trigger.name.clone(),
            scaler: trigger.scaler.clone(),
            title: title.clone(),
            ..Self::default()
        };
        let noted = |state, note: &str| Self {
            state,
            note: Some(note.into()),
            ..blank()
        };
        let cause = match answer {
            Answer::Value { value, is_active } => {
                return Self {
                    state: State::Ok,
                    value: Some(value),
                    active: Some(is_active),
                    ..blank()
                };
            }
            Answer::OfPods => return noted(State::Skipped, "the HPA reads it from the real pods"),
            Answer::NotTried(reason) => return noted(State::NotTried, &wording.safe(&reason)),
            Answer::TimedOut => Cause::of_failure(&UNREACHABLE, &title, None)
                .seen(["KEDA had neither a value nor an error when --timeout ran out".into()]),
            Answer::Refused(reason) => {
                let message = format!("{title} is refused at admission: {}", wording.safe(&reason));
                ScalingState::Broken.by("copy-refused", message, "run `scaleguard check --cluster` on the manifest, or see the policy that is named")
            }
            Answer::Failed { error, missing } => {
                if let Some(key) = missing.iter().find(|key| original.is_yet_to_come(key)) {
                    return noted(
                        State::NotTried,
                        &format!(
                            "it needs {key}, which cannot be copied from the files; deploy that first"
                        ),
                    );
                }
                let mut cause = wording.failure(&title, &error);
                if cause.rule == EMPTY_RESULT.rule.id && trigger.reads_empty_as_zero() {
                    if trigger.metadata.get("ignoreNullValues").is_some() {
                        return noted(
                            State::Ok,
                            "its query returns an empty result, which `ignoreNullValues` makes 0",
                        );
                    }
                    cause.evidence = vec!["KEDA would read that as 0, and report no error".into()];
                }
                let missing = missing
                    .iter()
                    .map(|key| format!("{key} is in neither the files nor the cluster"));
                cause.evidence.splice(..0, missing);
                cause
            }
        };
        Self {
            state: State::Failed,
            cause: Some(cause),
            ..blank()
        }
    }
}

/// Makes other programs' words on one trigger fit to show.
struct Wording<'a> {
    original: &'a Original<'a>,
    index: usize,
    copies: Option<&'a Copies>,
}

impl Wording<'_> {
    fn failure(&self, title: &str, error: &str) -> Cause {
        // A host that the trigger does not spell out may be a Secret's value.
        let host = host_in(error);
        let is_written = |host: &String| {
            let mut values = self.original.triggers()[self.index].metadata.iter();
            let name = host.split(':').next().unwrap_or_default();
            values.any(|(_, value)| value.contains(name))
                && !self
                    .original
                    .subject
                    .secrets
                    .hide_in_error(host)
                    .contains('…')
        };
        let (host, said) = match host {
            Some(host) if !is_written(&host) => (None, self.safe(&error.replace(&host, "…"))),
            host => (host, self.safe(error)),
        };
        match classify(error) {
            Some(failure) => {
                Cause::of_failure(failure, title, host).seen([format!("KEDA says: {said}")])
            }
            None => ScalingState::Broken.by(
                TRIGGER_FAILED.rule.id,
                format!("{title} fails: {said}"),
                "act on that error",
            ),
        }
    }

    fn safe(&self, text: &str) -> String {
        let secrets = self
            .copies
            .into_iter()
            .flat_map(|copies| &copies.owned)
            .filter(|own| own["kind"] == "Secret");
        let values = Vec::from_iter(secrets.flat_map(|secret| {
            let decoded = strings(&secret["data"])
                .into_iter()
                .filter_map(|text| BASE64_STANDARD.decode(text).ok());
            let decoded = decoded.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            decoded.chain(strings(&secret["stringData"]).into_iter().map(String::from))
        }));
        let text = Secrets::new(values.iter().map(String::as_str), []).hide_in_error(text);
        excerpt(&self.original.subject.secrets.hide_in_error(&text))
    }
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.results
            .iter()
            .try_for_each(|own| writeln!(f, "{own}"))?;
        let [ok, failed, untried] =
            [State::Ok, State::Failed, State::NotTried].map(|state| self.count(state));
        write!(
            f,
            "Tried {}: {ok} ok, {failed} failed.",
            counted(ok + failed, "trigger")
        )?;
        match untried {
            0 => writeln!(f),
            _ => writeln!(f, " Could not try {untried}."),
        }
    }
}

impl Display for ObjectResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let key = Key::new(
            Kind::in_group("keda.sh", &self.kind),
            self.namespace.clone(),
            self.name.clone(),
        );
        let amount = |count: i32| match key.kind {
            Kind::ScaledJob => counted(count.try_into().unwrap_or(0), "Job"),
            _ => replicas(count),
        };
        writeln!(f, "{} ({})", key.in_full(), printable(&self.unit))?;
        for trigger in &self.triggers {
            if let Some(cause) = &trigger.cause {
                let text = format!("failed: {}{cause}", cause.message);
                writeln!(f, "  {}", text.trim_end().replace('\n', "\n  "))?;
                continue;
            }
            let facts = [
                trigger
                    .value
                    .map(|value| format!("the value is {}", number(value))),
                trigger
                    .active
                    .map(|is_active| if is_active { "active" } else { "not active" }.into()),
                trigger
                    .replicas
                    .map(|count| format!("that gives {}", amount(count))),
                trigger.note.clone(),
            ];
            let state = match trigger.state {
                State::Ok => "ok",
                State::Skipped => "skipped",
                _ => "not tried",
            };
            let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
            writeln!(f, "  {state}: {}: {facts}", trigger.title)?;
        }
        if let Some(count) = self.replicas.filter(|_| {
            self.triggers.len() > 1 || self.triggers.iter().all(|own| own.replicas.is_none())
        }) {
            writeln!(f, "  together: {}", amount(count))?;
        }
        (self.notes.iter()).try_for_each(|note| writeln!(f, "  note: {}", printable(note)))
    }
}
