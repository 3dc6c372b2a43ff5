//! Go's templates, as far as ApplicationSets and ResourceSets use them.
//!
//! What cannot be worked out becomes a placeholder, which the rules take for an unknown value.

mod functions;
mod parse;

use serde_json::{Value, json};

pub use self::functions::normalized;
use self::parse::Node;
use super::spec::plain;

pub const UNKNOWN: &str = "${PARAMETER}";
/// In bytes made or copied, over all that one object fills in.
const BUDGET: usize = 64 << 20;
const STEP: usize = 16;
const MAX_DEPTH: usize = 32;

/// An error completes "its template".
type Outcome<T> = Result<T, &'static str>;

pub struct Template {
    delimiters: (&'static str, &'static str),
    /// Argo CD's older syntax, where an action is no more than the name of a parameter.
    pub is_flat: bool,
    /// Whether a placeholder was printed.
    pub has_unknowns: bool,
    /// Whether a condition read a value that is not there.
    pub has_guessed_branch: bool,
    variables: Vec<(String, Value)>,
    misses: usize,
    spent: usize,
}

impl Template {
    pub fn new(open: &'static str, close: &'static str) -> Self {
        Self {
            delimiters: (open, close),
            is_flat: false,
            has_unknowns: false,
            has_guessed_branch: false,
            variables: Vec::new(),
            misses: 0,
            spent: 0,
        }
    }

    pub fn fill(&mut self, text: &str, data: &Value) -> Outcome<String> {
        self.spend(text.len())?;
        if !text.contains(self.delimiters.0) {
            return Ok(text.to_owned());
        }
        self.spend(size(data))?;
        self.variables = vec![("$".into(), data.clone())];
        let mut output = String::new();
        self.run(
            &parse::parse(text, self.delimiters, self.is_flat)?,
            data,
            &mut output,
        )?;
        Ok(output)
    }

    /// Fills in every key and string. `typed` makes a value of a string and what it became.
    pub fn fill_each(
        &mut self,
        value: &Value,
        data: &Value,
        typed: &dyn Fn(&str, String) -> Value,
    ) -> Outcome<Value> {
        match value {
            Value::Array(items) => items
                .iter()
                .map(|item| self.fill_each(item, data, typed))
                .collect(),
            Value::Object(entries) => entries
                .iter()
                .map(|(key, value)| {
                    Ok((self.fill(key, data)?, self.fill_each(value, data, typed)?))
                })
                .collect(),
            Value::String(text) => Ok(typed(text, self.fill(text, data)?)),
            _ => Ok(value.clone()),
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(STEP).saturating_add(bytes);
        if self.spent > BUDGET {
            Err("makes too much text")
        } else {
            Ok(())
        }
    }

    fn run(&mut self, nodes: &[Node], dot: &Value, output: &mut String) -> Outcome<()> {
        let outer = self.variables.len();
        for node in nodes {
            match node {
                Node::Text(text) => self.print(text, output)?,
                Node::Action(words) => {
                    let (names, pipeline) = parse::declaration(words);
                    let value = match self.is_flat {
                        true => dot.get(words.concat()).cloned().unwrap_or_default(),
                        false => self.pipeline(&mut pipeline.iter().copied().peekable(), dot, 0)?,
                    };
                    let known = names
                        .first()
                        .and_then(|name| self.variables.iter_mut().rfind(|(own, _)| own == name));
                    match (names.first(), known) {
                        (_, Some((_, known))) if words.get(1) == Some(&"=") => *known = value,
                        (Some(name), _) => self.variables.push((name.to_string(), value)),
                        (None, _) => self.print(
                            &if value.is_null() {
                                UNKNOWN.into()
                            } else {
                                plain(&value)
                            },
                            output,
                        )?,
                    }
                }
                Node::Block {
                    keyword,
                    head,
                    body,
                    otherwise,
                } => self.block(keyword, head, [body, otherwise], dot, output)?,
            }
        }
        self.variables.truncate(outer);
        Ok(())
    }

    fn print(&mut self, text: &str, output: &mut String) -> Outcome<()> {
        self.has_unknowns |= text.contains(UNKNOWN);
        output.push_str(text);
        self.spend(text.len())
    }

    fn block(
        &mut self,
        keyword: &str,
        head: &[&str],
        [body, otherwise]: [&[Node]; 2],
        dot: &Value,
        output: &mut String,
    ) -> Outcome<()> {
        let ((names, pipeline), misses) = (parse::declaration(head), self.misses);
        let value = self.pipeline(&mut pipeline.iter().copied().peekable(), dot, 0)?;
        self.has_guessed_branch |= self.misses > misses;
        let rounds = match &value {
            Value::String(text) if text == UNKNOWN => {
                return Err("has a condition that scaleguard cannot work out");
            }
            _ if !functions::is_true(&value) => return self.run(otherwise, dot, output),
            Value::Array(items) if keyword == "range" => {
                Vec::from_iter((0..).map(|index| json!(index)).zip(items))
            }
            Value::Object(entries) if keyword == "range" => entries
                .iter()
                .map(|(key, item)| (json!(key), item))
                .collect(),
            _ => vec![(Value::Null, &value)],
        };
        for (key, item) in rounds {
            let outer = self.variables.len();
            self.spend(size(item))?;
            self.variables.extend(
                names
                    .iter()
                    .rev()
                    .map(|name| name.to_string())
                    .zip([item.clone(), key]),
            );
            self.run(body, if keyword == "if" { dot } else { item }, output)?;
            self.variables.truncate(outer);
        }
        Ok(())
    }

    /// Up to the end of the words, or to a closing parenthesis.
    fn pipeline<'w>(
        &mut self,
        words: &mut std::iter::Peekable<impl Iterator<Item = &'w str>>,
        dot: &Value,
        depth: usize,
    ) -> Outcome<Value> {
        let mut piped = None;
        loop {
            let function = words.next_if(|word| {
                functions::is_name(word)
                    && self.root(word.split('.').next().unwrap_or(word)).is_none()
            });
            let mut arguments = Vec::new();
            while let Some(word) = words.next_if(|word| !matches!(*word, "|" | ")")) {
                let value = match word {
                    "(" if depth >= MAX_DEPTH => return Err("is nested too deeply"),
                    "(" => self.pipeline(words, dot, depth + 1)?,
                    _ => self.term(word, dot),
                };
                self.spend(size(&value))?;
                arguments.push(value);
            }
            arguments.extend(piped);
            let value = match function {
                Some(name) => functions::call(name, &arguments).unwrap_or(json!(UNKNOWN)),
                None => arguments.into_iter().next().unwrap_or_default(),
            };
            self.misses += usize::from(value.is_null());
            self.spend(size(&value))?;
            match words.next() {
                Some("|") => piped = Some(value),
                _ => return Ok(value),
            }
        }
    }

