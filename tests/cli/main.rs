//! The command line, as its users see it.

mod check;
mod fix;
mod formats;
mod gates;
mod manual;
mod repositories;
mod saved;
mod schema;
mod simulate;

use std::{
    ffi::OsString,
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_scaleguard");

const VALID: &str = r#"apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.example.com:9090
        query: sum(up)
        threshold: "5"
"#;

const WORKLOAD: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  template:
    spec:
      containers:
        - name: worker
          image: worker
";

/// One object with its workload, and nothing wrong.
fn valid() -> String {
    format!("{VALID}{WORKLOAD}")
}

/// The same with one error, on line 13, that `fix` can correct.
fn unquoted() -> String {
    valid().replace("\"5\"", "5")
}

/// A scratch folder to run commands in.
struct Project {
    folder: TempDir,
    /// `PATH`, which is otherwise not set.
    search_path: Option<OsString>,
}

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            search_path: None,
        }
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments.split(' '))
            .current_dir(self.folder.path())
            .env_clear()
            .envs(self.search_path.iter().map(|path| ("PATH", path)));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Each finding of `check`, as `severity rule file:line:column`.
    fn findings(&self, arguments: &str) -> Vec<String> {
        let report = self.run(&format!("check --output json {arguments}")).json();
        let describe = |finding: &Value| {
            let [severity, rule, file] =
                ["severity", "rule", "file"].map(|field| finding[field].as_str().unwrap());
            format!(
                "{severity} {rule} {file}:{}:{}",
                finding["line"], finding["column"]
            )
        };
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    fn transcript(&self) -> String {
        format!("{}{}[exit {}]", self.stdout, self.stderr, self.code)
    }
}
