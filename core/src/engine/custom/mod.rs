//! The administrator's own rules, in CEL.

mod analysis;
mod meter;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::{Arc, LazyLock};

use cel::{Context, Env, IdedExpr, Value};

pub(super) use self::variables::Shared;
use self::{analysis::Analysis, meter::Meter, variables::Variables};
use super::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Kind, Segment},
    resolve::RuleContext,
    rule::{Example, Impact, Rule},
    rules::UNCHECKED,
};

const LONGEST_EXPRESSION: usize = 4096;
/// The parser takes much stack for each level, and its own limit does not stop it.
const DEEPEST_BRACKETS: i32 = 16;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    // Declaring fails only on a clash, which a test rules out.
    _ = env.add_extension(cel::extensions::strings);
    Arc::new(env)
});

pub struct CustomRule {
    pub rule: &'static Rule,
    kinds: Vec<Kind>,
    program: IdedExpr,
    analysis: Analysis,
}

impl Rule {
    pub fn is_custom(&self) -> bool {
        self.id.starts_with("custom/")
    }
}

impl CustomRule {
    /// Findings outlive any configuration, so the rule's text is leaked: compile each rule once.
    pub fn compile(
        id: &str,
        expression: &str,
        message: &str,
        severity: Severity,
        kinds: Vec<Kind>,
    ) -> Result<Self, String> {
        if expression.len() > LONGEST_EXPRESSION {
            return Err(format!(
                "the expression is longer than {LONGEST_EXPRESSION} bytes"
            ));
        }
        if depth_of_brackets(expression) > DEEPEST_BRACKETS {
            return Err(format!(
                "the expression has more than {DEEPEST_BRACKETS} levels of brackets"
            ));
        }
        let (mut program, positions) =
            ENV.parser()
                .parse_with_source_info(expression)
                .map_err(|errors| match errors.errors.first() {
                    Some(error) => format!(
                        "at {}:{} of the expression: {}",
                        error.pos.0, error.pos.1, error.msg
                    ),
                    None => errors.to_string(),
                })?;
        let analysis = Analysis::of(&program, &positions, &Context::with_env(ENV.clone()))?;
        meter::instrument(
            &mut program,
            &mut analysis::VARIABLES.map(String::from).into(),
        );
        let one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let rule = Rule {
            id: format!("custom/{id}").leak(),
            severity,
            impact: Impact::Advice,
            summary: one_line(message).trim_end_matches('.').to_owned().leak(),
            explanation: format!(
                "A rule of this configuration. This must be true:\n\n{}",
                one_line(expression)
            )
            .leak(),
            example: Example(""),
        };
        Ok(Self {
            rule: Box::leak(Box::new(rule)),
            kinds,
            program,
            analysis,
        })
    }

    pub(super) fn check(&self, case: &RuleContext, shared: &Shared) -> Option<Finding> {
        let object = case.object;
        if !self.kinds.contains(&object.key.kind) || object.body == Body::TooLarge {
            return None;
        }
        let variables = Variables::of(case, shared, &self.analysis);
        let mut context = Context::with_env(ENV.clone());
        let meter = Meter::attach(&mut context);
        context.set_variable_resolver(&variables);
        let failure = match context.resolve(&self.program) {
            // CEL lets `||` and `exists` pass over an error, so this comes first.
            _ if meter.is_spent() => {
                Some(format!("it takes more than {} steps", meter::MOST_STEPS))
            }
            Ok(Value::Bool(true)) => return None,
            Ok(Value::Bool(false)) => None,
            Ok(_) => Some("its expression gives no boolean".into()),
            Err(cel::ExecutionError::NoSuchKey(key)) if self.analysis.mentions(&key) => {
                Some(format!("there is no field `{}`", key.escape_debug()))
            }
            // The other errors quote values, and a trigger's metadata may hold a credential.
            Err(_) => Some("a value is not of the type or form that it needs".into()),
        };
        let explain = format!("`scaleguard explain {}` shows its expression", self.rule.id);
        let path = FieldPath::of("spec");
        if let Some(what) = self.unknown_input(case, &variables, &meter, failure.is_some()) {
            let message = format!("the rule {} is unchecked: it needs {what}", self.rule.id);
            return Some(
                UNCHECKED
                    .finding(path, message, explain)
                    .about(self.rule.id)
                    .doubtful_if(true),
            );
        }
        let help = "change the object, or ask for an exception to this rule";
        let finding = self
            .rule
            .finding(path, self.rule.summary, help)
            .depending_on(variables.depends_on.clone());
        Some(match failure {
            Some(why) => finding.with_lead(format_args!(
                "the rule fails on this object, since {why} ({explain})"
            )),
            None => finding,
        })
    }

    /// What is not known yet, and may be why the expression is not true.
    fn unknown_input(
        &self,
        case: &RuleContext,
        variables: &Variables,
        meter: &Meter,
        has_failed: bool,
    ) -> Option<String> {
        // `has()` would take what is unknown for absent.
        if let Some(name) = variables
            .unknown
            .iter()
            .find(|name| self.analysis.mentions(name))
        {
            return Some(format!("`{name}`, which is not known"));
        }
        // A placeholder may also stand for a whole map, which is never read but only fails.
        let mut fields = case
            .object
            .placeholders()
            .iter()
            .filter_map(|path| path.segments().last());
        let fails_on_placeholder = has_failed
            && fields
                .any(|field| matches!(field, Segment::Key(key) if self.analysis.mentions(key)));
        if fails_on_placeholder || (meter.has_read_placeholder() && case.object.written.is_some()) {
            return Some("a value that is filled in later".into());
        }
        (has_failed && variables.has_null_target && case.scaled_object().is_some())
            .then(|| "`target`, which does not exist yet".into())
    }
}

fn depth_of_brackets(expression: &str) -> i32 {
    let depths = expression.chars().scan(0, |depth, character| {
        *depth = (*depth + i32::from("([{".contains(character))
            - i32::from(")]}".contains(character)))
        .max(0);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
