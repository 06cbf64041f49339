//! The cases under `examples/cases`. The command refuses one whose call does not end as it says,
//! or that names a tool or a value which is not there, so a run proves each of those.

use std::fs;

use toolfix_tests::assert_has;

use super::{ScriptedModel, says};
use crate::programs::{Run, SERVERS};

/// Some words that the answers to each sort of case must have.
const SORTS: [(&str, &[&str]); 8] = [
    ("arguments", &["Invalid arguments"]),
    ("not found", &["no ", "Nobody", "handle is unknown"]),
    ("rates", &["HTTP 429", "over the limit"]),
    ("credentials", &["Access was denied"]),
    ("timeouts", &["HTTP 504", "did not finish"]),
    ("tickets", &["wait_for_result"]),
    ("pages", &["cursor"]),
    ("files", &["`path`: "]),
];

fn check(example: &str, splits: &[&str]) {
    for split in splits {
        let root = env!("CARGO_MANIFEST_DIR");
        let cases = fs::read(format!("{root}/../examples/cases/{split}/{example}.jsonc")).unwrap();
        let model = ScriptedModel::with(vec![says("It failed.")]);
        let mut command = model.command(cases, &["--format=json", "--threshold=0"]);
        let run = Run::of(command.args(["--", SERVERS, "staged", example]));
        assert_eq!(run.code, Some(0), "{run:#?}");
        for trial in run.json()["trials"].as_array().unwrap() {
            let (name, answer) = (&trial["case"], trial["answer"].as_str().unwrap());
            let is_its_sort = |(sort, _): &(&str, _)| name.as_str().unwrap().starts_with(sort);
            let (sort, signs) = SORTS.into_iter().find(is_its_sort).unwrap();
            let has_a_sign = signs.iter().any(|sign| answer.contains(sign));
            assert!(has_a_sign, "{name}: {answer}");
            if sort != "pages" {
                assert_has(answer, "\nFix: ");
            }
        }
    }
}

#[test]
fn each_case_meets_its_failure_on_the_tour() {
    check("tour", &["tuning", "held-out"]);
}

#[test]
fn each_case_meets_its_failure_on_the_tracker() {
    check("tracker", &["tuning", "held-out", "confirming"]);
}

#[test]
fn each_case_meets_its_failure_on_the_workbench() {
    check("workbench", &["tuning", "held-out", "confirming"]);
}
