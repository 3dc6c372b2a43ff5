//! Gives each finding its file, its line and an excerpt that is safe to print.

use std::{collections::HashMap, sync::Arc};

use super::{Checked, world::UnitWorld};
use crate::{
    engine::{
        finding::{Edit, Field, Finding, Severity},
        model::{FieldPath, Key, Segment},
        rules::manifest::WRONG_TYPE,
    },
    redact::{Mask, is_secret, unparsed_excerpt},
    report::{Diagnostic, Location},
    repository::{
        Excerptable, Fault, Inputs, Located, Manifest, Origin, Place, Purpose, Repository, Source,
        Unit,
    },
    yaml::{self, Node, TextFile},
};

/// A diagnostic and, if others may be about the same mistake, what they have in common besides their place.
type Mergeable = (Diagnostic, Option<String>);

/// The place that a person must edit.
pub fn place(world: &UnitWorld, manifest: &Manifest, mut finding: Finding) -> (Finding, Place) {
    let at_site = || {
        let site = finding.site.as_ref().filter(|_| finding.edits.is_empty())?;
        let (unit, origin) = match world.definition(&site.object) {
            _ if site.object == manifest.object.key => (world.unit, manifest.origin.clone()),
            definition => definition.and_then(|(unit, located)| Some((unit, located.origin()?)))?,
        };
        let there = Finding {
            path: path_of(&origin.node, &site.field)?,
            related: Vec::new(),
            ..finding.clone()
        };
        Some(place_in(unit, &origin, &there)).filter(|place| {
            !world
                .scopes
                .repository
                .is_excluded(Repository::path_of(&place.file))
        })
    };
    // It was rendered as a part of the object that holds it.
    let in_outer = || {
        let Origin {
            file,
            document,
            path,
            ..
        } = Some(&manifest.origin).filter(|_| manifest.is_embedded && world.unit.is_rendered)?;
        let there = Finding {
            path: path.clone().join(finding.path.segments()),
            related: Vec::new(),
            ..finding.clone()
        };
        Some(place_in(world.unit, &Origin::of(file, *document)?, &there))
    };
    let place = in_outer()
        .or_else(at_site)
        .unwrap_or_else(|| place_in(world.unit, &manifest.origin, &finding));
    let lacks_quotes = matches!(&finding.edits[..], [Edit::Set { value, .. }] if value.is_string());
    if world.unit.is_rendered && finding.rule.id == WRONG_TYPE.id && lacks_quotes {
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

impl Checked<'_> {
    /// Adds a finding about one of the object's own fields.
    pub fn add(&mut self, finding: Finding) {
        let place = place_in(self.unit, &self.manifest.origin, &finding);
        self.findings.push((finding, place));
    }
}

fn place_in(unit: &Unit, object: &Origin, finding: &Finding) -> Place {
    match unit.is_rendered {
        true => unit
            .plan
            .inputs
            .blame(object, finding)
            .unwrap_or_else(|| unit.plan.declared_at.place()),
        false => object.place(&finding.path),
    }
}

fn path_of(object: &Node, field: &Field) -> Option<FieldPath> {
    fn find(node: &Node, is_wanted: &dyn Fn(&Node) -> bool, path: FieldPath) -> Option<FieldPath> {
        let is_reference = path
            .segments()
            .iter()
            .rev()
            .take(2)
            .any(|segment| matches!(segment, Segment::Key(key) if key.ends_with("Ref")));
        let entries = node
            .entries()
            .iter()
            .map(|entry| (Segment::Key(entry.key.clone()), &entry.value));
        let mut children = entries
            .chain((0..).map(Segment::Index).zip(node.items()))
            .filter(|(_, child)| !child.is_scalar());
        if is_reference && is_wanted(node) {
            Some(path)
        } else {
            children
                .find_map(|(segment, child)| find(child, is_wanted, path.clone().join(&[segment])))
        }
    }
    let has =
        |node: &Node, field, value: &str| node.get(field).and_then(Node::as_str) == Some(value);
    let reference = |is_wanted: &dyn Fn(&Node) -> bool| {
        find(object.get("spec")?, is_wanted, FieldPath::of("spec"))
    };
    match field {
        Field::At(path) => Some(path.clone()),
        Field::Name(name) => Some(reference(&|node| has(node, "name", name))?.key("name")),
        Field::Key { name, key } => {
            Some(reference(&|node| has(node, "name", name) && has(node, "key", key))?.key("key"))
        }
    }
}

/// The `# Source:` of an object on standard input.
pub fn piped_source<'a>(checked: &Checked<'a>) -> Option<&'a str> {
    let origin = &checked.manifest.origin;
    origin
        .helm_source()
        .filter(|_| checked.unit.plan.is_plain_file() && origin.file.path.is_none())
}

