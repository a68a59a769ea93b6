// Estimates a card's sealing from two kernels, by comparison with the card on which whole proofs were measured.
#include <cmath>

#include "base/error.hpp"
#include "cli/doctor/checks.hpp"

namespace cuzk::cli {
namespace {

/// An H100's kernels and whole proofs, at commit 9982c25. Only their ratio matters, so measure them again together.
namespace h100 {
constexpr unsigned log_size = 24;
constexpr cuda::KernelTimes kernels{.msm = trace::Seconds(0.0849), .ntt = trace::Seconds(0.00403)};
/// A 32 GiB PoRep among others, with each form of the key.
constexpr trace::Seconds plain_porep{8.57}, prepared_porep{6.23};
/// The share of a PoRep that goes to its rows and NTTs. The rest is additions of points.
constexpr double share_like_ntt = 0.25;
}  // namespace h100

void estimate_card(Findings& findings, const cuda::Options& options) {
    const cuda::KernelTimes times = cuda::time_kernels(options, h100::log_size);
    const double slowness = h100::share_like_ntt * (times.ntt / h100::kernels.ntt) +
                            (1 - h100::share_like_ntt) * (times.msm / h100::kernels.msm);
    const auto a_day = [&](trace::Seconds porep) {
        return 10 * std::round(std::chrono::days(1) / (slowness * porep) / 10);
    };
    findings.note(
        fmt::format("card {}: an estimated {:.0f} sectors of 32 GiB a day, or {:.0f} with a prepared key",
                    options.ordinal, a_day(h100::plain_porep), a_day(h100::prepared_porep)),
        fmt::format("This scales an H100's proofs by two kernels: an MSM took {:.1f} ms here, and an NTT {:.2f} ms. A "
                    "slow disk or bus gives fewer. cuzk bench porep-32g --params FOLDER measures it.",
                    1000 * times.msm.count(), 1000 * times.ntt.count()));
}

}  // namespace

void estimate_sealing(Findings& findings, const config::Config& config, const config::Devices& devices) {
    findings.heading("Estimate");
    for (const auto& device : devices) try {
            const std::optional<int> ordinal = device->status().ordinal;
            if (!ordinal) return findings.note("there is no card to estimate for");
            estimate_card(findings, card_options(config.devices, *ordinal));
        } catch (const OutOfCardMemory& error) {
            findings.note(error.what(), "There is no estimate. Stop what holds the card: a running cuzk counts too.");
        } catch (const DeviceError& error) {
            findings.problem(error.what(), "The card or its driver is faulty. See what nvidia-smi and dmesg say.");
        }
}

}  // namespace cuzk::cli
