//! Points with known logarithms and seeded scalars, so that the right sum costs one multiplication.

use blst::{
    blst_p1, blst_p1_add_or_double, blst_p1_affine, blst_p1_generator, blst_p1_is_equal,
    blst_p1_mult, p1_affines,
};

use crate::card::Scalar;

const ORDER: Scalar = [
    0xffff_ffff_0000_0001,
    0x53bd_a402_fffe_5bfe,
    0x3339_d808_09a1_d805,
    0x73ed_a753_299d_7d48,
];

/// G, 2G, 3G and so on.
pub fn points(count: usize) -> Vec<blst_p1_affine> {
    let mut multiples = vec![blst_p1::default(); count];
    let mut previous = blst_p1::default();
    for multiple in &mut multiples {
        // SAFETY: all three are valid points; all zeros is infinity.
        unsafe { blst_p1_add_or_double(multiple, &previous, blst_p1_generator()) };
        previous = *multiple;
    }
    p1_affines::from(&multiples).as_slice().to_vec()
}

/// Draws uniform scalars, and keeps track of their product with [`points`].
#[derive(Default)]
pub struct Scalars {
    state: u64,
    /// The sum's logarithm by limb, carries pending: 2^28 terms below 2^84 fit.
    logarithm: [u128; 4],
}

impl Scalars {
    /// Fills `block` with the scalars for one more copy of the points.
    pub fn fill(&mut self, block: &mut [Scalar]) {
        for (scalar, multiple) in block.iter_mut().zip(1u64..) {
            *scalar = self.scalar();
            for (total, limb) in self.logarithm.iter_mut().zip(*scalar) {
                *total += u128::from(limb) * u128::from(multiple);
            }
        }
    }

    /// Whether `sum` is the MSM over all blocks so far.
    pub fn add_up_to(&self, sum: &blst_p1) -> bool {
        let mut bytes = Vec::new();
        let mut carry = 0;
        for total in self.logarithm.into_iter().chain([0]) {
            carry += total;
            bytes.extend((carry as u64).to_le_bytes());
            carry >>= 64;
        }
        let (mut expected, bits) = (blst_p1::default(), 8 * bytes.len());
        // SAFETY: the points are valid and `bytes` holds `bits` bits.
        unsafe {
            blst_p1_mult(&mut expected, blst_p1_generator(), bytes.as_ptr(), bits);
            blst_p1_is_equal(&expected, sum)
        }
    }

    fn scalar(&mut self) -> Scalar {
        loop {
            let candidate = [self.word(), self.word(), self.word(), self.word() >> 1];
            if candidate.iter().rev().lt(ORDER.iter().rev()) {
                return candidate;
            }
        }
    }

    /// SplitMix64.
    fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    }
}

#[cfg(test)]
mod tests {
    use blst::MultiPoint;

    use super::*;

    #[test]
    fn the_tracked_sum_is_blsts_msm_and_no_other_point() {
        let mut source = Scalars::default();
        let mut scalars = [[0; 4]; 512];
        scalars.chunks_mut(256).for_each(|block| source.fill(block));
        let bytes: Vec<_> = (scalars.iter().flatten())
            .flat_map(|limb| limb.to_le_bytes())
            .collect();
        let points = points(256).repeat(2);
        assert!(source.add_up_to(&points.mult(&bytes, 255)));
        assert!(!source.add_up_to(&points[..511].mult(&bytes, 255)));
    }
}