    /// A ResourceSet has its `inputs` as a function.
    fn root(&self, name: &str) -> Option<&Value> {
        self.variables
            .first()
            .filter(|_| name == "inputs")?
            .1
            .get(name)
    }

    fn term(&mut self, word: &str, dot: &Value) -> Value {
        if let Some(raw) = word.strip_prefix('`') {
            return raw.trim_end_matches('`').into();
        } else if let Ok(literal) = serde_json::from_str(word) {
            return literal;
        }
        let mut path = word.split('.');
        let start = match path.next().unwrap_or_default() {
            "" => Some(dot),
            name => self
                .variables
                .iter()
                .rfind(|(own, _)| own == name)
                .map(|(_, value)| value)
                .or(self.root(name)),
        };
        let found = path
            .filter(|key| !key.is_empty())
            .fold(start, |value, key| value?.get(key))
            .cloned();
        self.misses += usize::from(
            found
                .as_ref()
                .is_none_or(|value| value.as_str().is_some_and(|text| text.contains("${"))),
        );
        found.unwrap_or_default()
    }
}

/// About the bytes of a value. Each level counts more, so that nesting has a limit too.
pub fn size(value: &Value) -> usize {
    fn below(value: &Value, depth: usize) -> usize {
        match value {
            _ if depth > 8 * MAX_DEPTH => BUDGET,
            Value::Array(items) => items
                .iter()
                .fold(STEP, |sum, item| sum.saturating_add(below(item, depth + 1))),
            Value::Object(entries) => entries.iter().fold(STEP, |sum, (key, item)| {
                sum.saturating_add(key.len() + below(item, depth + 1))
            }),
            _ => STEP + value.as_str().map_or(0, str::len),
        }
    }
    below(value, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Outcome<String> {
        let data = json!({"name": "Shop_A", "on": true, "path": {"segments": ["a", "b"]}, "teams": {"x": 1, "y": 2}, "inputs": {"n": "7"}});
        Template::new("{{", "}}").fill(text, &data)
    }

    #[test]
    fn a_template_gives_what_go_gives() {
        for (text, expected) in [
            (
                "{{ .name | lower }}-{{ index .path.segments 1 }}",
                "shop_a-b",
            ),
            (
                "{{ normalize .name }} {{ .absent | default \"a b\" | quote }}",
                "shop-a \"a b\"",
            ),
            (
                "a {{- if and .on (eq .name \"x\") }} b {{- else if .on -}} c {{ else }} d {{ end -}} e",
                "ac e",
            ),
            (
                "{{ range $team, $n := .teams }}{{ $team }}={{ . }}{{ $.on }},{{ end }}",
                "x=1true,y=2true,",
            ),
            (
                "{{/* no */}}{{ with .path }}{{ join \"/\" .segments }}{{ end }}",
                "a/b",
            ),
            (
                "{{ $a := 1 }}{{ if .on }}{{ $a = 2 }}{{ end }}{{ printf \"%s-%d\" .name $a }}",
                "Shop_A-2",
            ),
            (
                "{{ inputs.n | int }} {{ `{{x}}` }} {{ \"}}\" }}",
                "7 {{x}} }}",
            ),
            (
                "{{ .absent }} {{ .name | sha1sum | lower }}",
                "${PARAMETER} ${PARAMETER}",
            ),
        ] {
            assert_eq!(filled(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_template_that_cannot_be_followed_is_refused() {
        let doubling = format!(
            "{{{{ $a := list 1 1 }}}}{}",
            "{{ $a = list $a $a }}".repeat(64)
        );
        let nested = format!("{{{{ {}1 }}}}", "(".repeat(10_000));
        for text in [
            "{{ if semverCompare \"1\" .name }}a{{ end }}",
            "{{ if .on }}",
            "{{ .on",
            &doubling,
            &nested,
            &"{{ if .on }}".repeat(10_000),
        ] {
            assert!(filled(text).is_err(), "{text:.40}");
        }
    }
}
