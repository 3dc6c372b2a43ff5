//! The Action's scripts, the installer and the krew manifest, against a release that is made in a folder.

use std::{
    env, fs,
    net::TcpStream,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde_json::Value;

use crate::harness::{
    Outcome, ROOT, Tool, eventually, free_address,
    process::{Process, command},
    scratch,
};

const ARCHIVE: &str = "scaleguard-x86_64-unknown-linux-musl.tar.gz";
const FILES: &str = concat!("releases/download/v", env!("CARGO_PKG_VERSION"));

/// A folder that is laid out as a repository's URLs are.
static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let repository = scratch();
    let step = |name: &str, args: &[&str]| {
        let script = script(&format!("release/{name}"));
        script.args([repository.join(FILES)]).args(args).ok();
    };
    let binary = env!("CARGO_BIN_EXE_scaleguard");
    step("archive", &["x86_64-unknown-linux-musl", binary]);
    step("krew", &[&format!("file://{}", repository.display())]);
    step("checksums", &[]);
    repository
});

fn script(name: &str) -> Tool {
    Tool::new(&format!("{ROOT}/scripts/{name}"))
}

/// Runs the Action's first step. Also returns what it added to `PATH`.
fn install(repository: &Path, version: &str) -> (Outcome, String) {
    let temp = scratch();
    let outcome = script("action/install")
        .env("REPOSITORY_URL", format!("file://{}", repository.display()))
        .env("VERSION", version)
        .env("RUNNER_TEMP", &temp)
        .env("GITHUB_PATH", temp.join("path"))
        .run();
    let added = fs::read_to_string(temp.join("path")).unwrap_or_default();
    (outcome, added.trim_end().into())
}

fn path_with(folder: &str) -> String {
    format!("{folder}:{}", env::var("PATH").unwrap())
}

#[test]
fn the_action_installs_the_release_and_annotates_findings() {
    let (outcome, added) = install(&REPOSITORY, "");
    outcome.ok();
    let check = |paths: &str, args: &str| {
        let check = script("action/check").env("PATH", path_with(&added));
        check.env("PATHS", paths).env("ARGS", args).run()
    };
    let flags = "--deny-unchecked\n--keda-version 2.20";
    check("examples/worker.yaml\nexamples/fixed.yaml\n", flags).ok();
    let broken = check("examples/worker.yaml\nexamples/broken.yaml", flags);
    assert_eq!(broken.says("::error title=auth-not-found,").code, Some(1));

    let (folder, summary) = (scratch(), scratch().join("summary.md"));
    for command in [
        "init",
        "-c user.name=test -c user.email=test@example.com commit --allow-empty --message=test",
    ] {
        Tool::new("git")
            .args(["-C"])
            .args([&folder])
            .args(command.split(' '))
            .ok();
    }
    fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/broken.yaml"),
        folder.join("a.yaml"),
    )
    .unwrap();
    let diff = script("action/check")
        .env("PATH", path_with(&added))
        .env("GITHUB_STEP_SUMMARY", &summary);
    let diff = diff
        .env("PATHS", &folder)
        .env("ARGS", "")
        .env("BASE", "HEAD")
        .run();
    assert_eq!(diff.says("::error title=auth-not-found,").code, Some(1));
    assert!(fs::read_to_string(summary).unwrap().contains("| added |"));

    // Inputs arrive as they were written.
    check("a b $HOME", "").says("a b $HOME");
    check("examples", "--keda-version exam*").says("exam*");
}

#[test]
fn the_action_installs_nothing_that_it_cannot_verify() {
    let copy = scratch();
    let files = copy.join(FILES);
    fs::create_dir_all(&files).unwrap();
    symlink(REPOSITORY.join(FILES).join(ARCHIVE), files.join(ARCHIVE)).unwrap();
    let refuses = |version, cause| {
        let (outcome, added) = install(&copy, version);
        assert!(!outcome.says(cause).succeeded());
        assert_eq!(added, "");
    };
    refuses("latest", "the version must look like");
    refuses("", "cannot download");
    for sums in [String::new(), format!("{:064}  {ARCHIVE}\n", 0)] {
        fs::write(files.join("SHA256SUMS"), sums).unwrap();
        refuses("", "does not match SHA256SUMS");
    }
}

#[test]
fn a_clone_at_a_release_downloads_it_and_any_other_is_built() {
    let (site, address) = (scratch(), free_address());
    let sh = |script: &str| {
        let sh = Tool::new("sh").args(["-ec", &format!("cd \"$0\"\n{script}")]);
        sh.args([&site, Path::new(ROOT), &REPOSITORY]).run()
    };
    let git = "git -c user.name=test -c user.email=test@example.com";
    let version = env!("CARGO_PKG_VERSION");
    sh(&format!(
        r#"git init --quiet source
        cp -R "$1/scripts" "$1/Cargo.toml" source
        git -C source add .
        {git} -C source commit --message=release
        {git} -C source tag --message=release v{version}
        {git} -C source commit --allow-empty --message=later
        git clone --bare source scaleguard.git
        git -C scaleguard.git update-server-info
        ln -s "$2" scaleguard
        mkdir mock
        printf '#!/bin/sh\necho cargo "$@"' > mock/cargo
        chmod +x mock/cargo"#
    ))
    .ok();
    let mut serve = command("python3");
    serve.args(["-m", "http.server", "--bind=127.0.0.1"]);
    serve.arg(address.port().to_string()).current_dir(&site);
    let _server = Process::spawn(&mut serve, &scratch().join("log"));
    eventually("it serves", || TcpStream::connect(address).is_ok());

    let clone = format!("git clone http://{address}/scaleguard.git");
    sh(&format!(
        "{clone} later; PATH=$0/mock:$PATH later/scripts/install prefix"
    ))
    .ok()
    .says("cargo install --locked");
    sh(&format!(
        "{clone} --branch v{version} tag; tag/scripts/pre-commit --version"
    ))
    .ok()
    .says(&format!("scaleguard {version}"));
}

#[test]
fn the_krew_manifest_leads_to_a_kubectl_plugin() {
    let read = |name| fs::read_to_string(REPOSITORY.join(FILES).join(name)).unwrap();
    let manifest: Value = serde_saphyr::from_str(&read("scaleguard.yaml")).unwrap();
    let [platform] = &manifest["spec"]["platforms"].as_array().unwrap()[..] else {
        panic!("the release has one archive: {manifest}");
    };
    let [uri, sha256, bin] = ["uri", "sha256", "bin"].map(|key| platform[key].as_str().unwrap());
    assert!(read("SHA256SUMS").contains(&format!("{sha256}  {ARCHIVE}\n")));

    // What krew does: unpack the archive, and link `bin` under the plugin's name.
    let folder = scratch();
    let tar = Tool::new("tar").args(["-xzf", uri.strip_prefix("file://").unwrap(), "-C"]);
    tar.args([&folder]).ok();
    let name = manifest["metadata"]["name"].as_str().unwrap();
    symlink(bin, folder.join(format!("kubectl-{name}"))).unwrap();
    let kubectl = Tool::new("sh").args(["-c", "PATH=$0:$PATH kubectl scaleguard why --help"]);
    let help = kubectl.args([&folder]).ok();
    help.says("Usage: kubectl scaleguard why");
}
