//! One manifest, as people and tools save it.

use crate::{Project, unquoted};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

/// Each keeps lines and columns where they are.
fn ways_to_save(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    vec![
        crlf.clone().into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16(&crlf, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        text.trim_end().into(),
        text.replace('\n', " \t\n").into(),
        text.replace(": ", ":\t").into(),
        format!("{text}...\n---\n# the end\n---\n").into(),
        [text.as_bytes(), b"# caf\xE9\n"].concat(),
    ]
}

#[test]
fn check_reads_them_alike() {
    for bytes in ways_to_save(&unquoted()) {
        let findings = Project::new().with("a.yaml", &bytes).findings("a.yaml");
        assert_eq!(
            findings,
            ["error wrong-type a.yaml:13:9"],
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn fix_saves_each_as_it_was_saved() {
    for (before, after) in ways_to_save(&unquoted())
        .into_iter()
        .zip(ways_to_save(&crate::valid()))
    {
        let project = Project::new().with("a.yaml", before);
        assert_eq!(project.run("fix a.yaml").code, 0);
        let saved = std::fs::read(project.path("a.yaml")).unwrap();
        assert_eq!(
            saved.escape_ascii().to_string(),
            after.escape_ascii().to_string()
        );
    }
}

#[test]
fn what_kubectl_get_adds_is_no_fault() {
    let stored = "  creationTimestamp: \"2025-01-01T00:00:00Z\"\n  finalizers: [finalizer.keda.sh]\n  generation: 1\n  \
                  resourceVersion: \"7\"\n  uid: a\nstatus: {hpaName: a}\nspec:\n  advanced: {scalingModifiers: {}}\n";
    let items = crate::valid().replacen("spec:\n", stored, 1);
    let items: Vec<_> = items
        .split("---\n")
        .map(|item| format!("- {}\n", item.trim_end().replace('\n', "\n  ")))
        .collect();
    let list = format!(
        "apiVersion: v1\nitems:\n{}kind: List\nmetadata:\n  resourceVersion: \"\"\n",
        items.concat()
    );
    let outcome = Project::new().pipe(&list, "check --keda-version 2.20 -");
    assert_eq!(
        outcome.transcript(),
        "Checked 1 KEDA object in 1 file: no findings.\n[exit 0]"
    );
}
