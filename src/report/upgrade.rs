//! Text on what a newer KEDA changes, by cause.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use anyhow::bail;

use super::{
    Report, counted,
    groups::{Group, count_objects, group_by},
    printable,
};
use crate::{
    engine::{
        rule::Impact,
        rules::TOKEN_AUDIENCE,
        version::{FullVersion, Version},
        wording::{listed, quoted},
    },
    sorted::distinct,
};

const PLACES_OF_A_CAUSE: usize = 5;

pub struct Upgrade {
    /// A cluster may have several operators.
    from: BTreeSet<Version>,
    to: FullVersion,
    most_places: usize,
}

impl Upgrade {
    /// Reads the value of `--upgrade-to`. Of an unknown release, "nothing breaks" would be a guess.
    pub fn target(text: &str) -> anyhow::Result<FullVersion> {
        let to: FullVersion = text.parse()?;
        if to.minor > Version::NEWEST {
            bail!(
                "this scaleguard knows KEDA up to {}; upgrade scaleguard first",
                Version::NEWEST
            );
        }
        Ok(to)
    }

    /// `present` has each object's version, and whether that is known or only assumed.
    pub fn new(
        present: impl IntoIterator<Item = (Version, bool)>,
        to: FullVersion,
    ) -> anyhow::Result<Self> {
        let mut from = BTreeSet::new();
        for (version, is_known) in present {
            // "Nothing breaks" would be the answer, and a wrong one.
            if !is_known && version >= to.minor {
                bail!("the present version of KEDA is not known; name it with --keda-version");
            }
            from.insert(version);
        }
        if let Some(oldest) = from.first().filter(|&&oldest| oldest > to.minor) {
            bail!("--upgrade-to {to} is older than the present KEDA {oldest}");
        }
        Ok(Self {
            from,
            to,
            most_places: PLACES_OF_A_CAUSE,
        })
    }

    /// Lists every place, if so asked.
    pub fn in_full(mut self, in_full: bool) -> Self {
        if in_full {
            self.most_places = usize::MAX;
        }
        self
    }

    /// `report` holds only what the newer version brings.
    pub fn write(&self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        let Self { from, to, .. } = self;
        match from.is_empty() {
            true => write!(out, "Upgrading to KEDA {to}")?,
            false => write!(out, "Upgrading from KEDA {} to {to}", listed(from, "and"))?,
        }
        let of = |impact| {
            count_objects(
                report
                    .diagnostics
                    .iter()
                    .filter(|found| found.impact == impact),
            )
        };
        let total = counted(report.objects, "KEDA object");
        match (of(Impact::Broken), of(Impact::Misbehaves)) {
            (0, 0) => writeln!(out, " breaks none of {total}.")?,
            (broken, 0) => writeln!(out, " breaks {broken} of {total}.")?,
            (broken, changed) => writeln!(
                out,
                " breaks {broken} of {total}, and changes how {changed} of them scale."
            )?,
        }
        if let fixable @ 1.. = report
            .diagnostics
            .iter()
            .filter(|found| found.is_fixable)
            .count()
        {
            let all = counted(report.diagnostics.len(), "finding");
            writeln!(
                out,
                "`scaleguard fix --keda-version {to}` can correct {fixable} of {all} in the manifests."
            )?;
        }
        let causes = group_by(&report.diagnostics, |found| {
            (found.rule.id, &found.message, &found.help)
        });
        for cause in &causes {
            self.write_cause(out, cause)?;
        }
        write_chart_values(out, report)?;
        // It also says what could not be rendered.
        writeln!(out, "\n{report}")
    }

    fn write_cause(&self, out: &mut dyn Write, cause: &Group) -> io::Result<()> {
        let found = cause.first();
        let (impact, message) = (found.impact.name(), printable(&found.message));
        writeln!(out, "\n{impact}[{}]: {message}", found.rule.id)?;
        let namespaces = cause.namespaces().into_iter();
        let counts = namespaces.map(|(name, count)| format!("{count} in {}", printable(name)));
        let mut line = vec![counted(cause.objects(), "object")];
        line.extend(Some(Vec::from_iter(counts).join(", ")).filter(|text| !text.is_empty()));
        writeln!(out, "  {}", line.join(": "))?;
        cause.write_places(out, self.most_places)?;
        writeln!(out, "  help: {}", printable(&found.help))?;
        match cause.0.iter().filter(|found| found.is_fixable).count() {
            0 => writeln!(out, "  fix: by hand"),
            all if all == cause.0.len() => writeln!(out, "  fix: `scaleguard fix` does this"),
            some => writeln!(
                out,
                "  fix: `scaleguard fix` does this for {some} of {}",
                cause.0.len()
            ),
        }
    }
}

/// The entries that let KEDA go on minting the tokens that authentications ask for.
fn write_chart_values(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let unmapped = report
        .diagnostics
        .iter()
        .filter(|found| found.rule.id == TOKEN_AUDIENCE.id);
    let accounts = distinct(unmapped.filter_map(|found| found.subject.split_once('/')));
    if !accounts.is_empty() {
        writeln!(
            out,
            "\nAdd these to the values of KEDA's chart, each with an audience that its server accepts:\n"
        )?;
        writeln!(
            out,
            "permissions:\n  operator:\n    restrict:\n      serviceAccountTokenCreationRoles:"
        )?;
    }
    accounts.into_iter().try_for_each(|(namespace, name)| {
        writeln!(
            out,
            "        - {{namespace: {}, name: {}, audience: AUDIENCE}}",
            quoted(namespace),
            quoted(name)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_needs_an_older_version_to_start_from() {
        let from = |minor, is_known| {
            Upgrade::new([(Version::v2(minor), is_known)], Version::v2(18).into())
        };
        assert!(from(14, true).is_ok() && from(14, false).is_ok() && from(18, true).is_ok());
        let error = |result: anyhow::Result<Upgrade>| result.err().unwrap().to_string();
        assert!(error(from(20, true)).contains("older than the present KEDA 2.20"));
        assert!(error(from(20, false)).contains("--keda-version"));
    }
}
