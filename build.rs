//! Lists the catalog's files, so that adding a scaler is adding a file.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let catalog = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("src/engine/catalog");
    for folder in ["scalers", "fragments"] {
        println!("cargo::rerun-if-changed=src/engine/catalog/{folder}");
        let mut list = String::from("&[\n");
        let mut paths = fs::read_dir(catalog.join(folder))?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "yaml"));
        paths.sort();
        for path in &paths {
            let name = path.file_stem().unwrap_or_default();
            // No absolute path: the list outlives a move of the checkout with its `target`.
            let file = format!("/src/engine/catalog/{folder}/{}.yaml", name.display());
            let file = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), {file:?})"#);
            writeln!(list, "({name:?}, include_str!({file})),")?;
        }
        list.push(']');
        fs::write(
            Path::new(&env::var("OUT_DIR")?).join(format!("{folder}.rs")),
            list,
        )?;
    }
    Ok(())
}
