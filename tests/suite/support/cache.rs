//! Fills PoCL's cache, so that the process which runs a kernel need not build it.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::repository;

thread_local!(static BUILDER: RefCell<Option<Child>> = const { RefCell::new(None) });

/// A module that ends the builder is left for its own process to fail on.
pub fn fill(module: &Path) {
    BUILDER.with_borrow_mut(|builder| {
        let child = builder.get_or_insert_with(|| {
            let mut command = Command::new(repository("tools/run-kernel"));
            command.arg("--fill-cache").stdin(Stdio::piped()).stdout(Stdio::piped());
            command.stderr(Stdio::null()).spawn().unwrap()
        });
        let asked = writeln!(child.stdin.as_mut().unwrap(), "{}", module.display());
        let mut answers = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        if asked.is_err() || answers.next().is_none() {
            builder.take().unwrap().wait().unwrap();
        }
    });
}
