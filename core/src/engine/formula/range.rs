//! The least and the most that a formula can give. Both may be too wide, and neither too narrow.

use super::parse::Node;

pub type Range = (f64, f64);

const ANY: Range = (f64::NEG_INFINITY, f64::INFINITY);

pub fn of<'a>(
    node: &Node<'a>,
    trigger: &dyn Fn(&str) -> Range,
    names: &mut Vec<(&'a str, Range)>,
) -> Range {
    let mut inner = |node| of(node, trigger, names);
    match node {
        Node::Int(number) => (*number as f64, *number as f64),
        Node::Float(number) => (*number, *number),
        Node::Name(name) => {
            let bound = names.iter().rfind(|(known, _)| known == name);
            bound.map_or_else(|| trigger(name), |bound| bound.1)
        }
        Node::Prefix("-", operand) => operation("-", (0.0, 0.0), inner(operand)),
        Node::Operations(first, rest) => {
            let first = inner(first);
            rest.iter().fold(first, |left, (operator, right)| {
                operation(operator, left, inner(right))
            })
        }
        Node::Choice(parts) => either(inner(&parts[1]), inner(&parts[2])),
        Node::Let(name, parts) => {
            let value = inner(&parts[0]);
            names.push((name, value));
            let result = of(&parts[1], trigger, names);
            names.pop();
            result
        }
        Node::Call(name, arguments) => match (*name, &arguments[..]) {
            ("count", [Node::List(items), _]) => (0.0, items.len() as f64),
            ("max" | "min", [Node::List(items)]) => extreme(name, items.iter().map(inner)),
            ("max" | "min", _) => extreme(name, arguments.iter().map(inner)),
            ("float", [number]) => inner(number),
            ("ceil" | "floor" | "round" | "int", [number]) => {
                let (least, most) = inner(number);
                (least.floor(), most.ceil())
            }
            _ => ANY,
        },
        _ => ANY,
    }
}

fn either(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

fn extreme(name: &str, ranges: impl Iterator<Item = Range>) -> Range {
    let pick = if name == "max" { f64::max } else { f64::min };
    ranges
        .reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1)))
        .unwrap_or(ANY)
}

fn operation(operator: &str, a: Range, b: Range) -> Range {
    let apply: fn(f64, f64) -> f64 = match operator {
        "??" => return either(a, b),
        "+" => |a, b| a + b,
        "-" => |a, b| a - b,
        // An infinite end stands for a large number, which zero still cancels.
        "*" => |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b },
        "/" if b.0 > 0.0 || b.1 < 0.0 => |a, b| a / b,
        _ => return ANY,
    };
    let corners = [
        apply(a.0, b.0),
        apply(a.0, b.1),
        apply(a.1, b.0),
        apply(a.1, b.1),
    ];
    // The other corners bound one that is undefined.
    let defined = corners.into_iter().filter(|corner| !corner.is_nan());
    defined
        .map(|corner| (corner, corner))
        .reduce(either)
        .unwrap_or(ANY)
}
