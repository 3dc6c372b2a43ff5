//! Issues and renews the serving certificate, and keeps the API server trusting it.
//!
//! Replicas have no leader. Each reads the Secret and the `caBundle`, asks [`plan`] for the next
//! step, and takes it on condition that nobody has written in between.

mod changes;
mod configuration;
mod issue;
mod path;
mod plan;
mod secret;
#[cfg(test)]
mod simulation;
mod sync;

use std::time::Duration;

use anyhow::ensure;

#[cfg(fuzzing)]
pub use self::secret::Stored;
pub use self::{path::keep_path, sync::Rotator};
use crate::duration::parse_duration;

const CENTURY: Duration = Duration::from_hours(100 * 365 * 24);

#[derive(Clone, Copy, Debug, clap::Args)]
#[group(id = "rotator")]
#[command(next_help_heading = "Certificates")]
pub struct Options {
    /// How long a serving certificate lasts; it is renewed when a third is left
    #[arg(long, env = "SCALEGUARD_CERT_LIFETIME", value_name = "DURATION")]
    #[arg(default_value = "90d", value_parser = parse_duration)]
    cert_lifetime: Duration,

    /// How long a CA lasts; it is replaced when a third is left
    #[arg(long, env = "SCALEGUARD_CA_LIFETIME", value_name = "DURATION")]
    #[arg(default_value = "1095d", value_parser = parse_duration)]
    ca_lifetime: Duration,

    /// How long a new CA is in the caBundle before it is used, so that every API server has it
    #[arg(long, env = "SCALEGUARD_CA_PUBLISH_DELAY", value_name = "DURATION")]
    #[arg(default_value = "10s", value_parser = parse_duration)]
    ca_publish_delay: Duration,

    /// How long a replaced CA stays in the caBundle, so that every replica has moved on
    #[arg(long, env = "SCALEGUARD_CA_RETIRE_DELAY", value_name = "DURATION")]
    #[arg(default_value = "1h", value_parser = parse_duration)]
    ca_retire_delay: Duration,
}

impl Options {
    /// Refuses settings under which a certificate would expire before its successor is in use.
    pub fn validate(&self) -> anyhow::Result<()> {
        ensure!(
            self.cert_lifetime.as_secs() >= 3,
            "--cert-lifetime must be at least 3s"
        );
        ensure!(
            self.ca_lifetime <= CENTURY,
            "--ca-lifetime must be at most 36500d"
        );
        ensure!(
            self.cert_lifetime <= self.ca_lifetime,
            "--cert-lifetime must not exceed --ca-lifetime"
        );
        ensure!(
            self.ca_publish_delay <= self.cert_lifetime / 6,
            "--cert-lifetime must be at least six times --ca-publish-delay"
        );
        ensure!(
            self.ca_publish_delay * 2 <= self.ca_retire_delay,
            "--ca-retire-delay must be at least twice --ca-publish-delay"
        );
        Ok(())
    }

    /// By the end of its last third a replaced CA has expired, and the next rotation is yet to come.
    fn retire_delay(&self) -> Duration {
        self.ca_retire_delay.min(self.ca_lifetime / 3)
    }

    /// The longest sleep. Expiry is polled, since a timer stops while a machine is suspended.
    fn poll_interval(&self) -> Duration {
        (self.cert_lifetime / 24).min(Duration::from_secs(60))
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn validate(flags: &str) -> anyhow::Result<()> {
        let command = Options::augment_args(Command::new("serve").no_binary_name(true));
        Options::from_arg_matches(&command.try_get_matches_from(flags.split_whitespace())?)?
            .validate()
    }

    #[test]
    fn settings_that_would_break_a_rotation_are_refused() {
        validate("").unwrap();
        for (flags, cause) in [
            ("--cert-lifetime=0s", "at least 3s"),
            ("--ca-lifetime=99999d", "at most 36500d"),
            ("--ca-lifetime=30d", "must not exceed --ca-lifetime"),
            ("--cert-lifetime=30s", "six times --ca-publish-delay"),
            ("--ca-retire-delay=15s", "twice --ca-publish-delay"),
        ] {
            assert!(
                validate(flags).unwrap_err().to_string().contains(cause),
                "{flags}"
            );
        }
    }
}
