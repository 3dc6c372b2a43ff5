//! Values in a file that something fills in on the way to the cluster.

/// Flux and envsubst, SOPS, and argocd-vault-plugin.
const OPENINGS: [&str; 3] = ["${", "ENC[", "<path:"];

/// For a JSON Schema. It finds all that [`is_in`] does, and the actions of a Go template.
pub const PATTERN: &str = r"\$[{A-Z]|ENC\[|<path:|vault:.*#|ref\+|\{\{";

pub fn is_in(text: &str) -> bool {
    // Every value of every file comes here, and most have none of these.
    if !text.contains(['$', '[', ':']) {
        return false;
    }
    // envsubst needs no braces. `$gt` is MongoDB's, and `$1` a regular expression's.
    let is_variable = |rest: &str| {
        let name = rest
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default();
        name.len() > 2
            && name.starts_with(|c: char| c.is_ascii_uppercase())
            && !name.contains(char::is_lowercase)
    };
    // Bank-Vaults' `vault:path#key`, and not the address `vault:8200`.
    let is_vault_path = text.trim_start_matches('>').starts_with("vault:") && text.contains('#');
    let is_vals = text.split("ref+").skip(1).any(|rest| rest.contains("://"));
    OPENINGS.iter().any(|opening| text.contains(opening))
        || text.split('$').skip(1).any(is_variable)
        || is_vault_path
        || is_vals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_values_that_resemble_them() {
        let pattern = regex::Regex::new(PATTERN).unwrap();
        for text in [
            "${HOST:=a}",
            "http://$PROM_HOST:9090",
            "ENC[AES256_GCM,data:x]",
            "<path:kv/mq#url>",
            "vault:kv/data/mq#url",
            "ref+awssecrets://mq",
        ] {
            assert!(is_in(text), "{text}");
            assert!(pattern.is_match(text), "{text}");
        }
        for text in [
            "vault:8200",
            r#"{"$gt": 1}"#,
            "^jobs$",
            "$1",
            "$(HOST)",
            "a<b",
            "href+1",
        ] {
            assert!(!is_in(text), "{text}");
        }
    }
}
