//! `verify`: judges a proof as the chain would, under a given verifying key.

use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use anyhow::{ensure, Context, Result};
use bellperson::groth16::{prepare_verifying_key, verify_proof, Proof, VerifyingKey};
use blstrs::Bls12;
use filecoin_proofs::{with_shape, DefaultTreeHasher, MerkleTreeTrait, SINGLE_PARTITION_PROOF_LEN};
use filecoin_proofs_api::{
    post::{verify_window_post, verify_winning_post},
    seal::verify_seal,
    update::verify_empty_sector_update_proof,
    ApiVersion, PoStType, PublicReplicaInfo, RegisteredPoStProof, SectorId,
};
use storage_proofs_core::parameter_cache::{
    parameter_cache_verifying_key_path, CacheableParameters,
};
use storage_proofs_update::{EmptySectorUpdateCompound, PublicParams};

use crate::{
    files, inputs,
    registry::{seal_proof, update_proof},
    statement::{prover_id, Post, Statement},
};

#[derive(clap::Args)]
pub struct Args {
    /// A statement.json
    #[arg(long, value_name = "FILE")]
    statement: PathBuf,
    /// The raw proof: 192 bytes for each partition
    #[arg(long, value_name = "FILE")]
    proof: PathBuf,
    /// The verifying key, under any name
    #[arg(long, value_name = "FILE")]
    vk: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let statement = files::read_json(&args.statement)?;
    let proof = files::read(&args.proof)?;
    let key_bytes = files::read(&args.vk)?;
    let key = VerifyingKey::read(&key_bytes[..])
        .with_context(|| format!("{} is not a verifying key", args.vk.display()))?;
    files::write(&key_path(&statement)?, key_bytes)?;

    // The reference reports a malformed proof as an error, which the chain takes as a rejection.
    let valid = judge(&statement, &proof, &key).unwrap_or_else(|error| {
        eprintln!("{error:#}");
        false
    });
    println!("{}", if valid { "valid" } else { "invalid" });
    Ok(ExitCode::from(u8::from(!valid)))
}

/// Where the reference looks for the key: inside the temporary cache that `main` sets up.
fn key_path(statement: &Statement) -> Result<PathBuf> {
    match statement {
        Statement::Porep(porep) => seal_proof(porep.registered_proof)?.cache_verifying_key_path(),
        Statement::Snap(snap) => {
            let sector_size = u64::from(update_proof(snap.registered_proof)?.sector_size());
            Ok(with_shape!(sector_size, snap_key_path, sector_size))
        }
        Statement::Window(post) => post
            .proof_type(PoStType::Window)?
            .cache_verifying_key_path(),
        Statement::Winning(post) => post
            .proof_type(PoStType::Winning)?
            .cache_verifying_key_path(),
    }
}

/// `RegisteredUpdateProof::cache_verifying_key_path` would name the PoRep key.
fn snap_key_path<Tree: MerkleTreeTrait<Hasher = DefaultTreeHasher>>(sector_size: u64) -> PathBuf {
    let params = PublicParams::from_sector_size(sector_size);
    parameter_cache_verifying_key_path(&EmptySectorUpdateCompound::<Tree>::cache_identifier(
        &params,
    ))
}

fn judge(statement: &Statement, proof: &[u8], key: &VerifyingKey<Bls12>) -> Result<bool> {
    match statement {
        Statement::Porep(porep) => verify_seal(
            seal_proof(porep.registered_proof)?,
            porep.comm_r.0,
            porep.comm_d.0,
            prover_id(porep.miner_id),
            porep.sector_number.into(),
            porep.ticket.0,
            porep.seed.0,
            proof,
        ),
        Statement::Snap(snap) => verify_empty_sector_update_proof(
            update_proof(snap.registered_proof)?,
            proof,
            snap.comm_r_old.0,
            snap.comm_r_new.0,
            snap.comm_d_new.0,
        ),
        Statement::Window(post) => {
            let proof_type = post.proof_type(PoStType::Window)?;
            if proof_type.version() == ApiVersion::V1_0_0 && post.partition_index > 0 {
                return judge_later_partition(post, proof, key);
            }
            verify_window_post(
                &post.randomness.0,
                &[(proof_type, proof)],
                &replicas(post, proof_type),
                prover_id(post.miner_id),
            )
        }
        Statement::Winning(post) => verify_winning_post(
            &post.randomness.0,
            proof,
            &replicas(post, post.proof_type(PoStType::Winning)?),
            prover_id(post.miner_id),
        ),
    }
}

/// API 1.0 numbers its challenges across partitions, and `verify_window_post` would take a lone
/// partition for the first.
fn judge_later_partition(post: &Post, proof: &[u8], key: &VerifyingKey<Bls12>) -> Result<bool> {
    ensure!(
        proof.len() == SINGLE_PARTITION_PROOF_LEN,
        "a partition proof has {SINGLE_PARTITION_PROOF_LEN} bytes, not {}",
        proof.len()
    );
    let inputs = inputs::post_scalars(post, PoStType::Window)?;
    Ok(verify_proof(
        &prepare_verifying_key(key),
        &Proof::read(proof)?,
        &inputs,
    )?)
}

fn replicas(post: &Post, proof_type: RegisteredPoStProof) -> BTreeMap<SectorId, PublicReplicaInfo> {
    post.sectors
        .iter()
        .map(|sector| {
            (
                sector.number.into(),
                PublicReplicaInfo::new(proof_type, sector.comm_r.0),
            )
        })
        .collect()
}
