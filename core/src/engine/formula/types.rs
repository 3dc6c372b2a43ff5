//! The types that expr refuses before it runs anything, so also in a branch that is never taken.

use super::{
    Problem,
    parse::{Node, is_comparison},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    Float,
    Bool,
    List,
    /// Known only once it runs.
    Any,
}

use Type::{Any, Bool, Float, Int, List};

pub fn of<'a>(node: &Node<'a>, names: &mut Vec<(&'a str, Type)>) -> Result<Type, Problem<'a>> {
    Ok(match node {
        Node::Int(_) => Int,
        Node::Float(_) => Float,
        Node::Bool(_) => Bool,
        Node::Nil | Node::Name("#") => Any,
        Node::Name(name) => names
            .iter()
            .rfind(|(known, _)| known == name)
            .map_or(Float, |bound| bound.1),
        Node::List(items) | Node::Call(_, items) => {
            for item in items {
                of(item, names)?;
            }
            if matches!(node, Node::List(_)) {
                List
            } else {
                Any
            }
        }
        Node::Prefix(operator, operand) => match (*operator, of(operand, names)?) {
            ("!" | "not", Bool | Any) => Bool,
            ("+" | "-", number @ (Int | Float | Any)) => number,
            _ => return Err(Problem::Mismatch(operator)),
        },
        Node::Operations(first, rest) => {
            let (mut left, mut compared) = (of(first, names)?, None);
            for (operator, operand) in rest {
                let right = of(operand, names)?;
                // `a < b < c` compares `b` with `c`.
                let own = compared.filter(|_| is_comparison(operator)).unwrap_or(left);
                left = of_operation(operator, own, right).ok_or(Problem::Mismatch(operator))?;
                compared = is_comparison(operator).then_some(right);
            }
            left
        }
        Node::Choice(parts) => match [
            of(&parts[0], names)?,
            of(&parts[1], names)?,
            of(&parts[2], names)?,
        ] {
            [Bool | Any, one, other] => {
                if one == other {
                    one
                } else {
                    Any
                }
            }
            _ => return Err(Problem::Mismatch("?")),
        },
        Node::Let(name, parts) => {
            let value = of(&parts[0], names)?;
            names.push((name, value));
            let result = of(&parts[1], names);
            names.pop();
            result?
        }
    })
}

fn of_operation(operator: &str, left: Type, right: Type) -> Option<Type> {
    let are = |types: &[Type]| {
        [left, right]
            .iter()
            .all(|own| *own == Any || types.contains(own))
    };
    let are_numbers = are(&[Int, Float]);
    match operator {
        "??" => Some(if left == right { left } else { Any }),
        "or" | "||" | "and" | "&&" => are(&[Bool]).then_some(Bool),
        "==" | "!=" => (are_numbers || are(&[Bool]) || are(&[List])).then_some(Bool),
        "in" => matches!(right, List | Any).then_some(Bool),
        ".." => are(&[Int]).then_some(List),
        "%" => are(&[Int]).then_some(Int),
        _ if !are_numbers => None,
        "/" | "**" | "^" => Some(Float),
        _ if is_comparison(operator) => Some(Bool),
        _ if left == Any || right == Any => Some(Any),
        _ => Some(if left == right { left } else { Float }),
    }
}
