//! `digest`: the counts of a reference circuit and a hash of its matrices. The README defines it.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar;
use ff::Field;
use filecoin_proofs::{
    parameters::{public_params, window_post_public_params, winning_post_public_params},
    with_shape, DefaultPieceHasher, DefaultTreeHasher, MerkleTreeTrait,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_porep::stacked::StackedCompound;
use storage_proofs_post::fallback::FallbackPoStCompound;
use storage_proofs_update::EmptySectorUpdateCompound;

use crate::{
    files,
    registry::{post_proof, seal_proof, CircuitId, Kind},
};

const CHUNK_ROWS: u64 = 1 << 20;
const FIRST_AUX_ID: u32 = 1 << 31;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Args {
    /// porep, snap, wpost or winning, then -2k, -8m, -512m, -32g or -64g
    id: CircuitId,
    /// Also print the digest of every 2^20 rows
    #[arg(long)]
    chunks: bool,
    /// Also set this circuit's entry in a JSON table, which is created if missing
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    constraints: u64,
    inputs: u64,
    aux: u64,
    nonzeros: u64,
    a_aux: u64,
    b_aux: u64,
    digest: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chunks: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let mut summary = with_shape!(args.id.sector_size(), summarize, args.id)?;
    if !args.chunks {
        summary.chunks.clear();
    }
    println!("{}", serde_json::to_string_pretty(&summary)?);

    if let Some(path) = args.record {
        let mut table = BTreeMap::new();
        if path.exists() {
            table = files::read_json(&path)?;
        }
        table.insert(args.id.to_string(), summary);
        files::write_json(&path, &table)?;
    }
    Ok(())
}

fn summarize<Tree>(id: CircuitId) -> Result<Summary>
where
    Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
{
    let number = id.registered_proof();
    let mut hasher = MatrixHasher::default();
    hasher.alloc_input(|| "one", || Ok(Scalar::ONE))?;
    match id.kind {
        Kind::Porep => {
            let params = public_params::<Tree>(&seal_proof(number)?.as_v1_config())?;
            StackedCompound::<Tree, DefaultPieceHasher>::blank_circuit(&params)
                .synthesize(&mut hasher)?
        }
        Kind::Snap => {
            let params = storage_proofs_update::PublicParams::from_sector_size(id.sector_size());
            EmptySectorUpdateCompound::<Tree>::blank_circuit(&params).synthesize(&mut hasher)?
        }
        Kind::Window => {
            let params = window_post_public_params::<Tree>(&post_proof(number)?.as_v1_config())?;
            FallbackPoStCompound::<Tree>::blank_circuit(&params).synthesize(&mut hasher)?
        }
        Kind::Winning => {
            let params = winning_post_public_params::<Tree>(&post_proof(number)?.as_v1_config())?;
            FallbackPoStCompound::<Tree>::blank_circuit(&params).synthesize(&mut hasher)?
        }
    }
    Ok(hasher.finish())
}

/// A constraint system that hashes each row and then forgets it.
#[derive(Default)]
struct MatrixHasher {
    rows: u64,
    inputs: usize,
    aux: usize,
    nonzeros: u64,
    /// Bitmaps of the aux variables that occur in A and in B.
    used: [Vec<u8>; 2],
    /// Encoded rows that `chunk` has yet to absorb.
    buffer: Vec<u8>,
    chunk: Sha256,
    chunks: Vec<[u8; 32]>,
}

impl MatrixHasher {
    fn add_row(&mut self, row: [LinearCombination<Scalar>; 3]) {
        for (matrix, combination) in row.iter().enumerate() {
            self.add_terms(matrix, combination);
        }
        self.rows += 1;
        if self.rows.is_multiple_of(CHUNK_ROWS) {
            self.end_chunk();
        } else if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    /// A `LinearCombination` merges repeated variables and yields them in ascending id, but it
    /// keeps the terms that cancel.
    fn add_terms(&mut self, matrix: usize, combination: &LinearCombination<Scalar>) {
        let count_at = self.buffer.len();
        self.buffer.extend_from_slice(&[0; 4]);
        let mut count = 0u32;
        for (variable, coefficient) in combination.iter() {
            let coefficient = coefficient.to_bytes_le();
            if coefficient == [0; 32] {
                continue;
            }
            let id = match variable.get_unchecked() {
                Index::Input(i) => i as u32,
                Index::Aux(j) => {
                    if let Some(bitmap) = self.used.get_mut(matrix) {
                        bitmap[j / 8] |= 1 << (j % 8);
                    }
                    FIRST_AUX_ID + j as u32
                }
            };
            self.buffer.extend_from_slice(&id.to_le_bytes());
            self.buffer.extend_from_slice(&coefficient);
            count += 1;
        }
        self.buffer[count_at..][..4].copy_from_slice(&count.to_le_bytes());
        self.nonzeros += u64::from(count);
    }

    fn flush(&mut self) {
        self.chunk.update(&self.buffer);
        self.buffer.clear();
    }

    fn end_chunk(&mut self) {
        self.flush();
        self.chunks.push(self.chunk.finalize_reset().into());
    }

    fn finish(mut self) -> Summary {
        let (constraints, nonzeros) = (self.rows, self.nonzeros);
        for i in 0..self.inputs {
            let input = Variable::new_unchecked(Index::Input(i));
            self.enforce(|| "input", |a| a + input, |b| b, |c| c);
        }
        if !self.rows.is_multiple_of(CHUNK_ROWS) {
            self.end_chunk();
        }

        let (inputs, aux) = (self.inputs as u64, self.aux as u64);
        let digest = Sha256::new()
            .chain_update([constraints, inputs, aux].map(u64::to_le_bytes).concat())
            .chain_update(self.chunks.concat())
            .chain_update(&self.used[0])
            .chain_update(&self.used[1])
            .finalize();
        let [a_aux, b_aux] = self
            .used
            .map(|bitmap| bitmap.iter().map(|byte| u64::from(byte.count_ones())).sum());
        Summary {
            constraints,
            inputs,
            aux,
            nonzeros,
            a_aux,
            b_aux,
            digest: hex::encode(digest),
            chunks: self.chunks.iter().map(hex::encode).collect(),
        }
    }
}

/// Names and values are never evaluated: a blank circuit has no values.
impl ConstraintSystem<Scalar> for MatrixHasher {
    type Root = Self;

    fn alloc<Value, Name, Text>(&mut self, _: Name, _: Value) -> Result<Variable, SynthesisError> {
        let index = Index::Aux(self.aux);
        self.aux += 1;
        for bitmap in &mut self.used {
            bitmap.resize(self.aux.div_ceil(8), 0);
        }
        Ok(Variable::new_unchecked(index))
    }

    fn alloc_input<Value, Name, Text>(
        &mut self,
        _: Name,
        _: Value,
    ) -> Result<Variable, SynthesisError> {
        let index = Index::Input(self.inputs);
        self.inputs += 1;
        Ok(Variable::new_unchecked(index))
    }

    fn enforce<Name, Text, A, B, C>(&mut self, _: Name, a: A, b: B, c: C)
    where
        A: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        B: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        C: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
    {
        let zero = LinearCombination::zero;
        self.add_row([a(zero()), b(zero()), c(zero())]);
    }

    fn push_namespace<Text, Name>(&mut self, _: Name) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}
