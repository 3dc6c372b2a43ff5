//! From a field of a rendered object back to the file that a person must edit.
//!
//! The tools say which file an object is from, but not where each field was set. So the inputs are
//! searched in the order in which they were applied, and the last that writes what came out is taken.

mod patches;
mod template;

use self::patches::Writer;
pub use self::patches::Written;
use super::{
    objects::{At, Excerptable, Origin, Place},
    plan::{Input, Inputs, Purpose, Source},
};
use crate::{
    engine::{
        finding::{Finding, Severity},
        model::{FieldPath, Segment},
    },
    yaml::{Content, Node},
};

/// A place, with the position of its input counted from 1. A template's own text has 0.
type Ranked = (usize, Place);

impl Source {
    /// Where it is written.
    pub fn place(&self) -> Place {
        match self {
            Self::File(file) => Place::unquoted(file, 0),
            Self::Field(object, path, inputs) => inputs
                .as_ref()
                .and_then(|inputs| inputs.trace(object, path, false))
                .unwrap_or_else(|| object.place(path)),
        }
    }

    /// The YAML that it stands for, in each place that writes a part of it, the last one last.
    fn documents(&self) -> Vec<Origin> {
        let (object, path, inputs) = match self {
            Self::File(file) => return Origin::all_in(file),
            Self::Field(object, path, inputs) => (object, path, inputs),
        };
        let Some(value) = object.place(path).value else {
            return Vec::new();
        };
        let Some(inputs) = inputs else {
            return vec![value.embedded().unwrap_or(value)];
        };
        let Some(text) = value.node.as_str() else {
            return inputs.values_at(object, path);
        };
        let inline = inputs
            .trace(object, path, true)
            .and_then(|place| place.value?.embedded());
        // A generator may have made the string of a whole file.
        let generated = || {
            inputs
                .list
                .iter()
                .rfind(|input| input.source.text() == text)?
                .documents()
                .first()
                .cloned()
        };
        inline
            .or_else(generated)
            .map_or_else(|| inputs.values_at(object, path), |origin| vec![origin])
    }
}

impl Input {
    fn documents(&self) -> &[Origin] {
        self.documents.get_or_init(|| self.source.documents())
    }
}

impl Inputs {
    /// Where to point for a finding, unless no file is known to have a part in its object.
    pub fn blame(&self, object: &Origin, finding: &Finding) -> Option<Place> {
        let (writers, is_about_value) = (self.writers(object), is_about_value(finding));
        let is_set =
            |path: &FieldPath| object.node.at(path.segments()).is_some_and(Node::is_scalar);
        // Of two fields that disagree, the one that was set last is at fault.
        let related = finding
            .related
            .iter()
            .filter(|path| is_about_value && is_set(path) && is_set(&finding.path));
        let traced = related.chain([&finding.path]).filter_map(|path| {
            let (rank, place) = self.trace_with(&writers, object, path, is_about_value)?;
            let variable = self
                .variable_in(&place, finding)
                .filter(|_| is_about_value && finding.severity > Severity::Note);
            Some(variable.map_or((rank, place), |variable| (usize::MAX, variable)))
        });
        traced.max_by_key(|(rank, _)| *rank).map(|(_, place)| place)
    }

    /// Whether a finding holds whatever the values that are not known say: all that it rests on is
    /// spelt out in a template, or set by values that come after those.
    pub fn settles(&self, object: &Origin, finding: &Finding) -> bool {
        let unknown = self
            .list
            .iter()
            .rposition(|input| input.purpose == Purpose::UnknownValues)
            .map_or(0, |at| at + 1);
        let (writers, is_about_value) = (self.writers(object), is_about_value(finding));
        let is_fixed = |path: &FieldPath| {
            let is_there = object
                .node
                .at(path.segments())
                .is_some_and(|node| node.is_scalar() || !is_about_value);
            is_there
                && self
                    .trace_with(&writers, object, path, is_about_value)
                    .is_some_and(|(rank, place)| match place.excerptable {
                        Excerptable::Line => {
                            self.spells_out(object, path.segments(), is_about_value)
                        }
                        // A resource or a patch is no value of Helm's.
                        _ => rank > unknown || !writers.is_empty(),
                    })
        };
        finding.depends_on.is_none() && finding.related.iter().chain([&finding.path]).all(is_fixed)
    }

    /// Where a field of a rendered object is set.
    pub fn trace(&self, object: &Origin, path: &FieldPath, is_about_value: bool) -> Option<Place> {
        Some(
            self.trace_with(&self.writers(object), object, path, is_about_value)?
                .1,
        )
    }

