//! The failure that an object's conditions show.

use serde::{Deserialize, de::IgnoredAny};

use super::{
    classify::{classify, is_from_operator},
    known::{
        Failure, HPA_CANNOT_SCALE, HPA_INACTIVE, HPA_LACKS_METRICS, NOT_READY, TRIGGER_FAILED,
    },
};

/// A status that cannot be read, as in a file, reports nothing.
#[derive(Default, Deserialize)]
#[serde(untagged)]
pub enum Status {
    Read {
        conditions: Conditions,
    },
    Other(IgnoredAny),
    #[default]
    Absent,
}

impl Status {
    pub fn conditions(self) -> Conditions {
        match self {
            Self::Read { conditions } => conditions,
            _ => Conditions::default(),
        }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Default, Deserialize)]
pub struct Conditions(pub Vec<Condition>);

impl Conditions {
    pub fn get(&self, name: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.name == name)
    }

    pub fn when_true(&self, name: &str) -> Option<&Condition> {
        self.get(name).filter(|found| found.status == "True")
    }

    pub fn when_false(&self, name: &str) -> Option<&Condition> {
        self.get(name).filter(|found| found.status == "False")
    }
}

impl Condition {
    /// Whether KEDA could not even build the triggers or the HPA.
    pub fn is_failed_check(&self) -> bool {
        matches!(
            &*self.reason,
            "ScaledObjectCheckFailed" | "ScaledJobCheckFailed"
        )
    }
}

impl Conditions {
    /// KEDA's `Ready`, if it shows a failure.
    pub fn unready(&self) -> Option<&Condition> {
        let ready = self.get("Ready")?;
        // KEDA 2.20.0 and 2.20.1 copy the HPA's troubles into `Ready`.
        let is_of_hpa = ready.reason == "HPAMetricsUnavailable";
        (!is_of_hpa && (ready.status == "False" || ready.reason == "PartialTriggerError"))
            .then_some(ready)
    }

    /// Of a ScaledObject or ScaledJob. The error of a failed poll is only in the Events.
    pub fn failure_of_keda(&self) -> Option<&'static Failure> {
        match self.unready() {
            // Its other conditions are as old as the pause.
            _ if self.when_true("Paused").is_some() => None,
            Some(ready) if ready.reason.ends_with("TriggerError") => Some(&TRIGGER_FAILED),
            Some(ready) => classify(&ready.message).or(Some(&NOT_READY)),
            None => self.when_true("Fallback").map(|_| &TRIGGER_FAILED),
        }
    }

    pub fn failure_of_hpa(&self) -> Option<&'static Failure> {
        if self.when_false("AbleToScale").is_some() {
            return Some(&HPA_CANNOT_SCALE);
        }
        let Condition {
            reason, message, ..
        } = self.when_false("ScalingActive")?;
        match &**reason {
            "ScalingDisabled" => None,
            _ if is_from_operator(message) => {
                let unbuilt = message.split_once("error getting scalers ");
                (unbuilt.and_then(|(_, error)| classify(error))).or(Some(&TRIGGER_FAILED))
            }
            _ if reason.starts_with("FailedGet") => Some(&HPA_LACKS_METRICS),
            _ => Some(&HPA_INACTIVE),
        }
    }
}
