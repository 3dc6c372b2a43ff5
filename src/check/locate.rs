//! Gives each finding its file, its line and an excerpt that is safe to print.

use std::{collections::HashMap, sync::Arc};

use super::Checked;
use crate::{
    engine::{finding::Finding, rules::manifest::WRONG_TYPE},
    manifests::{Excerptable, Fault, Layers, Manifest, Place, Purpose, Repository, Unit},
    redact::{Mask, is_secret, unparsed_excerpt},
    report::{Diagnostic, Location},
    yaml::{self, TextFile},
};

/// The place that a person must edit.
pub fn place(unit: &Unit, manifest: &Manifest, mut finding: Finding) -> (Finding, Place) {
    let Some(declared) = unit.place.as_ref().filter(|_| unit.is_rendered()) else {
        let place = manifest.origin.place(&finding.path);
        return (finding, place);
    };
    let place = unit
        .layers
        .blame(&manifest.origin, &finding)
        .unwrap_or(declared.clone());
    if finding.rule.id == WRONG_TYPE.id && !finding.edits.is_empty() {
        let written = place.value.as_ref().and_then(|value| value.node.as_str());
        if written.is_some_and(|text| text.contains("${")) {
            finding.help = "kustomize drops the quotes before Flux fills in the variable: \
                write `${quote}` on both sides of it, and set the variable `quote` to `'\"'`"
                .into();
            finding.edits.clear();
        } else if matches!(place.excerptable, Excerptable::Line) || written.is_some() {
            finding.help = "put the value in quotes in the template, as with `| quote`".into();
        }
    }
    (finding, place)
}

/// The `# Source:` of an object on standard input.
pub fn piped_source<'a>(checked: &Checked<'a>) -> Option<&'a str> {
    let origin = &checked.manifest.origin;
    origin
        .helm_source()
        .filter(|_| checked.unit.is_loose() && origin.file.path.is_none())
}

pub fn diagnostics(
    checked: Checked,
    repository: &Repository,
    templates: &HashMap<&str, Arc<TextFile>>,
) -> Vec<Diagnostic> {
    let source = piped_source(&checked);
    let Checked {
        unit,
        manifest,
        findings,
        ..
    } = checked;
    let (key, origin) = (&manifest.object.key, &manifest.origin);
    let template = source.and_then(|source| templates.get(source)).map(|file| {
        let mut layers = Layers::default();
        let path = source
            .and_then(|source| source.split_once('/'))
            .unwrap_or_default()
            .1;
        layers.add_file(Purpose::Template(path.to_owned()), file.clone());
        layers
    });
    let base = unit
        .is_rendered()
        .then(|| unit.layers.base(&origin.node))
        .flatten();
    let mut masks = HashMap::new();
    let mut diagnostics = Vec::new();
    let findings = Vec::from_iter(findings.into_iter().map(|(finding, place)| {
        let place = template
            .as_ref()
            .and_then(|layers| layers.blame(origin, &finding))
            .unwrap_or(place);
        (finding, place)
    }));
    for (
        finding,
        Place {
            file,
            span,
            excerptable,
            ..
        },
    ) in &findings
    {
        if repository.is_excluded(Repository::path_of(file)) {
            continue;
        }
        let excerpt = match excerptable {
            Excerptable::Within(node) => {
                let mask = masks
                    .entry((&file.name, node.span))
                    .or_insert_with(|| Mask::new(&file.text, node));
                Some(mask.excerpt(*span))
            }
            Excerptable::Line => unparsed_excerpt(span.of(&file.text), 0),
            Excerptable::Nothing => None,
        };
        // A HelmRelease's values may be written in a Secret.
        let is_in_secret = || {
            yaml::split(&file.text)
                .any(|document| document.contains(*span) && is_secret(document.of(&file.text)))
        };
        let excerpt = excerpt.filter(|_| !unit.is_rendered() || !is_in_secret());
        let mut location = Location::new(file, span.start(), excerpt);
        if let Some(source) = source.filter(|_| template.is_none()) {
            // Without the template, the line is that of the object as it was printed.
            location.position.line += 1;
            location.position.line -= origin.position().line.min(location.position.line - 1);
            (location.file, location.in_repository) = (source.into(), source.into());
        }
        let mut diagnostic = Diagnostic::at(Some(key.clone()), finding.clone(), Some(location));
        diagnostic.is_fixable &= source.is_none() && matches!(excerptable, Excerptable::Within(_));
        diagnostic.units.push(unit.name.clone());
        diagnostic.clusters.extend(unit.cluster.name.clone());
        diagnostic.is_in_unit = !unit.is_loose();
        if unit.is_rendered() {
            // Overlays give one object many names and namespaces.
            let written =
                base.and_then(|(_, base)| base.node.get("metadata")?.get("name")?.as_str());
            let subject = [&key.namespace, &key.name]
                .iter()
                .filter(|part| !part.is_empty())
                .fold(finding.subject.clone(), |text, part| {
                    text.replace(part.as_str(), "")
                });
            diagnostic.identity = format!("{} {} {subject}", key.kind, written.unwrap_or_default());
        }
        diagnostics.push(diagnostic);
    }
    diagnostics
}

pub fn of_fault(unit: &Unit, fault: &Fault, finding: Finding) -> Diagnostic {
    let within = fault.offset.saturating_sub(fault.document.start());
    let location = match unit.place.as_ref().filter(|_| unit.is_rendered()) {
        // What a tool printed is in no file.
        Some(place) => Location::new(&place.file, place.span.start(), None),
        None => Location::new(
            &fault.file,
            fault.offset,
            unparsed_excerpt(fault.document.of(&fault.file.text), within),
        ),
    };
    let mut diagnostic = Diagnostic::at(None, finding, Some(location));
    diagnostic.units.push(unit.name.clone());
    diagnostic.clusters.extend(unit.cluster.name.clone());
    diagnostic.is_in_unit = !unit.is_loose();
    diagnostic
}
