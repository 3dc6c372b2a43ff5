//! Runs kubectl, helm or the CLI to completion.

use std::{
    ffi::OsStr,
    io::{Seek, Write},
    process::Command,
};

use serde_json::Value;

use super::process::command;

#[must_use]
pub struct Tool(Command);

impl Tool {
    /// A program that knows of no cluster.
    pub fn new(program: &str) -> Self {
        Self(command(program))
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn stdin(mut self, text: &str) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.rewind().unwrap();
        self.0.stdin(file);
        self
    }

    pub fn run(mut self) -> Outcome {
        let output = self.0.output().unwrap();
        Outcome {
            command: self
                .0
                .get_args()
                .map(OsStr::to_string_lossy)
                .collect::<Vec<_>>()
                .join(" "),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Runs it, and insists that it succeeds.
    #[track_caller]
    pub fn ok(self) -> Outcome {
        self.run().ok()
    }
}

/// How a tool ended. Its assertions chain, and show all the output when they fail.
pub struct Outcome {
    command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.check(self.succeeded(), "success");
        self
    }

    /// It succeeded with no warning.
    #[track_caller]
    pub fn quiet(self) -> Self {
        self.check(
            self.succeeded() && !self.stderr.contains("Warning:"),
            "success with no warning",
        );
        self
    }

    /// It succeeded with a warning.
    #[track_caller]
    pub fn warned(self) -> Self {
        self.check(
            self.succeeded() && self.stderr.contains("Warning:"),
            "success with a warning",
        );
        self
    }

    /// It failed because the webhook said no.
    #[track_caller]
    pub fn denied(self) -> Self {
        self.check(
            !self.succeeded() && self.contains("denied the request"),
            "a denial",
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        self.check(self.contains(text), &format!("output with {text:?}"));
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        self.check(!self.contains(text), &format!("output without {text:?}"));
        self
    }

    pub fn contains(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn check(&self, holds: bool, expected: &str) {
        let Self {
            command,
            code,
            stdout,
            stderr,
        } = self;
        assert!(
            holds,
            "expected {expected} from `{command}`; it exited {code:?}\n{stdout}{stderr}"
        );
    }
}