    fn trace_with(
        &self,
        writers: &[Writer],
        object: &Origin,
        path: &FieldPath,
        is_about_value: bool,
    ) -> Option<Ranked> {
        let segments = path.segments();
        let latest = || writers.iter().rev();
        let copied = || {
            let value = scalar_text(object.node.at(segments)?).filter(|_| {
                (self.has_replacements || *path == FieldPath::of("metadata.namespace"))
                    && is_about_value
            })?;
            Some((usize::MAX, self.setting(|line| sets(line, &value))?))
        };
        latest()
            .find_map(|writer| writer.claim(&object.node, segments))
            .or_else(copied)
            .or_else(|| latest().find_map(|writer| writer.nearest(&object.node, segments)))
            .or_else(|| self.in_chart(object, segments, is_about_value))
    }

    /// The first line that `fits` in what kustomize takes settings from, the outermost first.
    fn setting(&self, fits: impl Fn(&str) -> bool) -> Option<Place> {
        let mut files =
            self.list
                .iter()
                .rev()
                .filter_map(|input| match (&input.purpose, &input.source) {
                    (Purpose::Settings, Source::File(file)) => Some(file),
                    (Purpose::Resources | Purpose::Patch(_), Source::File(file))
                        if file.text.contains("kind: ConfigMap") =>
                    {
                        Some(file)
                    }
                    _ => None,
                });
        files.find_map(|file| {
            Some(Place::unquoted(
                file,
                lines(&file.text).find(|(_, line)| fits(line))?.0,
            ))
        })
    }

    /// Where the one variable in a value is set, if that is what decides the finding.
    fn variable_in(&self, place: &Place, finding: &Finding) -> Option<Place> {
        let written = place.value.as_ref()?.node.as_str()?;
        let names = written.split("${").skip(1).filter_map(|rest| {
            rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
        });
        let [(name, (value, source))] =
            Vec::from_iter(names.filter_map(|name| self.variables.get_key_value(name)))[..]
        else {
            return None;
        };
        let is_whole = written.starts_with("${") && written.ends_with('}');
        let Source::Field(_, _, inputs) = Some(source)
            .filter(|_| is_whole || (finding.is_error() && finding.depends_on.is_none()))?
        else {
            return None;
        };
        let literal = format!("{name}={value}");
        let generated = inputs.as_ref().and_then(|inputs| {
            inputs.setting(|line| line.replace(['"', '\''], "").contains(&literal))
        });
        Some(Place {
            excerptable: Excerptable::Nothing,
            value: None,
            ..generated.unwrap_or_else(|| source.place())
        })
    }
}

/// Otherwise it is about a key, or about quotes, which no other value would put right.
fn is_about_value(finding: &Finding) -> bool {
    const OF_KEYS: [&str; 9] = [
        "replicas-set-elsewhere",
        "unknown-field",
        "unknown-parameter",
        "duplicate-key",
        "deprecated-",
        "removed-",
        "misplaced-",
        "legacy-",
        "ineffective-",
    ];
    finding.edits.is_empty()
        && !OF_KEYS
            .iter()
            .any(|start| finding.rule.id.starts_with(start))
}

fn sets(line: &str, value: &str) -> bool {
    let rest = line.trim_end_matches(['"', '\'']).strip_suffix(value);
    rest.is_some_and(|rest| {
        rest.trim_end_matches(['"', '\'', ' '])
            .ends_with(['=', ':'])
    })
}

/// Each line without its indentation, and its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.trim_start().len(), line.trim()))
    })
}

fn scalar_text(node: &Node) -> Option<String> {
    match &node.content {
        Content::String(text) => Some(text.to_string()),
        Content::Number(_) | Content::Bool(_) => Some(node.to_value().to_string()),
        _ => None,
    }
}

/// Whether all that is written came out as it is, or holds a variable.
fn agrees(written: &Node, rendered: &Node) -> bool {
    match (&written.content, &rendered.content) {
        (Content::Map(entries), Content::Map(_)) => entries.iter().all(|entry| {
            entry.value.is_null()
                || rendered
                    .get(&entry.key)
                    .is_some_and(|value| agrees(&entry.value, value))
        }),
        (Content::List(items), Content::List(others)) => {
            items.len() == others.len()
                && items
                    .iter()
                    .zip(&**others)
                    .all(|(item, other)| agrees(item, other))
        }
        (Content::String(text), _) if text.contains("${") || text.contains("<<") => true,
        _ => {
            written.is_scalar()
                && rendered.is_scalar()
                && scalar_text(written) == scalar_text(rendered)
        }
    }
}

/// How many segments of the path the object has.
fn depth_in(object: &Node, path: &[Segment]) -> usize {
    let nodes = path.iter().scan(object, |node, segment| {
        *node = node
            .at(std::slice::from_ref(segment))
            .filter(|child| !child.is_null())?;
        Some(())
    });
    nodes.count()
}
