//! `inputs`: the public inputs that the reference's verifier derives from a statement.

use std::path::PathBuf;

use anyhow::Result;
use blstrs::Scalar;
use filecoin_proofs::{
    as_safe_commitment, get_sector_update_inputs,
    parameters::{window_post_public_params, winning_post_public_params},
    with_shape, DefaultTreeDomain, DefaultTreeHasher, MerkleTreeTrait, PoStConfig, PoStType,
    SectorShapeBase,
};
use filecoin_proofs_api::seal::get_seal_inputs;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_post::fallback::{self, FallbackPoStCompound, PublicSector};

use crate::{
    files,
    registry::{seal_proof, update_proof},
    statement::{prover_id, Post, Statement, Value},
};

#[derive(clap::Args)]
pub struct Args {
    /// A statement.json
    statement: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let inputs = values(&files::read_json(&args.statement)?)?;
    println!("{}", serde_json::to_string_pretty(&inputs)?);
    Ok(())
}

/// One list for each partition, without the constant one.
pub fn scalars(statement: &Statement) -> Result<Vec<Vec<Scalar>>> {
    match statement {
        Statement::Porep(porep) => get_seal_inputs(
            seal_proof(porep.registered_proof)?,
            porep.comm_r.0,
            porep.comm_d.0,
            prover_id(porep.miner_id),
            porep.sector_number.into(),
            porep.ticket.0,
            porep.seed.0,
        ),
        Statement::Snap(snap) => {
            let config = update_proof(snap.registered_proof)?.as_v1_config();
            with_shape!(
                u64::from(config.sector_size),
                get_sector_update_inputs,
                &config,
                snap.comm_r_old.0,
                snap.comm_r_new.0,
                snap.comm_d_new.0,
            )
        }
        Statement::Window(post) => Ok(vec![post_scalars(post, PoStType::Window)?]),
        Statement::Winning(post) => Ok(vec![post_scalars(post, PoStType::Winning)?]),
    }
}

/// [`scalars`] as bytes.
pub fn values(statement: &Statement) -> Result<Vec<Vec<Value>>> {
    let to_values = |inputs: &Vec<Scalar>| inputs.iter().map(|x| Value(x.to_bytes_le())).collect();
    Ok(scalars(statement)?.iter().map(to_values).collect())
}

pub fn post_scalars(post: &Post, kind: PoStType) -> Result<Vec<Scalar>> {
    fn derive<Tree>(post: &Post, config: &PoStConfig) -> Result<Vec<Scalar>>
    where
        Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
    {
        let (params, inputs) = post_instance(post, config)?;
        FallbackPoStCompound::<Tree>::generate_public_inputs(&inputs, &params, inputs.k)
    }
    let config = post.proof_type(kind)?.as_v1_config();
    with_shape!(u64::from(config.sector_size), derive, post, &config)
}

/// A PoSt statement in the reference's terms.
pub fn post_instance(
    post: &Post,
    config: &PoStConfig,
) -> Result<(
    fallback::PublicParams,
    fallback::PublicInputs<DefaultTreeDomain>,
)> {
    let mut sectors = Vec::new();
    for sector in &post.sectors {
        sectors.push(PublicSector {
            id: sector.number.into(),
            comm_r: as_safe_commitment(&sector.comm_r.0, "comm_r")?,
        });
    }
    // The parameters do not depend on the tree shape named here.
    let (params, sectors) = match config.typ {
        PoStType::Window => {
            // The reference picks a partition out of the whole deadline's list. It never reads the
            // earlier partitions, so any sector can stand in for theirs.
            let earlier = vec![sectors[0].clone(); post.partition_index * config.sector_count];
            let params = window_post_public_params::<SectorShapeBase>(config)?;
            (params, [earlier, sectors].concat())
        }
        PoStType::Winning => {
            let params = winning_post_public_params::<SectorShapeBase>(config)?;
            let slots = vec![sectors[0].clone(); params.sector_count];
            (params, slots)
        }
    };
    let inputs = fallback::PublicInputs {
        randomness: as_safe_commitment(&post.randomness.0, "randomness")?,
        prover_id: as_safe_commitment(&prover_id(post.miner_id), "prover id")?,
        sectors,
        k: Some(post.partition_index),
    };
    Ok((params, inputs))
}
