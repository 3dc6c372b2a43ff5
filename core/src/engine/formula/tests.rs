use super::*;

fn variables(text: &str) -> Result<Vec<&str>, Problem<'_>> {
    let formula = Formula::parse(text)?;
    formula.check().map(|()| formula.variables)
}

#[test]
fn finds_the_variables() {
    for (formula, expected) in [
        ("(a + b_2) / 2.5e1", &["a", "b_2"][..]),
        (
            "a > 0 and not (b <= .5) ? -a ** 2 : max(a, b, 1_000)",
            &["a", "b", "a", "a", "b"],
        ),
        ("let total = a + b; total > 9 ? total : 0", &["a", "b"]),
        ("primary ?? backup ?? nil", &["primary", "backup"]),
        ("sum([count, größe,])", &["count", "größe"]),
        ("2 * a ?? 0 + b", &["a", "b"]),
        ("queue-depth", &["queue", "depth"]),
    ] {
        assert_eq!(variables(formula).as_deref(), Ok(expected), "{formula}");
    }
}

#[test]
fn says_where_a_formula_breaks() {
    for (formula, token) in [
        ("a +", None),
        ("(a", None),
        ("a ? b", None),
        ("a b", Some("b")),
        ("a * / b", Some("/")),
        ("a)", Some(")")),
        ("a = 1", Some("=")),
        ("a @ b", Some("@")),
    ] {
        assert_eq!(
            variables(formula),
            Err(Problem::Unexpected(token)),
            "{formula}"
        );
    }
    assert_eq!(variables("avg(a, b)"), Err(Problem::UnknownFunction("avg")));
    assert_eq!(variables("a + 1 > b"), Err(Problem::NotANumber));
    assert_eq!(variables("a ?? 0 + b"), Err(Problem::AfterCoalescing("+")));
}

#[test]
fn gives_up_on_the_rest_of_the_language() {
    let deep = format!("{}a{}", "(".repeat(9999), ")".repeat(9999));
    for formula in [
        "reduce([a, b], #acc + #)",
        "$env['a-b']",
        "a | abs()",
        "if a > 1 { 1 } else { 0 }",
        "[a][0]",
        "a // note",
        "a not in [1]",
        "a) + (b",
        "a,",
        &deep,
    ] {
        assert_eq!(variables(formula), Err(Problem::Unsupported), "{formula}");
    }
}

#[test]
fn a_type_that_keda_refuses_is_found_in_any_branch() {
    for (formula, at) in [
        ("a ? 1 : 2", "?"),
        ("a % 2", "%"),
        ("a && b ? 1 : 0", "&&"),
        ("(a > 1) + 1", "+"),
        ("!a ? 1 : 0", "!"),
        ("a > 0 ? (b ? 1 : 2) : 3", "?"),
        ("(a ?? 0) % 2", "%"),
        ("ceil(a, 2)", "ceil"),
    ] {
        assert_eq!(variables(formula), Err(Problem::Mismatch(at)), "{formula}");
    }
}

#[test]
fn values_are_those_of_expr() {
    for (formula, expected) in [
        ("(a + b) / 2", 5.5),
        ("7 / 2", 3.5),
        ("int(a) % 3", 2.0),
        ("-2 ** 2", -4.0),
        ("2 ** 3 ** 2", 512.0),
        ("a - b - 1", 4.0),
        ("1 < b < a ? 1 : 0", 1.0),
        ("9 < b < a ? 1 : 0", 0.0),
        ("failed ?? b", 3.0),
        ("a > 5 && b > 5 ? 1 : a == 8 ? 2 : 3", 2.0),
        ("count([a, b], {# > 4})", 1.0),
        ("sum(filter([a, b, 1], # > 2))", 11.0),
        ("let c = a * 2; max(c, b)", 16.0),
        ("median([a, b, 100])", 8.0),
        ("b in 1..3 ? ceil(a / 3) : 0", 3.0),
    ] {
        let value = |name: &str| {
            [("a", 8.0), ("b", 3.0)]
                .iter()
                .find(|own| own.0 == name)
                .map(|own| own.1)
        };
        let parsed = Formula::parse(formula).unwrap();
        assert_eq!(
            (parsed.check(), parsed.evaluate(&value)),
            (Ok(()), Ok(Some(expected))),
            "{formula}"
        );
    }
}

#[test]
fn a_long_sum_and_nested_predicates_end() {
    let sum = vec!["a"; 10_000].join("+");
    assert_eq!(
        Formula::parse(&sum).unwrap().evaluate(&|_| Some(1.0)),
        Ok(Some(10_000.0))
    );
    let nested = format!("{}1{}", "sum(1..999, ".repeat(9), ")".repeat(9));
    assert_eq!(
        Formula::parse(&nested).unwrap().evaluate(&|_| None),
        Err(Problem::Unsupported)
    );
}
