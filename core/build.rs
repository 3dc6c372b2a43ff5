//! Turns the built-in data into JSON, which is far quicker to read at each start than YAML. The
//! catalog's folders are listed, so that adding a scaler is adding a file.

use std::{env, error::Error, fs, path::Path};

const FILES: [&str; 3] = [
    "catalog/bugs.yaml",
    "crd/shapes.yaml",
    "model/secrets/producers.yaml",
];
const FOLDERS: [&str; 2] = ["catalog/scalers", "catalog/fragments"];

fn main() -> Result<(), Box<dyn Error>> {
    let (engine, out) = (Path::new("src/engine"), env::var("OUT_DIR")?);
    let write = |source: &Path, extension, text: String| {
        println!("cargo::rerun-if-changed={}", source.display());
        let target = Path::new(&out).join(source.file_name().unwrap_or_default());
        fs::write(target.with_extension(extension), text)
    };
    for file in FILES.map(|file| engine.join(file)) {
        write(&file, "json", to_json(&file)?)?;
    }
    for folder in FOLDERS.map(|folder| engine.join(folder)) {
        let mut files = Vec::new();
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "yaml") {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                files.push((name.into_owned(), to_json(&path)?));
            }
        }
        files.sort();
        write(&folder, "rs", format!("&{files:?}"))?;
    }
    Ok(())
}

/// Keys keep their order.
fn to_json(path: &Path) -> Result<String, Box<dyn Error>> {
    let mut json = Vec::new();
    // A parameter may take the word `yes`.
    let (text, options) = (
        fs::read_to_string(path)?,
        serde_saphyr::options! { strict_booleans: true },
    );
    serde_saphyr::with_deserializer_from_str_with_options(&text, options, |yaml| {
        serde_transcode::transcode(yaml, &mut serde_json::Serializer::new(&mut json))
            .map_err(serde::de::Error::custom)
    })
    .map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(String::from_utf8(json)?)
}
