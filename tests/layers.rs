//! Imports point toward the engine, which does no I/O, and go in no circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The path of a module: `["a", "b"]` for `a/b.rs` and for `a/b/mod.rs`.
type Module = Vec<String>;

/// The code of each module, without its tests and comments.
struct Tree(BTreeMap<Module, String>);

impl Tree {
    fn of_project() -> Self {
        let files = ["core/src", "src"].into_iter().flat_map(|folder| {
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
            ignore::Walk::new(&root).filter_map(move |entry| {
                let path = entry.unwrap().into_path();
                let name = path.strip_prefix(&root).ok()?.to_str()?;
                let name = name.strip_suffix(".rs")?.to_owned();
                Some((name, fs::read_to_string(&path).unwrap()))
            })
        });
        Self::of(files)
    }

    fn of(files: impl Iterator<Item = (String, String)>) -> Self {
        let modules = files.map(|(name, text)| {
            let parts = name
                .split('/')
                .filter(|part| !["mod", "lib"].contains(part));
            (Module::from_iter(parts.map(String::from)), code(&text))
        });
        let is_test = |part: &String| part == "tests" || part == "testing";
        Self(BTreeMap::from_iter(
            modules.filter(|(module, _)| !module.iter().any(is_test)),
        ))
    }

    /// What follows `root::` anywhere in a top-level module.
    fn named_after(&self, root: &str, top: &str) -> BTreeSet<String> {
        let within = (self.0.iter()).filter(|(module, _)| module.starts_with(&[top.into()]));
        let paths = within.flat_map(|(_, code)| paths_after(&format!("{root}::"), code));
        paths.map(|path| words(&path)[0].to_owned()).collect()
    }

    /// The child of a folder that has this name, or from which the folder's `mod.rs` takes it.
    fn child(&self, folder: &[String], name: &str) -> Option<Module> {
        let named = |name: &str| {
            Some([folder, &[name.into()]].concat()).filter(|child| self.0.contains_key(child))
        };
        named(name).or_else(|| {
            let imports = paths_after("use ", &self.0[folder]);
            let mut imports = imports.iter().map(|path| words(path));
            named(imports.find(|words| words.last() == Some(&name))?[0])
        })
    }

    /// Each pair of siblings where the first, or a module inside it, names the second.
    fn imports(&self) -> BTreeSet<(Module, Module)> {
        let mut imports = BTreeSet::new();
        for (module, code) in &self.0 {
            for (root, start) in [("crate::", 0), ("super::", module.len().saturating_sub(1))] {
                for path in paths_after(root, code) {
                    let mut depth = start;
                    for word in words(&path) {
                        if word == "super" {
                            depth -= 1;
                        } else if module.get(depth).is_some_and(|own| own == word) {
                            depth += 1;
                        } else {
                            let from = module.get(..=depth).map(Module::from);
                            imports.extend(from.zip(self.child(&module[..depth], word)));
                            break;
                        }
                    }
                }
            }
        }
        imports.retain(|(from, to)| from != to);
        imports
    }

    /// Public functions, constants and types whose name is written only once.
    fn unused(&self) -> Vec<&str> {
        let all = Vec::from_iter(self.0.values().flat_map(|code| words(code)));
        let mut counts = BTreeMap::<_, usize>::new();
        all.iter()
            .for_each(|word| *counts.entry(word).or_default() += 1);
        let names = all.windows(3).filter_map(|words| match words {
            [
                "pub",
                "fn" | "const" | "static" | "struct" | "enum" | "type",
                name,
            ] => Some(name),
            _ => None,
        });
        Vec::from_iter(names.filter(|name| counts[name] == 1).copied())
    }

    /// Takes away each import that starts or ends a chain, until only circles remain.
    fn circles(&self) -> Vec<String> {
        let mut left = self.imports();
        while let Some(end) = left.iter().find(|(from, to)| {
            left.iter().all(|other| other.1 != *from) || left.iter().all(|other| other.0 != *to)
        }) {
            left.remove(&end.clone());
        }
        let show = |(from, to): (Module, Module)| format!("{} -> {}", from.join("/"), to.join("/"));
        left.into_iter().map(show).collect()
    }
}

