//! The template and the values that Helm made an object of.

use super::{Ranked, agrees, depth_in, lines, scalar_text};
use crate::{
    engine::model::{FieldPath, Segment},
    repository::{
        objects::{At, Excerptable, Origin, Place},
        plan::{Inputs, Purpose},
    },
    yaml::{Node, Span, TextFile, words},
};

const TELLING_LENGTH: usize = 12;

/// A telling text, keys that the line names, equality, keys that the field shares, and the rank.
type Fit = (bool, usize, bool, usize, usize);

/// The line of a template that is furthest along a path.
struct Line<'a> {
    offset: usize,
    text: &'a str,
    /// Whether it has the path's last key.
    is_field: bool,
}

impl Line<'_> {
    /// What the template spells out, no value has a part in.
    fn spells_out(&self, is_about_value: bool) -> bool {
        self.is_field
            && (!is_about_value
                || !(self.text.contains("{{")
                    || self.text.contains("<<")
                    || self.text.ends_with(':')))
    }
}

impl Inputs {
    pub(super) fn in_chart(
        &self,
        object: &Origin,
        path: &[Segment],
        is_about_value: bool,
    ) -> Option<Ranked> {
        let template = self.template_of(object);
        let line = template.map(|template| line_for(&template.text, &object.node, path));
        let in_template = template.zip(line.as_ref()).map(|(template, line)| {
            let span = Span::new(line.offset..line.offset + line.text.len());
            (
                0,
                Place {
                    span,
                    excerptable: Excerptable::Line,
                    ..Place::unquoted(template, 0)
                },
            )
        });
        if line
            .as_ref()
            .is_some_and(|line| line.spells_out(is_about_value))
        {
            return in_template;
        }
        let own = line.filter(|line| line.is_field).map(|line| line.text);
        self.in_values(
            &object.node,
            path,
            own,
            template.map_or("", |template| &template.text),
        )
        .or(in_template)
    }

    pub(super) fn spells_out(
        &self,
        object: &Origin,
        path: &[Segment],
        is_about_value: bool,
    ) -> bool {
        self.template_of(object).is_some_and(|template| {
            line_for(&template.text, &object.node, path).spells_out(is_about_value)
        })
    }

    /// Whether values could give an object a field that it lacks, or has blank.
    pub fn may_fill(&self, object: &Origin, path: &FieldPath) -> bool {
        let value = object.node.at(path.segments());
        let is_blank = value.is_none_or(|node| {
            node.entries().is_empty()
                && node.items().is_empty()
                && scalar_text(node).is_none_or(|text| text.is_empty())
        });
        let key = keys(path.segments()).next().map(|key| format!("{key}:"));
        let signs = || {
            ["toYaml", "range ", "include ", "tpl "]
                .into_iter()
                .chain(key.as_deref())
        };
        is_blank
            && self
                .template_of(object)
                .is_none_or(|template| signs().any(|sign| template.text.contains(sign)))
    }

    /// The template that Helm names may only include another, as from a library chart.
    fn template_of(&self, object: &Origin) -> Option<&std::sync::Arc<TextFile>> {
        let (kind, source) = (
            format!("kind: {}", object.node.get("kind")?.as_str()?),
            self.source_of(object),
        );
        let templates = self
            .list
            .iter()
            .enumerate()
            .filter(|(_, input)| input.purpose == Purpose::Template);
        let fits = templates.map(|(position, input)| {
            (
                input.source.file(),
                (
                    input.source.text().contains(&kind),
                    Some(position) == source,
                ),
            )
        });
        fits.filter(|(_, fit)| fit.0 || fit.1)
            .max_by_key(|(_, fit)| *fit)
            .map(|(file, _)| file)
    }

