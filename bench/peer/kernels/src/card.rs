//! Safe wrappers around `kernels.cu`.

use std::{
    ffi::{c_char, c_void, CStr},
    ptr,
};

use blst::{blst_p1, blst_p1_affine};
// Brings the table of devices that sppark's headers refer to.
#[cfg(feature = "cuda")]
use sppark as _;

/// An integer below the group order, least significant limb first.
pub type Scalar = [u64; 4];
pub type Result<T> = std::result::Result<T, String>;

extern "C" {
    fn peer_allocate(memory: *mut *mut c_void, bytes: usize) -> *const c_char;
    fn peer_free(memory: *mut c_void) -> *const c_char;
    fn peer_copy(to: *mut c_void, from: *const c_void, bytes: usize) -> *const c_char;
    fn peer_ntt(
        values: *mut Scalar,
        log_size: u32,
        coset: bool,
        seconds: *mut f64,
        runs: usize,
    ) -> *const c_char;
    fn peer_msm(
        sum: *mut blst_p1,
        points: *const blst_p1_affine,
        scalars: *const Scalar,
        count: usize,
        seconds: *mut f64,
        runs: usize,
    ) -> *const c_char;
}

/// # Safety
/// `message` is null or a C string.
unsafe fn check(message: *const c_char) -> Result<()> {
    if message.is_null() {
        return Ok(());
    }
    Err(CStr::from_ptr(message).to_string_lossy().into_owned())
}

/// An array in the card's memory.
pub struct Array<T> {
    data: *mut T,
    len: usize,
}

impl<T: Copy> Array<T> {
    pub fn new(len: usize) -> Result<Self> {
        let mut memory = ptr::null_mut();
        // SAFETY: `memory` outlives the call.
        unsafe { check(peer_allocate(&mut memory, len * size_of::<T>()))? };
        let data = memory.cast();
        Ok(Self { data, len })
    }

    /// Fills the array with copies of `block`, whose length divides `len`.
    pub fn repeating(block: &[T], len: usize) -> Result<Self> {
        assert_eq!(len % block.len(), 0);
        let mut array = Self::new(len)?;
        array.write(0, block)?;
        for at in (block.len()..len).step_by(block.len()) {
            // SAFETY: both ranges lie in the array and do not overlap.
            unsafe {
                let to = array.data.wrapping_add(at).cast();
                check(peer_copy(to, array.data.cast(), size_of_val(block)))?;
            }
        }
        Ok(array)
    }

    pub fn write(&mut self, at: usize, items: &[T]) -> Result<()> {
        assert!(at + items.len() <= self.len);
        let to = self.data.wrapping_add(at).cast();
        // SAFETY: the range lies in the array.
        unsafe { check(peer_copy(to, items.as_ptr().cast(), size_of_val(items))) }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // SAFETY: the memory came from `peer_allocate`. A failure leaves nothing to do.
        unsafe { peer_free(self.data.cast()) };
    }
}

/// Transforms `values` in place, once for each entry of `seconds`.
pub fn ntt(values: &mut Array<Scalar>, coset: bool, seconds: &mut [f64]) -> Result<()> {
    let (log_size, runs) = (values.len.ilog2(), seconds.len());
    let seconds = seconds.as_mut_ptr();
    // SAFETY: the array holds at least 2^log_size values.
    unsafe { check(peer_ntt(values.data, log_size, coset, seconds, runs)) }
}

/// Computes the MSM once for each entry of `seconds`, and returns the last sum.
pub fn msm(
    points: &Array<blst_p1_affine>,
    scalars: &Array<Scalar>,
    seconds: &mut [f64],
) -> Result<blst_p1> {
    assert_eq!(points.len, scalars.len);
    let mut sum = blst_p1::default();
    // SAFETY: the lengths are those of the arrays.
    unsafe {
        check(peer_msm(
            &mut sum,
            points.data,
            scalars.data,
            points.len,
            seconds.as_mut_ptr(),
            seconds.len(),
        ))?;
    }
    Ok(sum)
}
