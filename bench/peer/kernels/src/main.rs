//! Times sppark's NTT and G1 MSM, and prints one JSON object a measurement.

mod card;
mod inputs;

use std::{
    env,
    ops::RangeInclusive,
    process::{Command, ExitCode},
};

use card::{Array, Result};

const USAGE: &str = "usage: cuzk-peer-kernels [LOG_SIZE...]   (10 to 28; by default 20 24 27)";
const DEFAULT_LOG_SIZES: [u32; 3] = [20, 24, 27];
/// sppark's twiddle tables end at 2^28.
const LOG_SIZES: RangeInclusive<u32> = 10..=28;
const DISTINCT_POINTS: usize = 1 << 20;
const TIMED_RUNS: usize = 5;

/// A warm-up, then the timed runs.
type Seconds = [f64; 1 + TIMED_RUNS];

fn main() -> ExitCode {
    let parse = |arg: String| arg.parse().ok().filter(|size| LOG_SIZES.contains(size));
    let Some(log_sizes) = env::args().skip(1).map(parse).collect::<Option<Vec<_>>>() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let outcome = match log_sizes[..] {
        [] => measure_apart(&DEFAULT_LOG_SIZES),
        [log_size] => measure(log_size).map_err(|reason| format!("2^{log_size}: {reason}")),
        _ => measure_apart(&log_sizes),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("cuzk-peer-kernels: {reason}");
            ExitCode::FAILURE
        }
    }
}

/// Gives each size its own process, since a fault on the card spoils the whole CUDA context.
fn measure_apart(log_sizes: &[u32]) -> Result<()> {
    let program = env::current_exe().map_err(|error| error.to_string())?;
    let mut failures = Vec::new();
    for log_size in log_sizes {
        match Command::new(&program).arg(log_size.to_string()).status() {
            Ok(status) if status.success() => {}
            Ok(status) => failures.push(format!("2^{log_size} ({status})")),
            Err(error) => failures.push(format!("2^{log_size} ({error})")),
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    Err(format!("failed: {}", failures.join(", ")))
}

fn measure(log_size: u32) -> Result<()> {
    let count = 1 << log_size;
    let distinct = DISTINCT_POINTS.min(count);
    let mut seconds = Seconds::default();

    let mut scalars = Array::new(count)?;
    let mut source = inputs::Scalars::default();
    let mut block = vec![[0; 4]; distinct];
    for at in (0..count).step_by(distinct) {
        source.fill(&mut block);
        scalars.write(at, &block)?;
    }

    let mut values = Array::repeating(&block, count)?;
    for (name, coset) in [("ntt", false), ("coset_ntt", true)] {
        card::ntt(&mut values, coset, &mut seconds)?;
        report(name, log_size, seconds, "");
    }
    drop(values);

    let points = Array::repeating(&inputs::points(distinct), count)?;
    let verified = source.add_up_to(&card::msm(&points, &scalars, &mut seconds)?);
    let more = format!(r#","distinct_points":{distinct},"verified":{verified}"#);
    report("g1_msm", log_size, seconds, &more);
    if !verified {
        return Err("the MSM's sum is wrong".into());
    }
    Ok(())
}

fn report(name: &str, log_size: u32, seconds: Seconds, more: &str) {
    let [_warm_up, mut timed @ ..] = seconds.map(|time| time * 1e3);
    timed.sort_by(f64::total_cmp);
    let (min, median, max) = (timed[0], timed[TIMED_RUNS / 2], timed[TIMED_RUNS - 1]);
    let times = format!(r#""median_ms":{median:.3},"min_ms":{min:.3},"max_ms":{max:.3}"#);
    println!(r#"{{"peer":"sppark","measure":"{name}","log_size":{log_size},{times}{more}}}"#);
}
