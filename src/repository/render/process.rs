//! A tool's process: limited in time, memory and output, with no network, and never left running.

use std::{
    io::{self, Read},
    process::{self, Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;

const MAX_OUTPUT: usize = 256 << 20;

static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub struct Limits {
    pub seconds: u32,
    pub allow_network: bool,
}

pub struct Child {
    process: process::Child,
    seconds: u32,
}

impl Child {
    pub fn spawn(command: &mut Command, limits: Limits) -> io::Result<Self> {
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        if !limits.allow_network {
            // Nothing can listen on port 0.
            command.envs(
                ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"]
                    .map(|name| (name, "http://127.0.0.1:0")),
            );
            command
                .env_remove("NO_PROXY")
                .env_remove("no_proxy")
                .env("GIT_ALLOW_PROTOCOL", "none");
        }
        // A filter holds for the thread that sets it, and for the processes which that starts.
        let spawn = || {
            #[cfg(target_os = "linux")]
            if !limits.allow_network
                && !std::path::Path::new(command.get_program()).starts_with("/snap")
            {
                linux::refuse_sockets();
            }
            command.spawn()
        };
        let process = thread::scope(|scope| {
            thread::Builder::new()
                .spawn_scoped(scope, spawn)?
                .join()
                .unwrap_or(Err(io::ErrorKind::Other.into()))
        })?;
        RUNNING.lock().push(process.id());
        #[cfg(target_os = "linux")]
        linux::limit(&process, limits.seconds);
        Ok(Self {
            process,
            seconds: limits.seconds,
        })
    }

    /// An error completes the tool's name.
    pub fn finish(mut self) -> Result<(ExitStatus, String), String> {
        let mut stdout = self
            .process
            .stdout
            .take()
            .ok_or("has no output")?
            .take(MAX_OUTPUT as u64);
        let (sender, receiver) = mpsc::channel();
        let read = move || {
            let mut bytes = Vec::new();
            sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        };
        thread::Builder::new()
            .spawn(read)
            .map_err(|error| format!("cannot be read: {error}"))?;
        match receiver.recv_timeout(Duration::from_secs(self.seconds.into())) {
            Ok(Ok(bytes)) if bytes.len() < MAX_OUTPUT => {
                let status = self
                    .process
                    .wait()
                    .map_err(|error| format!("was lost: {error}"))?;
                Ok((status, String::from_utf8_lossy(&bytes).into_owned()))
            }
            Ok(_) => Err(format!("printed more than {} MiB", MAX_OUTPUT >> 20)),
            Err(_) => Err(format!(
                "took longer than {} s (--render-timeout)",
                self.seconds
            )),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        RUNNING.lock().retain(|id| *id != self.process.id());
        if !matches!(self.process.try_wait(), Ok(Some(_))) {
            kill_group(self.process.id());
            _ = self.process.wait();
        }
    }
}

pub fn kill_all() {
    RUNNING.lock().iter().copied().for_each(kill_group);
}

#[cfg(unix)]
fn kill_group(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let group = i32::try_from(id).ok().and_then(Pid::from_raw);
    group
        .into_iter()
        .for_each(|group| _ = kill_process_group(group, Signal::KILL));
}

#[cfg(windows)]
fn kill_group(id: u32) {
    _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &id.to_string()])
        .output();
}

/// Where the kernel has no such means, the proxy and the time limit are what is left.
#[cfg(target_os = "linux")]
mod linux {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    const MAX_MEMORY: u64 = 4 << 30;

    /// Go passes a proxy by for loopback addresses. A snap cannot start under a filter.
    pub fn refuse_sockets() {
        let apply = || -> Result<(), seccompiler::Error> {
            let not_local = SeccompCondition::new(
                0,
                SeccompCmpArgLen::Dword,
                SeccompCmpOp::Ne,
                libc::AF_UNIX as u64,
            )?;
            let rules = [(libc::SYS_socket, vec![SeccompRule::new(vec![not_local])?])];
            let filter = SeccompFilter::new(
                rules.into(),
                SeccompAction::Allow,
                SeccompAction::Errno(libc::EACCES as u32),
                std::env::consts::ARCH.try_into()?,
            )?;
            seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
        };
        _ = apply();
    }

    /// The limit on processor time ends a tool even if scaleguard is killed outright.
    pub fn limit(child: &std::process::Child, seconds: u32) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        for (resource, most) in [
            (Resource::Data, MAX_MEMORY),
            (Resource::Cpu, (u64::from(seconds) + 1) * cores),
        ] {
            _ = prlimit(
                Some(Pid::from_child(child)),
                resource,
                Rlimit {
                    current: Some(most),
                    maximum: Some(most),
                },
            );
        }
    }
}
