//! What KEDA accepts and runs, but not as it was meant.

mod counts;
mod cron;
mod formula;
mod job_template;
mod loopback;
mod measure;
mod own_pods;
mod promql;
mod query;
mod reach;
mod region;
mod replicas_owner;
mod selectors;
#[cfg(test)]
mod tests;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&job_template::RULE, Some(job_template::check)),
    (&job_template::STRATEGY, Some(job_template::strategy)),
    (&counts::IDLE, Some(counts::idle)),
    (&counts::SCALE_DOWN, Some(counts::scale_down)),
    (&counts::FALLBACK, Some(counts::fallback)),
    (&cron::REPLICAS, Some(cron::replicas)),
    (&cron::WINDOW, Some(cron::window)),
    (&loopback::RULE, Some(loopback::check)),
    (&query::INVALID, Some(query::check)),
    (&region::RULE, Some(region::check)),
    (&measure::RATIO, Some(measure::check)),
    (&measure::TOTAL, None),
    (&measure::STRANDED, None),
    (&measure::MISCOUNT, None),
    (&reach::OUT, Some(reach::out)),
    (&reach::IN, Some(reach::formula)),
    (&reach::WAKE, Some(reach::wake)),
    (&formula::UNUSED, Some(formula::check)),
    (&formula::UNDEFINED, None),
    (&own_pods::SELECTOR, Some(own_pods::check)),
    (&selectors::OVERLAP, Some(selectors::overlap)),
    (&selectors::MISSING, Some(selectors::missing)),
    (&replicas_owner::RULE, Some(replicas_owner::check)),
];
