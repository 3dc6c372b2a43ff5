//! Imports point toward the engine, which does no I/O.

use std::{fs, path::Path};

/// The files under `src/<module>` that hold any of these paths.
fn offenders(module: &str, forbidden: &[&str]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(module);
    let files = walkdir::WalkDir::new(root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let mut found = Vec::new();
    for path in sources.filter(|path| !path.to_string_lossy().contains("/tests")) {
        let text = fs::read_to_string(&path).unwrap();
        let starts_a_word =
            |at: usize| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let used = forbidden
            .iter()
            .filter(|name| text.match_indices(**name).any(|(at, _)| starts_a_word(at)));
        found.extend(used.map(|name| format!("{} uses {name}", path.display())));
    }
    found
}

#[test]
fn the_engine_is_pure() {
    let crates = [
        "kube::",
        "k8s_openapi::",
        "axum::",
        "hyper::",
        "tokio::",
        "std::fs",
        "std::net",
        "std::env",
    ];
    // `use crate::{` would mean that a second module is imported beside the engine.
    let modules = [
        "crate::{",
        "crate::audit",
        "crate::cli",
        "crate::cluster",
        "crate::config",
        "crate::files",
        "crate::report",
        "crate::rotator",
        "crate::server",
        "crate::webhook",
        "crate::yaml",
    ];
    assert_eq!(
        offenders("engine", &[&crates[..], &modules].concat()),
        [""; 0]
    );
}

#[test]
fn serving_knows_nothing_of_keda() {
    for module in ["rotator", "server"] {
        assert_eq!(
            offenders(module, &["engine::", "cluster::", "crate::webhook"]),
            [""; 0]
        );
    }
}

#[test]
fn the_search_finds_what_is_there() {
    assert!(!offenders("cluster", &["tokio::"]).is_empty());
}