    /// Among the values that equal what came out, the one whose keys fit best, and then the last.
    fn in_values(
        &self,
        object: &Node,
        path: &[Segment],
        line: Option<&str>,
        template: &str,
    ) -> Option<Ranked> {
        let present = path.get(..depth_in(object, path))?;
        let rendered = object.at(present)?;
        let rendered_text = scalar_text(rendered);
        let mut best: Option<(Fit, _, _, _)> = None;
        let inputs =
            self.list.iter().zip(1..).filter(|(input, _)| {
                matches!(input.purpose, Purpose::Values | Purpose::SecretValues)
            });
        for (input, rank) in inputs {
            let is_secret = input.purpose == Purpose::SecretValues;
            for root in input.documents() {
                visit(&root.node, &mut Vec::new(), &mut |node, own| {
                    let is_equal =
                        agrees(node, rendered) && node.entries().len() == rendered.entries().len();
                    let is_part = || {
                        scalar_text(node)
                            .zip(rendered_text.as_ref())
                            .is_some_and(|(part, whole)| !part.is_empty() && whole.contains(&part))
                    };
                    if !is_equal && !is_part() {
                        return;
                    }
                    // Argo CD's parameters have their path in `name`.
                    let parent = own
                        .split_last()
                        .and_then(|(_, parent)| root.node.at(parent));
                    let name = parent
                        .and_then(|parent| parent.get("name")?.as_str())
                        .filter(|_| keys(own).next() == Some("value"));
                    let own_keys = || {
                        name.into_iter()
                            .flat_map(|name| name.rsplit('.'))
                            .filter(|_| {
                                name.is_some_and(|name| {
                                    name.contains('.') || template.contains(name)
                                })
                            })
                            .chain(keys(own))
                    };
                    let named_in = |text: &str| {
                        own_keys()
                            .take_while(|key| {
                                words(text).any(|word| word.split('.').any(|part| part == *key))
                            })
                            .count()
                    };
                    let on_line = line.map_or(0, named_in);
                    let shared = own_keys()
                        .zip(keys(present))
                        .take_while(|(a, b)| a == b)
                        .count();
                    let is_plausible = shared > 0
                        || named_in(template) > 0
                        || !node.is_scalar()
                        || template.is_empty();
                    let names_values = line.is_some_and(|line| line.contains(".Values"));
                    // A long text is not equal by chance.
                    let is_telling = is_equal
                        && node.as_str().is_some_and(|text| {
                            text.len() >= TELLING_LENGTH && !text.contains("${")
                        });
                    let fit = (is_telling, on_line, is_equal, shared.min(2), rank);
                    if (is_telling || on_line > 0 || (is_equal && is_plausible && !names_values))
                        && best.as_ref().is_none_or(|(known, ..)| fit > *known)
                    {
                        best = Some((fit, root, FieldPath::default().join(own), is_secret));
                    }
                });
            }
        }
        let ((.., rank), root, own, is_secret) = best?;
        let mut place = root.place(&own);
        place.value = place.value.filter(|_| present == path);
        if is_secret {
            place.excerptable = Excerptable::Nothing;
        }
        Some((rank, place))
    }
}

/// The keys of a path, the last first.
fn keys(path: &[Segment]) -> impl Iterator<Item = &str> {
    path.iter().rev().filter_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    })
}

fn visit(node: &Node, path: &mut Vec<Segment>, look: &mut impl FnMut(&Node, &[Segment])) {
    let entries = node
        .entries()
        .iter()
        .map(|entry| (Segment::Key(entry.key.clone()), &entry.value));
    for (segment, child) in entries.chain((0..).map(Segment::Index).zip(node.items())) {
        path.push(segment);
        look(child, path);
        visit(child, path, look);
        path.pop();
    }
}

/// A template is not YAML, so each key of the path is sought on the lines after the one before.
fn line_for<'a>(template: &'a str, object: &Node, path: &[Segment]) -> Line<'a> {
    let lines = Vec::from_iter(lines(template));
    let value_of = |line: &'a str, key: &str| {
        let rest = line.trim_start_matches(['-', ' ', '"']).strip_prefix(key)?;
        Some(
            rest.trim_start_matches('"')
                .strip_prefix(':')?
                .trim_matches([' ', '"', '\'']),
        )
    };
    let find = |from: usize, key: &str, value: Option<&str>| {
        let after = lines.iter().enumerate().skip(from);
        let mut document = after.take_while(|(_, (_, line))| from == 0 || *line != "---");
        let fits = |line| {
            value_of(line, key).is_some_and(|written| value.is_none_or(|value| value == written))
        };
        document
            .find(|(_, (_, line))| fits(line))
            .map(|(number, _)| number)
    };
    let kind = object.get("kind").and_then(Node::as_str);
    let (mut at, mut is_field) = (find(0, "kind", kind).unwrap_or(0), false);
    for (segment, length) in path.iter().zip(1..) {
        let rendered = path.get(..length).and_then(|path| object.at(path));
        let found = match (segment, rendered) {
            (Segment::Key(key), _) => find(at, key, None),
            (_, item) => item
                .and_then(|item| find(at, "type", Some(item.get("type")?.as_str()?)))
                .map(|number| {
                    let mut above = lines.iter().enumerate().take(number + 1).skip(at);
                    above
                        .rfind(|(_, (_, line))| line.starts_with("- "))
                        .map_or(number, |(start, _)| start)
                }),
        };
        (at, is_field) = (found.unwrap_or(at), found.is_some());
    }
    let (offset, text) = lines.get(at).copied().unwrap_or_default();
    Line {
        offset,
        text,
        is_field,
    }
}
