//! The answer for a terminal: one line, then the evidence, then what to do.

use std::fmt::{self, Display, Formatter};

use jiff::Zoned;

use super::{
    cause::{Cause, ScalingState},
    diagnosis::{Diagnosis, Replicas},
    readings::{TriggerValue, Window},
    wording::{number, replicas},
};
use crate::why::steps::SETTLED;

impl Display for ScalingState {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Healthy => "healthy",
            Self::Limited => "limited",
            Self::Paused => "paused",
            Self::Broken => "broken",
        })
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The summary of a healthy workload may end with its first note.
        let (lead, others, notes) = match (&*self.causes, &*self.notes) {
            ([root, others @ ..], notes) => (Some(root), others, notes),
            ([], [first, notes @ ..]) if SETTLED.contains(&&*first.rule) => {
                (Some(first), &[][..], notes)
            }
            (none, notes) => (None, none, notes),
        };
        write!(f, "{}: {}", self.state, self.summary)?;
        match lead {
            Some(lead) => write!(f, "{lead}")?,
            None => writeln!(f)?,
        }
        for cause in others {
            write!(f, "\nalso: {}{cause}", cause.message)?;
        }
        if let Some(counts) = &self.replicas {
            self.write_counts(f, counts)?;
        }
        for reading in &self.triggers {
            writeln!(f, "  {reading}")?;
        }
        if let Some(Replicas {
            current: Some(count),
            reason: Some(reason),
            ..
        }) = &self.replicas
        {
            writeln!(f, "  why {count}: {reason}")?;
        }
        if !(notes.is_empty() && self.unchecked.is_empty()) {
            writeln!(f)?;
        }
        for note in notes {
            write!(f, "note: {}{note}", note.message)?;
        }
        (self.unchecked.iter()).try_for_each(|gap| writeln!(f, "unchecked: {gap}"))
    }
}

impl Diagnosis {
    fn write_counts(&self, f: &mut Formatter<'_>, counts: &Replicas) -> fmt::Result {
        let Replicas { min, max, .. } = counts;
        write!(f, "\n{} ", self.object.in_full())?;
        match &self.target {
            Some(target) => write!(f, "scales {target} from {min} to {max}")?,
            None => write!(f, "runs from {min} to {max} Jobs")?,
        }
        if let Some(current) = counts.current {
            write!(f, "; now {current}")?;
        }
        if let Some(ready) = counts.ready.filter(|_| counts.current > Some(0)) {
            write!(f, ", {ready} ready")?;
        }
        writeln!(f)
    }
}

/// All that follows its message.
impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, " [{}]", self.rule)?;
        for evidence in &self.evidence {
            writeln!(f, "  - {evidence}")?;
        }
        writeln!(f, "  fix: {}", self.help)
    }
}

impl Display for TriggerValue {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let activity = (self.active).map(|active| if active { "active" } else { "not active" });
        let facts = [
            self.fails
                .then_some("fails")
                .or(activity)
                .map(str::to_owned),
            match &self.window {
                Some(window) => Some(window.to_string()),
                None if self.feeds_formula => Some("an input of the formula".into()),
                None => self.measurement(),
            },
        ];
        match facts.into_iter().flatten().collect::<Vec<_>>() {
            facts if facts.is_empty() => write!(f, "{}: no value", self.title),
            facts => write!(f, "{}: {}", self.title, facts.join("; ")),
        }
    }
}

impl TriggerValue {
    fn measurement(&self) -> Option<String> {
        let amount = |value| match self.metric_type.as_deref() {
            Some("Utilization") => format!("{}%", number(value)),
            _ if self.scaler == "memory" => format!("{:.0}Mi", value / f64::from(1 << 20)),
            _ => number(value),
        };
        let is_shared = !self.is_resource && self.metric_type.as_deref() == Some("AverageValue");
        let each = if is_shared { " per replica" } else { "" };
        let target = format!("a target of {}{each}", amount(self.target?));
        let times = self
            .multiplier
            .map(|ready| format!(", times {ready} ready (`metricType: Value`),"));
        Some(match (self.value, self.replicas) {
            (Some(value), Some(count)) => {
                format!(
                    "{} against {target}{} asks for {}",
                    amount(value),
                    times.unwrap_or_default(),
                    replicas(count)
                )
            }
            _ => format!("no value, against {target}"),
        })
    }
}

impl Display for Window {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let local = |time: &Zoned| time.strftime("%a %Y-%m-%d %H:%M %Z").to_string();
        match &self.start {
            Some(start) => write!(f, "the next window is from {} to ", local(start))?,
            None => f.write_str("the window is open until ")?,
        }
        f.write_str(&local(&self.end))?;
        (self.replicas).map_or(Ok(()), |count| write!(f, ", with {}", replicas(count)))
    }
}
