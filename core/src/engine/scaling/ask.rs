//! The count that one metric asks for, as the HPA's replica calculator has it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MetricType {
    /// A total, which the replicas share.
    AverageValue,
    /// A level, which should fall as replicas are added.
    Value,
    /// cpu or memory: the average over the ready pods.
    Resource,
}

/// How far from its target a metric may be before the HPA acts, as a share of the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub up: f64,
    pub down: f64,
}

impl Tolerance {
    /// kube-controller-manager's default. The flag that changes it cannot be read.
    const USUAL: f64 = 0.1;

    pub fn of(up: Option<f64>, down: Option<f64>) -> Self {
        Self {
            up: up.unwrap_or(Self::USUAL),
            down: down.unwrap_or(Self::USUAL),
        }
    }

    pub fn covers(self, ratio: f64) -> bool {
        1.0 - self.down <= ratio && ratio <= 1.0 + self.up
    }
}

/// A metric's value against its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demand {
    pub metric_type: MetricType,
    pub value: f64,
    pub target: f64,
}

impl Demand {
    /// The HPA reckons in thousandths, which keeps 0.3 over 0.1 at three.
    fn thousandths(&self) -> (f64, f64) {
        ((self.value * 1e3).round(), (self.target * 1e3).round())
    }

    /// The value as the HPA weighs it: 1 is on target.
    pub fn ratio(&self, pods: i32) -> f64 {
        let (value, target) = self.thousandths();
        match self.metric_type {
            MetricType::AverageValue => value / (target * f64::from(pods)),
            _ => value / target,
        }
    }

    /// The count that it asks for, before any tolerance or bound.
    pub fn replicas(&self, ready: i32) -> i32 {
        let (value, target) = self.thousandths();
        let exact = match self.metric_type {
            MetricType::AverageValue => value / target,
            _ => value / target * f64::from(ready),
        };
        exact.max(0.0).ceil() as i32
    }

    /// The same, unless the tolerance keeps the current count.
    pub(super) fn beyond(&self, tolerance: Tolerance, current: i32, ready: i32) -> Option<i32> {
        let mut ratio = self.ratio(current);
        if self.metric_type == MetricType::Resource && ready < current && ratio > 1.0 {
            // Pods that are starting count as using nothing, but never turn a rise into a fall.
            ratio = (ratio * f64::from(ready) / f64::from(current)).max(1.0);
        }
        (!tolerance.covers(ratio)).then(|| self.replicas(ready))
    }
}
