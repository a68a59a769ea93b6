//! The numbers of the registered proof types, and the names of the circuits.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};
use filecoin_proofs_api::{RegisteredPoStProof, RegisteredSealProof, RegisteredUpdateProof};

/// Every block of five registered numbers runs through these sector sizes.
const SIZES: [(&str, u64); 5] = [
    ("2k", 2 << 10),
    ("8m", 8 << 20),
    ("512m", 512 << 20),
    ("32g", 32 << 30),
    ("64g", 64 << 30),
];

pub fn seal_proof(number: u32) -> Result<RegisteredSealProof> {
    variant(number).with_context(|| format!("{number} is not a seal proof type"))
}

pub fn update_proof(number: u32) -> Result<RegisteredUpdateProof> {
    variant(number).with_context(|| format!("{number} is not an update proof type"))
}

pub fn post_proof(number: u32) -> Result<RegisteredPoStProof> {
    variant(number).with_context(|| format!("{number} is not a PoSt proof type"))
}

/// The API crate declares its variants in the chain's order, and bincode encodes a variant as its
/// position, so the numbering needs no table of our own.
fn variant<T: serde::de::DeserializeOwned>(number: u32) -> Option<T> {
    bincode::deserialize(&number.to_le_bytes()).ok()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Porep,
    Snap,
    Window,
    Winning,
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Porep, Kind::Snap, Kind::Window, Kind::Winning];

    fn name(self) -> &'static str {
        match self {
            Kind::Porep => "porep",
            Kind::Snap => "snap",
            Kind::Window => "wpost",
            Kind::Winning => "winning",
        }
    }
}

/// A circuit, such as `porep-32g`.
#[derive(Clone, Copy)]
pub struct CircuitId {
    pub kind: Kind,
    size: usize,
}

impl CircuitId {
    pub fn sector_size(self) -> u64 {
        SIZES[self.size].1
    }

    /// The newest plain registered type of this circuit. All types of one size share the circuit.
    pub fn registered_proof(self) -> u32 {
        let block = match self.kind {
            Kind::Snap | Kind::Winning => 0,
            Kind::Porep => 5,
            Kind::Window => 10,
        };
        block + self.size as u32
    }
}

impl fmt::Display for CircuitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.kind.name(), SIZES[self.size].0)
    }
}

impl FromStr for CircuitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Kind::ALL
            .into_iter()
            .flat_map(|kind| (0..SIZES.len()).map(move |size| CircuitId { kind, size }))
            .find(|id| id.to_string() == text)
            .context("expected porep, snap, wpost or winning, then -2k, -8m, -512m, -32g or -64g")
    }
}
