//! What an expression reads and calls, from its syntax alone.

use std::collections::BTreeSet;

use cel::{
    Context, ExecutionError, IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, SourceInfo},
};

use crate::engine::wording::listed;

pub const VARIABLES: [&str; 4] = ["object", "target", "triggers", "namespaceLabels"];
/// Names that CEL itself declares.
const BUILT_IN: [&str; 13] = [
    "bool",
    "bytes",
    "double",
    "dyn",
    "int",
    "list",
    "map",
    "null_type",
    "optional",
    "string",
    "strings",
    "type",
    "uint",
];

#[derive(Default)]
pub struct Analysis {
    /// Its variables, fields and string literals.
    names: BTreeSet<String>,
    variables: BTreeSet<String>,
}

/// A node of the expression, and what is wrong with it.
type Mistake = (u64, String);

impl Analysis {
    /// Fails on a variable or a function that is not declared.
    pub fn of(
        program: &IdedExpr,
        positions: &SourceInfo,
        context: &Context,
    ) -> Result<Self, String> {
        let mut analysis = Self::default();
        analysis
            .visit(program, &mut Vec::new(), context)
            .map_err(|(id, mistake)| {
                let start = positions
                    .offset_for(id)
                    .map_or(0, |(start, _)| start as usize);
                let before = positions.source.get(..start).unwrap_or_default();
                let line = before.split('\n').count();
                let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
                format!("at {line}:{column} of the expression: {mistake}")
            })?;
        Ok(analysis)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names.contains(name) || self.reads(name)
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.variables.contains(variable)
    }

    fn visit<'a>(
        &mut self,
        node: &'a IdedExpr,
        scope: &mut Vec<&'a str>,
        context: &Context,
    ) -> Result<(), Mistake> {
        let children: Vec<&IdedExpr> = match &node.expr {
            Expr::Ident(name)
                if scope.contains(&name.as_str()) || BUILT_IN.contains(&name.as_str()) =>
            {
                Vec::new()
            }
            Expr::Ident(name) if VARIABLES.contains(&name.as_str()) => {
                self.variables.insert(name.clone());
                Vec::new()
            }
            Expr::Ident(name) => {
                let known = listed(VARIABLES, "and");
                return Err((
                    node.id,
                    format!("there is no variable {name}; there are {known}"),
                ));
            }
            Expr::Call(call) if !is_declared(call, context) => {
                let what = if call.target.is_some() {
                    "method"
                } else {
                    "function"
                };
                return Err((node.id, format!("there is no {what} {}", call.func_name)));
            }
            Expr::Literal(LiteralValue::String(text)) => {
                self.names.insert(text.inner().to_owned());
                Vec::new()
            }
            Expr::Select(select) => {
                self.names.insert(select.field.clone());
                vec![&select.operand]
            }
            Expr::Call(call) => call
                .target
                .as_deref()
                .into_iter()
                .chain(&call.args)
                .collect(),
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => map
                .entries
                .iter()
                .flat_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                    EntryExpr::StructField(field) => vec![&field.value],
                })
                .collect(),
            Expr::Comprehension(it) => {
                self.visit(&it.iter_range, scope, context)?;
                let outer = scope.len();
                scope.extend(
                    [&it.accu_var]
                        .into_iter()
                        .chain(&it.iter_var2)
                        .chain([&it.iter_var])
                        .map(String::as_str),
                );
                for part in [&it.loop_cond, &it.loop_step, &it.result] {
                    self.visit(part, scope, context)?;
                }
                scope.truncate(outer);
                Vec::new()
            }
            _ => Vec::new(),
        };
        children
            .into_iter()
            .try_for_each(|child| self.visit(child, scope, context))
    }
}

/// The interpreter keeps its functions to itself, so this makes the call, with nulls.
fn is_declared(call: &CallExpr, context: &Context) -> bool {
    let null = || IdedExpr {
        id: 0,
        expr: Expr::Literal(LiteralValue::Null),
    };
    let is_namespace = |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if ["optional", "strings"].contains(&name.as_str()));
    let call = CallExpr {
        func_name: call.func_name.clone(),
        target: call.target.clone().map(|target| {
            if is_namespace(&target) {
                target
            } else {
                null().into()
            }
        }),
        args: call.args.iter().map(|_| null()).collect(),
    };
    let probe = IdedExpr {
        id: 0,
        expr: Expr::Call(call),
    };
    // An operator comes from the grammar, and not from a name.
    let is_operator =
        matches!(&probe.expr, Expr::Call(call) if !call.func_name.starts_with(char::is_alphabetic));
    is_operator
        || !matches!(
            context.resolve(&probe),
            Err(ExecutionError::UndeclaredReference(_))
        )
}
