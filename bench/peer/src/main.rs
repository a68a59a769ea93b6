//! Times published SupraSeal on one PoRep partition, and prints the result as a JSON object.

mod c1;
#[cfg(feature = "cuda")]
mod supraseal;

#[cfg(not(feature = "cuda"))]
mod supraseal {
    pub fn prove<C>(_params: &std::path::Path, _circuit: C) -> anyhow::Result<crate::Proved> {
        anyhow::bail!("this build lacks the feature `cuda`")
    }
}

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{bail, ensure, Context, Result};
use bellperson::groth16::{prepare_verifying_key, verify_proof, Proof, VerifyingKey};
use blstrs::{Bls12, Scalar};
use clap::Parser;
use filecoin_proofs::{
    DefaultTreeHasher, MerkleTreeTrait, SectorShape2KiB, SectorShape32GiB, SECTOR_SIZE_2_KIB,
    SECTOR_SIZE_32_GIB,
};
use serde_json::json;

use c1::{Partition, C1};

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Prove partition 0 of a C1 output, and verify the proof
    Partition {
        /// The proving key
        #[arg(long, value_name = "FILE")]
        params: PathBuf,
        /// The verifying key
        #[arg(long, value_name = "FILE")]
        vk: PathBuf,
        /// A C1 output in Curio's wrapper
        #[arg(long, value_name = "FILE")]
        c1: PathBuf,
    },
    /// Build the circuit of partition 0 and print its public inputs, without a card
    Inputs {
        /// A C1 output in Curio's wrapper
        #[arg(long, value_name = "FILE")]
        c1: PathBuf,
    },
}

struct Proved {
    proof: Proof<Bls12>,
    key_load: Duration,
    synthesis: Duration,
    prover: Duration,
}

fn main() -> ExitCode {
    run(&Command::parse()).unwrap_or_else(|error| {
        eprintln!("cuzk-peer: {error:#}");
        ExitCode::from(2)
    })
}

fn run(command: &Command) -> Result<ExitCode> {
    let (Command::Partition { c1, .. } | Command::Inputs { c1 }) = command;
    let c1 = C1::read(c1)?;
    match c1.sector_size {
        SECTOR_SIZE_2_KIB => run_shape::<SectorShape2KiB>(command, c1),
        SECTOR_SIZE_32_GIB => run_shape::<SectorShape32GiB>(command, c1),
        other => bail!("SectorSize is {other}, not 2 KiB or 32 GiB"),
    }
}

fn run_shape<Tree>(command: &Command, c1: C1) -> Result<ExitCode>
where
    Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
{
    let sector_size = c1.sector_size;
    let Partition { circuit, inputs } = c1.first_partition::<Tree>()?;
    let Command::Partition { params, vk, .. } = command else {
        println!("{}", json!(inputs.iter().map(hex).collect::<Vec<_>>()));
        return Ok(ExitCode::SUCCESS);
    };

    let vk = read_vk(vk).with_context(|| format!("cannot read {}", vk.display()))?;
    ensure!(
        vk.ic.len() == 1 + inputs.len(),
        "the verifying key is for another circuit"
    );
    let proved = supraseal::prove(params, circuit)?;
    let verified = verify_proof(&prepare_verifying_key(&vk), &proved.proof, &inputs)?;
    let report = json!({
        "peer": "published SupraSeal",
        "measure": "partition",
        "sector_size": sector_size,
        "key_load_s": proved.key_load.as_secs_f64(),
        "synthesis_s": proved.synthesis.as_secs_f64(),
        "prover_s": proved.prover.as_secs_f64(),
        "peak_rss_bytes": peak_rss_bytes(),
        "verified": verified,
    });
    println!("{report}");
    Ok(ExitCode::from(u8::from(!verified)))
}

fn read_vk(path: &Path) -> std::io::Result<VerifyingKey<Bls12>> {
    VerifyingKey::read(BufReader::new(File::open(path)?))
}

fn hex(value: &Scalar) -> String {
    let digits = value.to_bytes_le().map(|byte| format!("{byte:02x}"));
    digits.concat()
}

fn peak_rss_bytes() -> libc::c_long {
    // SAFETY: `rusage` holds only integers, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss * 1024
}
