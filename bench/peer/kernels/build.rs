fn main() {
    println!("cargo:rerun-if-changed=src/kernels.cu");
    #[cfg(feature = "cuda")]
    {
        let mut nvcc = sppark::build::ccmd();
        nvcc.define("FEATURE_BLS12_381", None);
        // blst exports either its ADX routines or the plain ones, by the building machine's CPU.
        #[cfg(target_arch = "x86_64")]
        if std::is_x86_feature_detected!("adx") {
            nvcc.define("__ADX__", None);
        }
        nvcc.file("src/kernels.cu").compile("peer_kernels");
    }
}
