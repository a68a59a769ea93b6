//! One proof by published SupraSeal, with its stages timed apart.

use std::{
    fs,
    path::Path,
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use anyhow::{anyhow, Context, Result};
use bellperson::{
    groth16::{create_random_proof, SuprasealParameters},
    Circuit,
};
use blstrs::{Bls12, Scalar};
use log::{Level, LevelFilter, Log, Metadata, Record};
use rand::rngs::OsRng;

use crate::Proved;

/// When bellperson logged the end of each stage.
static SYNTHESIZED: OnceLock<Instant> = OnceLock::new();
static PROVED: OnceLock<Instant> = OnceLock::new();

/// Passes bellperson's log on to stderr, and notes when the stages end.
struct StageLog;

impl Log for StageLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn || metadata.target().starts_with("bellperson")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let line = record.args().to_string();
        if line.starts_with("synthesis time") {
            SYNTHESIZED.get_or_init(Instant::now);
        } else if line.starts_with("prover time") {
            PROVED.get_or_init(Instant::now);
        }
        eprintln!("{line}");
    }

    fn flush(&self) {}
}

/// Call this once in a process.
pub fn prove(params: &Path, circuit: impl Circuit<Scalar> + Send) -> Result<Proved> {
    log::set_logger(&StageLog).map_err(|error| anyhow!("{error}"))?;
    log::set_max_level(LevelFilter::Info);

    let start = Instant::now();
    let key = load_key(params).with_context(|| format!("cannot load {}", params.display()))?;
    let loaded = Instant::now();
    eprintln!("key load time: {:?}", loaded - start);

    let proof = create_random_proof(circuit, &key, &mut OsRng)?;
    let synthesized = *SYNTHESIZED.get().context("no synthesis time was logged")?;
    let proved = *PROVED.get().context("no prover time was logged")?;
    Ok(Proved {
        proof,
        key_load: loaded - start,
        synthesis: synthesized - loaded,
        prover: proved - synthesized,
    })
}

/// SupraSeal decodes the key on a background thread and offers no way to wait for it, so the rest
/// of the load would be charged to the later stages. That thread's last act is to unmap the file.
fn load_key(path: &Path) -> Result<SuprasealParameters<Bls12>> {
    let path = path.canonicalize()?;
    let name = path.to_str().context("the path is not UTF-8")?;
    let key = SuprasealParameters::new(path.clone())?;
    let is_mapped = || fs::read_to_string("/proc/self/maps").map(|maps| maps.contains(name));
    if !is_mapped()? {
        eprintln!("the key file is not mapped: unless it is tiny, its load may be unfinished");
    }
    while is_mapped()? {
        thread::sleep(Duration::from_millis(50));
    }
    Ok(key)
}
