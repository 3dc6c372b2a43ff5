use proptest::{prelude::*, test_runner::RngSeed};
use regex::Regex;

use super::patterns::{classes, of_syntax};
use crate::engine::catalog::syntax::Syntax;

fn syntaxes() -> impl Iterator<Item = Syntax> {
    let others = [
        Syntax::IntRange,
        Syntax::Pair,
        Syntax::KafkaVersion,
        Syntax::Cron,
    ];
    Syntax::DIGESTED.into_iter().chain(others)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn a_pattern_allows_all_that_its_syntax_does(
        texts in prop::collection::vec(
            r"([0-9]{1,2}|[-+._=:e ]|0x1p4|Inf|nan|true|F|ms|µs|h|\n){1,5}|(TZ=UTC )? ?(\*[ \t]{1,2}){4}MON ?|[0-9](\.[0-9]){2,3}",
            2000,
        ),
    ) {
        for syntax in syntaxes() {
            let Some(pattern) = of_syntax(syntax) else { continue };
            let allowed = Regex::new(&format!("^[^!-~]*({pattern})[^!-~]*$")).unwrap();
            for text in texts.iter().filter(|text| syntax.accepts(text)) {
                prop_assert!(allowed.is_match(text), "{syntax:?} takes {text:?}");
            }
            for (pattern, range) in classes(syntax) {
                let class = Regex::new(pattern).unwrap();
                for number in texts.iter().filter(|text| class.is_match(text)).filter_map(|text| syntax.number(text)) {
                    prop_assert!(range.contains(&number), "{syntax:?}: {number} for {pattern}");
                }
            }
        }
    }
}