/// Relies on rustfmt: an item ends on a line that is indented as its attribute is.
fn code(text: &str) -> String {
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let (mut lines, mut code) = (text.lines(), String::new());
    while let Some(line) = lines.next() {
        let indent = |line: &str| line.len() - line.trim_start().len();
        if ["#[cfg(test)]", "#[cfg(any(test, "]
            .iter()
            .any(|start| line.trim().starts_with(start))
        {
            lines.find(|last| indent(last) == indent(line) && last.ends_with([';', '}', ',']));
        } else if !line.trim_start().starts_with("//") {
            code.extend([line, "\n"]);
        }
    }
    code
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(path: &str) -> Vec<&str> {
    let words = path.split(|character| !is_in_word(character));
    Vec::from_iter(words.filter(|word| !["", "self"].contains(word)))
}

/// The paths that follow each `start` in the code: `a::c`, `a::d` and `b` for `{a::{c, d}, b}`.
fn paths_after(start: &str, code: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for (at, _) in code.match_indices(start) {
        if code[..at].ends_with(is_in_word) || code[..at].ends_with("::") {
            continue;
        }
        let (mut path, mut groups) = (String::new(), Vec::new());
        for character in code[at + start.len()..].chars() {
            match character {
                '{' if path.is_empty() || path.ends_with("::") => groups.push(path.clone()),
                ',' if !groups.is_empty() => {
                    paths.push(std::mem::replace(&mut path, groups.last().unwrap().clone()));
                }
                '}' if !groups.is_empty() => drop(groups.pop()),
                ' ' | '\n' | ':' => path.push(character),
                _ if is_in_word(character) || !groups.is_empty() => path.push(character),
                _ => break,
            }
        }
        paths.push(path);
    }
    paths.retain(|path| !words(path).is_empty());
    paths
}

#[test]
fn the_engine_is_pure() {
    let tree = Tree::of_project();
    assert_eq!(
        Vec::from_iter(tree.named_after("crate", "engine")),
        ["engine"]
    );
    for library in ["kube", "k8s_openapi", "axum", "hyper", "tokio", "rayon"] {
        assert!(tree.named_after(library, "engine").is_empty(), "{library}");
    }
    let imports = tree.named_after("std", "engine");
    for name in ["fs", "net", "env", "process", "thread"] {
        assert!(!imports.contains(name), "std::{name}");
    }
}

#[test]
fn serving_knows_nothing_of_keda() {
    let tree = Tree::of_project();
    for module in ["rotator", "server"] {
        let imports = tree.named_after("crate", module);
        for name in ["engine", "cluster", "webhook", "monitor", "config"] {
            assert!(!imports.contains(name), "{module} imports {name}");
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let circles = Tree::of_project().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

/// The compiler does not report what one crate exports and the other never uses.
#[test]
fn nothing_is_exported_in_vain() {
    assert_eq!(Tree::of_project().unused(), [""; 0]);
    let code = "pub fn used() {} pub fn idle() { used() }";
    let tree = Tree::of([("a".into(), code.into())].into_iter());
    assert_eq!(tree.unused(), ["idle"]);
}

#[test]
fn the_search_finds_what_is_there() {
    let code = "use crate::{a::{c, d}, b}; use other_crate::e; crate::f::g(h, i)";
    let paths = paths_after("crate::", code);
    let paths = Vec::from_iter(paths.iter().map(|path| words(path).join("::")));
    assert_eq!(paths, ["a::c", "a::d", "b", "f::g"]);
    assert!(
        !Tree::of_project()
            .named_after("tokio", "cluster")
            .is_empty()
    );
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let circles_with = |code: &str| {
        let files = [
            ("lib", ""),
            ("top/mod", "pub use self::a::{A, B as Renamed}; struct Own;"),
            ("top/a", "use super::{Own, b};"),
            ("top/b/mod", ""),
            ("top/b/inner", code),
            ("top/b/tests", "use crate::top::a;"),
            ("other", "use crate::top::A;"),
        ];
        Tree::of(
            files
                .map(|(name, code)| (name.into(), code.into()))
                .into_iter(),
        )
        .circles()
    };
    for code in [
        "use super::super::a::A;",
        "use super::super::{Own, A};",
        "use crate::top::{\n    Own,\n    a::{self, B},\n};",
        "fn f() -> crate::top::Renamed {}",
        "#[cfg(test)]\nmod fake;\nuse crate::top::A;",
    ] {
        assert_eq!(
            circles_with(code),
            ["top/a -> top/b", "top/b -> top/a"],
            "{code}"
        );
    }
    assert_eq!(
        circles_with("use crate::other;"),
        ["other -> top", "top -> other"]
    );
    for code in [
        "use crate::top::Own;",
        "/// See [`crate::top::A`].",
        "#[cfg(test)]\nfn f() {\n    g();\n    crate::top::a::f();\n}",
        "#[cfg(test)]\nmod tests {\n    use crate::top::A;\n}",
    ] {
        assert_eq!(circles_with(code), [""; 0], "{code}");
    }
}