pub fn diagnostics(
    checked: Checked,
    repository: &Repository,
    templates: &HashMap<&str, Arc<TextFile>>,
) -> Vec<Mergeable> {
    let source = piped_source(&checked);
    let Checked {
        unit,
        manifest,
        mut findings,
        owner,
        ..
    } = checked;
    let (key, origin) = (&manifest.object.key, &manifest.origin);
    let template = source.and_then(|source| templates.get(source));
    for (finding, place) in findings.iter_mut().filter(|_| source.is_some()) {
        let mut inputs = Inputs::default();
        template
            .into_iter()
            .for_each(|file| inputs.add(Purpose::Template, Source::File(file.clone())));
        *place = inputs
            .blame(origin, finding)
            .unwrap_or_else(|| origin.place(&finding.path));
    }
    let base = unit
        .is_rendered
        .then(|| unit.plan.inputs.base(origin))
        .flatten();
    let (mut masks, mut diagnostics) = (HashMap::new(), Vec::new());
    for (
        finding,
        Place {
            file,
            span,
            excerptable,
            ..
        },
    ) in findings
        .iter()
        .filter(|(_, place)| !repository.is_excluded(Repository::path_of(&place.file)))
    {
        let excerpt = match excerptable {
            Excerptable::Within(node) => Some(
                masks
                    .entry((&file.name, node.span))
                    .or_insert_with(|| Mask::new(&file.text, node))
                    .excerpt(*span),
            ),
            Excerptable::Line => unparsed_excerpt(span.of(&file.text), 0),
            Excerptable::Nothing => None,
        };
        // A HelmRelease's values may be written in a Secret.
        let is_in_secret = || {
            yaml::split(&file.text)
                .any(|document| document.contains(*span) && is_secret(document.of(&file.text)))
        };
        let mut location = Location::new(
            file,
            span.start(),
            excerpt.filter(|_| (!unit.is_rendered && !manifest.is_embedded) || !is_in_secret()),
        );
        if let Some(source) = source.filter(|_| template.is_none()) {
            // Without the template, the line is that of the object as it was printed.
            location.position.line += 1;
            location.position.line -= origin.position().line.min(location.position.line - 1);
            (location.file, location.in_repository) = (source.into(), source.into());
        }
        let mut diagnostic = in_unit(
            unit,
            Diagnostic::at(Some(key.clone()), finding.clone(), Some(location)),
        );
        diagnostic.is_fixable &= source.is_none() && matches!(excerptable, Excerptable::Within(_));
        diagnostic.owner = owner.clone();
        // Overlays give one object many names and namespaces.
        let names = [&key.namespace, &key.name]
            .into_iter()
            .filter(|part| !part.is_empty());
        let subject = names.fold(finding.subject.clone(), |text, part| {
            text.replace(part.as_str(), "")
        });
        if unit.is_rendered {
            let written =
                base.and_then(|(_, base)| base.node.get("metadata")?.get("name")?.as_str());
            diagnostic.identity = format!("{} {} {subject}", key.kind, written.unwrap_or_default());
        }
        // A patch may move a trigger.
        let field = finding
            .path
            .segments()
            .iter()
            .rfind(|segment| matches!(segment, Segment::Key(_)));
        // A note on a shared line is worth reading once, whichever object it names.
        let subject = if finding.severity == Severity::Note {
            ""
        } else {
            &subject
        };
        let mistake =
            (diagnostic.is_in_unit || manifest.is_embedded).then(|| format!("{field:?} {subject}"));
        diagnostics.push((diagnostic, mistake));
    }
    diagnostics
}

pub fn of_fault(unit: &Unit, fault: &Fault, finding: Finding) -> Mergeable {
    let within = fault.offset.saturating_sub(fault.document.start());
    // What a tool printed is in no file.
    let location = match unit.is_rendered.then(|| unit.plan.declared_at.place()) {
        Some(place) => Location::new(&place.file, place.span.start(), None),
        None => Location::new(
            &fault.file,
            fault.offset,
            unparsed_excerpt(fault.document.of(&fault.file.text), within),
        ),
    };
    (
        in_unit(unit, Diagnostic::at(None, finding, Some(location))),
        (!unit.plan.is_plain_file()).then(String::new),
    )
}

/// For an object that is in a cluster only. `cause` is the one in the files that breaks it.
pub fn of_stored(key: Key, mut finding: Finding, cause: Option<(&Unit, &Located)>) -> Diagnostic {
    let location = cause.and_then(|(unit, located)| {
        let there = Finding {
            path: FieldPath::of("metadata.name"),
            related: Vec::new(),
            ..finding.clone()
        };
        (finding.message, finding.help) = (
            unit.secrets.hide_in_finding(&finding.message),
            unit.secrets.hide_in_finding(&finding.help),
        );
        let place = place_in(unit, &located.origin()?, &there);
        Some(Location::new(&place.file, place.span.start(), None))
    });
    finding.edits.clear();
    let diagnostic = Diagnostic::at(Some(key), finding, location);
    match cause {
        Some((unit, _)) => in_unit(unit, diagnostic),
        None => diagnostic,
    }
}

fn in_unit(unit: &Unit, mut diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.units.push(unit.plan.name.clone());
    diagnostic
        .clusters
        .extend(unit.plan.destination.cluster.name.clone());
    diagnostic.is_in_unit = !unit.plan.is_plain_file();
    diagnostic
}
