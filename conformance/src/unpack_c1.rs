//! `unpack-c1`: turns the public 8 MiB seal, which is stored as bincode, into a case folder.

use std::path::PathBuf;

use anyhow::{ensure, Context, Result};
use filecoin_proofs_api::{seal::SealCommitPhase1Output, ProverId};

use crate::{
    files,
    statement::{miner_id, Porep, Statement, Value},
};

#[derive(clap::Args)]
pub struct Args {
    /// Uncompressed bincode: u32 0, a C1 output, the prover id, u64 sector number
    file: PathBuf,
    /// The case folder to write
    dir: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let (tag, c1, prover_id, sector_number): (u32, SealCommitPhase1Output, ProverId, u64) =
        bincode::deserialize(&files::read(&args.file)?)
            .with_context(|| format!("cannot parse {}", args.file.display()))?;
    ensure!(tag == 0, "the file starts with {tag}, not 0");

    let statement = Porep {
        registered_proof: c1.registered_proof as u32,
        miner_id: miner_id(prover_id)?,
        sector_number,
        comm_r: Value(c1.comm_r),
        comm_d: Value(c1.comm_d),
        ticket: Value(c1.ticket),
        seed: Value(c1.seed),
    };
    files::create_case(&args.dir, &Statement::Porep(statement))?;
    files::write_c1(&args.dir, sector_number, &c1)
}
