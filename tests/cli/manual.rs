//! The commands that describe scaleguard itself.

use insta::assert_snapshot;

use crate::Project;

#[test]
fn explain_shows_a_bad_and_a_good_example() {
    assert_snapshot!(Project::new().run("explain missing-field").transcript());
}

#[test]
fn explain_describes_a_scaler_and_a_cause() {
    let explain = |topic| Project::new().run(&format!("explain {topic}")).transcript();
    assert_snapshot!(["redis", "cooling-down"].map(explain).join("\n\n"));
}

#[test]
fn rules_lists_each_on_a_line() {
    let list = Project::new().run("rules").stdout;
    assert_snapshot!(Vec::from_iter(list.lines().take(8)).join("\n"));
}

/// The help is the reference of the flags, whose names later releases keep.
#[test]
fn each_command_has_its_help() {
    let help = |command: &str| Project::new().run(format!("help {command}").trim()).stdout;
    let overview = help("");
    let commands = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next());
    let helps = commands.filter(|command| *command != "help").map(help);
    assert_snapshot!(Vec::from_iter([overview.clone()].into_iter().chain(helps)).join("\n---\n"));
}

#[test]
fn every_listed_rule_is_explained() {
    let project = Project::new();
    let list = project.run("rules").stdout;
    let ids: Vec<_> = list
        .lines()
        .map_while(|line| line.split_whitespace().next())
        .collect();
    assert!(ids.contains(&"auth-not-found"), "{list}");
    for id in ids {
        assert!(
            project.run(&format!("explain {id}")).stdout.starts_with(id),
            "{id}"
        );
    }
}

#[test]
fn explain_knows_scalers_and_slips() {
    let project = Project::new();
    assert!(project.run("explain rabbitmq").stdout.contains("queueName"));
    let expected =
        "error: no rule or scaler is named \"rabitmq\"; did you mean \"rabbitmq\"?\n[exit 2]";
    assert_eq!(project.run("explain rabitmq").transcript(), expected);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            Project::new()
                .run(&format!("completions {shell}"))
                .stdout
                .contains("deny-warnings"),
            "{shell}"
        );
    }
}

#[cfg(unix)]
#[test]
fn as_a_kubectl_plugin_it_goes_by_that_name() {
    let project = Project::new();
    let plugin = project.path("kubectl-scaleguard");
    std::os::unix::fs::symlink(crate::BINARY, &plugin).unwrap();
    let help = std::process::Command::new(plugin)
        .args(["check", "--help"])
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(help)
            .unwrap()
            .contains("Usage: kubectl scaleguard check")
    );
}
