//! From a C1 output to the circuit and public inputs of its first partition.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{bail, ensure, Context, Result};
use base64::{engine::general_purpose::STANDARD as BASE64, Engine};
use blstrs::Scalar;
use filecoin_proofs::{
    as_safe_commitment, parameters::public_params, DefaultPieceHasher, DefaultTreeDomain,
    DefaultTreeHasher, MerkleTreeTrait, PoRepConfig, VanillaSealProof, SECTOR_SIZE_2_KIB,
    SECTOR_SIZE_32_GIB,
};
use serde::Deserialize;
use storage_proofs_core::{
    api_version::{ApiFeature, ApiVersion},
    compound_proof::CompoundProof,
};
use storage_proofs_porep::stacked::{PublicInputs, StackedCircuit, StackedCompound, Tau};

/// Curio's wrapper around the JSON of a C1 output.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Wrapper {
    phase1_out: String,
    sector_size: u64,
}

/// The part of a C1 output that is read here. `filecoin-proofs-api` has the whole type, but
/// compiles every operation for every sector shape.
#[derive(Deserialize)]
#[serde(bound = "")]
struct Output<Tree: 'static + MerkleTreeTrait> {
    registered_proof: String,
    /// One entry, named after the shape: for each partition, a proof for each challenge.
    vanilla_proofs: HashMap<String, Vec<Vec<VanillaSealProof<Tree>>>>,
    comm_r: [u8; 32],
    comm_d: [u8; 32],
    replica_id: DefaultTreeDomain,
    seed: [u8; 32],
}

pub struct C1 {
    pub sector_size: u64,
    json: Vec<u8>,
}

pub struct Partition<Tree: 'static + MerkleTreeTrait> {
    pub circuit: StackedCircuit<Tree, DefaultPieceHasher>,
    /// Without the constant one.
    pub inputs: Vec<Scalar>,
}

impl C1 {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = fs::read(path).with_context(|| format!("cannot read {name}"))?;
        let wrapper: Wrapper =
            serde_json::from_slice(&text).with_context(|| format!("cannot parse {name}"))?;
        let json = BASE64.decode(wrapper.phase1_out);
        Ok(Self {
            sector_size: wrapper.sector_size,
            json: json.context("Phase1Out is not base64")?,
        })
    }

    pub fn first_partition<Tree>(self) -> Result<Partition<Tree>>
    where
        Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
    {
        type Compound<Tree> = StackedCompound<Tree, DefaultPieceHasher>;
        let output: Output<Tree> =
            serde_json::from_slice(&self.json).context("cannot parse Phase1Out")?;
        let config = config(&output.registered_proof)?;
        ensure!(
            u64::from(config.sector_size) == self.sector_size,
            "SectorSize does not match {}",
            output.registered_proof
        );
        let params = public_params::<Tree>(&config)?;
        let statement = PublicInputs {
            replica_id: output.replica_id,
            tau: Some(Tau {
                comm_d: as_safe_commitment(&output.comm_d, "comm_d")?,
                comm_r: as_safe_commitment(&output.comm_r, "comm_r")?,
            }),
            seed: Some(output.seed),
            k: Some(0),
        };
        let vanilla = (output.vanilla_proofs.values().flatten().next())
            .context("Phase1Out has no partition")?;
        Ok(Partition {
            circuit: Compound::<Tree>::circuit(&statement, (), vanilla, &params, Some(0))?,
            inputs: Compound::<Tree>::generate_public_inputs(&statement, &params, Some(0))?,
        })
    }
}

fn config(registered_proof: &str) -> Result<PoRepConfig> {
    use ApiVersion::{V1_0_0, V1_1_0, V1_2_0};
    let (number, sector_size, version) = match registered_proof {
        "StackedDrg2KiBV1" => (0, SECTOR_SIZE_2_KIB, V1_0_0),
        "StackedDrg32GiBV1" => (3, SECTOR_SIZE_32_GIB, V1_0_0),
        "StackedDrg2KiBV1_1" => (5, SECTOR_SIZE_2_KIB, V1_1_0),
        "StackedDrg32GiBV1_1" => (8, SECTOR_SIZE_32_GIB, V1_1_0),
        "StackedDrg2KiBV1_1_Feat_SyntheticPoRep" => (10, SECTOR_SIZE_2_KIB, V1_2_0),
        "StackedDrg32GiBV1_1_Feat_SyntheticPoRep" => (13, SECTOR_SIZE_32_GIB, V1_2_0),
        other => bail!("{other} is not an interactive PoRep of 2 KiB or 32 GiB"),
    };
    // The PoRep id is the chain's number for the proof type, in little-endian order.
    let mut porep_id = [0; 32];
    porep_id[0] = number;
    let features = match version {
        V1_2_0 => vec![ApiFeature::SyntheticPoRep],
        _ => Vec::new(),
    };
    PoRepConfig::new_groth16_with_features(sector_size, porep_id, version, features)
}
