//! Counts an expression's steps as it runs. The interpreter cannot, so calls that do are added to
//! the expression.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use cel::{
    Context, ExecutionError, FunctionContext, IdedExpr,
    common::{
        ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators},
        types::{CelInt, CelList, CelMap, CelString},
        value::{CowVal, Val},
    },
};

use crate::engine::placeholder;

/// For one rule on one object. A step is a value that is read or looped over, or 64 bytes of one.
pub const MOST_STEPS: usize = 200_000;
const BYTES_PER_STEP: usize = 64;

/// Each gives its first argument back, and counts its size, times the length of a second one.
/// No expression can spell these names. The first is for a value whose content decides the result.
const READ: &str = "@read";
const COUNT: &str = "@count";

/// What one run has done so far.
#[derive(Default)]
pub struct Meter {
    steps: AtomicUsize,
    has_read_placeholder: AtomicBool,
}

impl Meter {
    pub fn attach(context: &mut Context) -> Arc<Self> {
        type Function = Box<
            dyn for<'a, 'b> Fn(
                    &mut FunctionContext<'a, 'b>,
                ) -> Result<CowVal<'a, 'b>, ExecutionError>
                + Send
                + Sync,
        >;
        let meter = Arc::new(Self::default());
        for name in [READ, COUNT] {
            let meter = meter.clone();
            let function: Function = Box::new(move |call| {
                let factor = call.args.get(1).map_or(1, |factor| length(factor.as_ref()));
                let value = call.args.swap_remove(0);
                meter.count(value.as_ref(), factor, name == READ)?;
                Ok(value)
            });
            // It fails only on a name that is taken.
            _ = context.add_function(name, function);
        }
        meter
    }

    pub fn is_spent(&self) -> bool {
        self.steps.load(Relaxed) > MOST_STEPS
    }

    pub fn has_read_placeholder(&self) -> bool {
        self.has_read_placeholder.load(Relaxed)
    }

    fn count(&self, value: &dyn Val, factor: usize, is_read: bool) -> Result<(), ExecutionError> {
        let text = value
            .downcast_ref::<CelString>()
            .map_or("", CelString::inner);
        let steps = (1 + text.len() / BYTES_PER_STEP).saturating_mul(factor.max(1));
        self.steps.fetch_add(steps.min(MOST_STEPS + 1), Relaxed);
        if self.is_spent() {
            return Err(ExecutionError::InternalError(String::new()));
        }
        if is_read && placeholder::is_in(text) {
            self.has_read_placeholder.store(true, Relaxed);
        }
        let items = value
            .downcast_ref::<CelList>()
            .into_iter()
            .flat_map(CelList::inner);
        let values = value
            .downcast_ref::<CelMap>()
            .into_iter()
            .flat_map(|map| map.inner().values());
        items
            .chain(values)
            .try_for_each(|inner| self.count(inner.as_ref(), factor, is_read))
    }
}

fn length(value: &dyn Val) -> usize {
    match value.downcast_ref::<CelInt>() {
        Some(number) => *number.inner() as usize,
        None => value
            .downcast_ref::<CelString>()
            .map_or(1, |text| text.inner().len()),
    }
}

/// Makes `node` count each variable that it reads, and each collection that it loops over. The work
/// of an operator or a function is in proportion to those, but for the ones in [`factor`].
pub fn instrument(node: &mut IdedExpr, variables: &mut Vec<String>) {
    visit(node, variables, Some(READ));
}

/// `counter` is `None` for what a field or an item is taken from.
fn visit(node: &mut IdedExpr, variables: &mut Vec<String>, counter: Option<&str>) {
    let is_read = match &mut node.expr {
        Expr::Ident(name) => variables.contains(name),
        Expr::Select(select) => {
            visit(&mut select.operand, variables, None);
            true
        }
        Expr::Call(call) => {
            let name = call.func_name.as_str();
            let is_access = [
                operators::INDEX,
                operators::OPT_INDEX,
                operators::OPT_SELECT,
            ]
            .contains(&name);
            let factor = factor(call);
            let operands = call.target.as_deref_mut().into_iter().chain(&mut call.args);
            for (position, operand) in operands.enumerate() {
                visit(
                    operand,
                    variables,
                    (!is_access || position > 0).then_some(READ),
                );
            }
            if let Some((target, factor)) = call.target.as_deref_mut().zip(factor) {
                wrap(target, COUNT, Some(factor));
            }
            is_access
        }
        Expr::List(list) => {
            list.elements
                .iter_mut()
                .for_each(|item| instrument(item, variables));
            false
        }
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    instrument(&mut entry.key, variables);
                    instrument(&mut entry.value, variables);
                }
            }
            false
        }
        Expr::Comprehension(each) => {
            visit(&mut each.iter_range, variables, None);
            wrap(&mut each.iter_range, COUNT, None);
            // Not the accumulator, by which the interpreter knows the loops that it has a fast way for.
            variables.push(each.iter_var.clone());
            instrument(&mut each.loop_step, variables);
            variables.pop();
            false
        }
        _ => false,
    };
    if let Some(counter) = counter.filter(|_| is_read) {
        wrap(node, counter, None);
    }
}

/// By how much a function's work or result may exceed the size of its target.
fn factor(call: &CallExpr) -> Option<IdedExpr> {
    let times = |factor: i64| IdedExpr {
        id: 0,
        expr: Expr::Literal(LiteralValue::Int(factor.into())),
    };
    match call.func_name.as_str() {
        // A value for each byte, or a pattern to compile.
        "split" | "matches" => Some(times(BYTES_PER_STEP as i64)),
        "replace" => call.args.get(1).cloned(),
        "join" | "indexOf" | "lastIndexOf" => call.args.first().cloned(),
        _ => None,
    }
}

fn wrap(node: &mut IdedExpr, counter: &str, factor: Option<IdedExpr>) {
    let args = [std::mem::take(node)].into_iter().chain(factor).collect();
    node.expr = Expr::Call(CallExpr {
        func_name: counter.into(),
        target: None,
        args,
    });
}
