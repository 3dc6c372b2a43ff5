//! Processes, ports and folders, none of which outlives the test process, even if it is killed.

use std::{
    fs::{self, File},
    net::{Ipv4Addr, SocketAddr, TcpStream, UdpSocket},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::LazyLock,
};

use parking_lot::Mutex;

use super::ROOT;

/// Kills a process group and removes a folder when its standard input closes. This process holds
/// the other end of that pipe, and the kernel closes it however the process ends.
struct Janitor {
    group: Child,
    folder: PathBuf,
    _shell: Child,
}

static JANITOR: LazyLock<Janitor> = LazyLock::new(|| {
    let detach = |command: &mut Command| {
        let command = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command.process_group(0).spawn().unwrap()
    };
    let folder = tempfile::Builder::new()
        .prefix("scaleguard-e2e-")
        .tempdir()
        .unwrap()
        .keep();
    let group = detach(Command::new("sleep").arg("86400"));
    let script = r#"read -r _; kill -KILL "-$0"; sleep 1; rm -rf "$1""#;
    let shell = detach(
        Command::new("sh")
            .args(["-c", script, &group.id().to_string()])
            .arg(&folder),
    );
    Janitor {
        group,
        folder,
        _shell: shell,
    }
});

static PATH: LazyLock<String> = LazyLock::new(|| {
    let mut provision = Command::new(format!("{ROOT}/scripts/provision"));
    let output = provision.stderr(Stdio::inherit()).output().unwrap();
    assert!(
        output.status.success(),
        "scripts/provision could not install the control plane"
    );
    String::from_utf8(output.stdout).unwrap().trim_end().into()
});

/// A command that finds the provisioned programs, and none of the user's clusters or proxies.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", &*PATH)
        .env("HOME", &JANITOR.folder)
        .current_dir(ROOT);
    command.process_group(JANITOR.group.id().cast_signed());
    command
}

/// A new, empty folder.
pub fn scratch() -> PathBuf {
    tempfile::tempdir_in(&JANITOR.folder).unwrap().keep()
}

/// A loopback address whose port stays free between two runs of a server.
pub fn free_address() -> SocketAddr {
    // Holding the UDP port of the same number reserves it against other test processes.
    static RESERVED: Mutex<Vec<UdpSocket>> = Mutex::new(Vec::new());
    // Below the range from which outgoing connections take their ports.
    let mut addresses = (21000..32000).map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let reserve = |address: &SocketAddr| {
        let Ok(reservation) = UdpSocket::bind(address) else {
            return false;
        };
        RESERVED.lock().push(reservation);
        TcpStream::connect(address).is_err()
    };
    addresses.find(reserve).expect("no free port")
}

/// A server, killed on drop. The end of its log is shown if the test is failing.
pub struct Process {
    child: Mutex<Child>,
    log: PathBuf,
}

impl Process {
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let file = File::create(log).unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn();
        Self {
            child: child.unwrap().into(),
            log: log.into(),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.lock().id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into()
    }

    /// Sends a signal such as `TERM`, `STOP` or `CONT`.
    pub fn signal(&self, name: &str) {
        assert!(
            self.exit_status().is_none(),
            "it has already exited:\n{}",
            self.log()
        );
        let script = format!("kill -{name} {}", self.id());
        assert!(
            command("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().unwrap()
    }

    #[track_caller]
    pub fn assert_running(&self) {
        assert!(
            self.exit_status().is_none(),
            "{} ends:\n{}",
            self.log.display(),
            self.tail()
        );
    }

    fn tail(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut();
        let _ = child.kill();
        let _ = child.wait();
        if std::thread::panicking() {
            eprintln!("--- {}\n{}", self.log.display(), self.tail());
        }
    }
}
