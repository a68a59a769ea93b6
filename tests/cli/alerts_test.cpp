// Causes each alert's fault in a real daemon, and has promtool run the shipped rules and dashboard over its metrics.
#include <fmt/format.h>

#include <csignal>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/sandbox.hpp"

namespace cuzk::test {
namespace {

namespace fs = std::filesystem;
using engine::Outcome;
using testing::HasSubstr;

constexpr const char* rules_file = "deploy/monitoring/alerts.yml";

class Alerts : public Sandbox {
protected:
    /// The value of each series, with the labels that Prometheus would add.
    using Scrape = std::map<std::string, double>;

    void SetUp() override {
        if (!is_installed("promtool")) GTEST_SKIP() << "promtool is not installed";
    }

    Scrape scrape() const try {
        Scrape values = {{R"(up{job="cuzk"})", 1}};
        const std::string text = client->metrics();
        for (const std::string_view line : split(text, '\n')) {
            if (!line.starts_with("cuzk_")) continue;
            const size_t space = line.rfind(' ');
            values[std::string(line.substr(0, space))] = std::stod(std::string(line.substr(space)));
        }
        return values;
    } catch (const rpc::CallError&) {
        return {{R"(up{job="cuzk"})", 0}};
    }

    /// Each scrape holds for some minutes, in which unfinished jobs grow older.
    static Json series_of(const std::vector<Scrape>& scrapes) {
        std::set<std::string> names;
        for (const Scrape& scrape : scrapes) {
            for (const auto& [name, value] : scrape) names.insert(name);
        }
        Json list = Json::array();
        for (const std::string& name : names) {
            std::string values;
            for (const Scrape& scrape : scrapes) {
                const int minutes = &scrape == &scrapes.front() || &scrape == &scrapes.back() ? 20 : 5;
                const auto found = scrape.find(name);
                const bool ages = name.starts_with("cuzk_oldest_job") && found != scrape.end() && found->second > 0;
                values += found == scrape.end() ? fmt::format("_x{} ", minutes)
                                                : fmt::format("{:f}+{}x{} ", found->second, ages ? 60 : 0, minutes - 1);
            }
            list.push_back({{"series", name}, {"values", trim(values)}});
        }
        return list;
    }

    static Json query_that_finds(bool finds, const std::string& query, size_t minute) {
        return {{"expr", "count(" + query + ") > bool 0"},
                {"eval_time", fmt::format("{}m", minute)},
                {"exp_samples", finds ? Json::array({{{"labels", "{}"}, {"value", 1}}}) : Json::array()}};
    }

    Finished evaluate(const std::vector<Scrape>& scrapes, const Json& queries) const {
        const Json test = {{"interval", "1m"}, {"input_series", series_of(scrapes)}, {"promql_expr_test", queries}};
        const Json file = {{"rule_files", {fs::absolute(rules_file)}}, {"tests", Json::array({test})}};
        return Process({"promtool", "test", "rules", write("test.yml", file.dump())}, {}).wait();
    }

    /// Expects the alert to be silent during the first scrape, and to fire later.
    void expect_alert(const std::string& name, const std::vector<Scrape>& scrapes) const {
        const std::string fired = "max_over_time(ALERTS{alertstate='firing',alertname='" + name + "'}[2h])";
        const Json queries = {query_that_finds(false, fired, 19),
                              query_that_finds(true, fired, 29 + 5 * scrapes.size())};
        EXPECT_THAT(evaluate(scrapes, queries), exits(0)) << name;
    }

    void start_on_a_fake_card(const std::string& fault, const Words& words = {}) {
        program = "cuzk-hung-card";
        variables.push_back("CUZK_CARD_FAULT=" + fault);
        start_daemon(test_keys() + words);
    }

    void start_on_a_hot_card() {
        variables.emplace_back("LD_PRELOAD=" CUZK_FAKE_NVML);
        start_on_a_fake_card("none");
        wait_until("the sensors are read", [&] { return scrape().contains(R"(cuzk_device_power_watts{device="0"})"); });
    }

    Outcome prove() const { return client->prove({.request = fixture_request("wpost-2k")}).outcome; }
};

TEST_F(Alerts, KeepToTheirThresholds) {
    EXPECT_THAT(Process({"promtool", "test", "rules", "tests/cli/alerts_test.yml"}, {}).wait(), exits(0));
    for (const char* file : {"deploy/monitoring/prometheus.yml", "deploy/container/prometheus.yml"})
        EXPECT_THAT(Process({"promtool", "check", "config", file}, {}).wait(), exits(0, "1 rule files found"));
}

TEST_F(Alerts, EachLinksToItsRemedyAndHasItsFaultCausedHere) {
    const std::string rules = read_text(rules_file, 1 << 20);
    const std::string remedies = read_text("docs/troubleshooting.md", 1 << 20);
    const std::string tests = read_text("tests/cli/alerts_test.cpp", 1 << 20);
    size_t count = 0;
    for (const std::string_view line : split(rules, '\n')) {
        if (!line.starts_with("- alert:")) continue;
        const std::string name(split(line, ':').back());
        EXPECT_TRUE(rules.find("troubleshooting.md#" + lower_case(name) + '\n') != std::string::npos) << name;
        EXPECT_TRUE(remedies.find("\n### " + name + '\n') != std::string::npos) << name;
        EXPECT_TRUE(tests.find("expect_alert(\"" + name + '"') != std::string::npos) << name;
        ++count;
    }
    EXPECT_GT(count, 0);
}

TEST_F(Alerts, ADaemonThatDiesOrKeepsStarting) {
    std::vector<Scrape> starts;
    for (const Words& words : {Words(), Words(), Words(), test_keys()}) {
        start_daemon(words);
        starts.push_back(scrape());
        daemon.reset();
    }
    expect_alert("CuzkRestarting", starts);
    expect_alert("CuzkTestKeys", {starts.front(), starts.back()});
    expect_alert("CuzkDown", {starts.back(), scrape()});
}

TEST_F(Alerts, AKeyThatIsCutShort) {
    fs::copy(test_keys()[1], path("production"));
    start_daemon({"--test-keys"});
    const Scrape before = scrape();
    for (const auto& file : fs::directory_iterator(path("production"))) resize_file(file, 100'000);
    ASSERT_EQ(prove(), Outcome::failed);
    wait_until("it is not ready", [&] { return metric(*client, "cuzk_serving") == 0; });
    const Scrape after = scrape();
    EXPECT_EQ(after.at(R"(cuzk_job_failures_total{proof_kind="window_post",cause="key"})"), 1);
    expect_alert("CuzkNotReady", {before, after});
    expect_alert("CuzkJobsFailing", {before, after});
    expect_alert("CuzkKeyReadsFailing", {before, after});
}

TEST_F(Alerts, CallersWhoAskForWhatTheyCannotHave) {
    start_daemon({"--set", "daemon.job_log=/dev/full", "--set", "access.prove=*"});
    const Scrape before = scrape();
    client->prove({.request = {.kind = filecoin::ProofKind::snap}});
    EXPECT_THAT([&] { client->cancel("any"); }, fails_with<rpc::CallError>("PERMISSION_DENIED"));
    wait_until("the record is lost", [&] { return metric(*client, "cuzk_records_lost_total") == 1; });
    const Scrape after = scrape();
    expect_alert("CuzkBadRequests", {before, after});
    expect_alert("CuzkCallsForbidden", {before, after});
    expect_alert("CuzkLosingRecords", {before, after});
}

TEST_F(Alerts, ACertificateThatIsAboutToExpire) {
    std::vector<Scrape> scrapes;
    for (const std::string days : {"31", "29"}) {
        make_certificate(days, {"-days", days});
        start_daemon(tls_flags(days, days));
        const config::TlsFiles files{path(days + ".pem"), path(days + ".key"), path(days + ".pem")};
        client = std::make_unique<rpc::Client>(config::parse_address(address), files);
        scrapes.push_back(scrape());
    }
    expect_alert("CuzkCertificateExpiring", scrapes);
}

TEST_F(Alerts, ACardThatNeverFinishes) {
    start_on_a_fake_card("hang", {"--set", "scheduler.max_queued_jobs=1"});
    const Scrape before = scrape();
    const engine::Submission job{.request = fixture_request("wpost-2k")};
    client->submit(job);
    EXPECT_THAT([&] { client->submit(job); }, fails_with<rpc::CallError>("RESOURCE_EXHAUSTED"));
    // On a busy machine a deadline may pass before its call has arrived.
    wait_until("a call has passed its deadline", [&] {
        EXPECT_THAT([&] { client->prove(job, {.deadline = std::chrono::milliseconds(200)}); },
                    fails_with<rpc::CallError>("DEADLINE_EXCEEDED"));
        return metric(*client, "cuzk_deadlines_missed_total") > 0;
    });
    daemon->signal(SIGTERM);
    wait_until("it drains", [&] { return metric(*client, "cuzk_draining") == 1; });
    const Scrape after = scrape();
    expect_alert("CuzkRefusingJobs", {before, after});
    expect_alert("CuzkDeadlinesMissed", {before, after});
    expect_alert("CuzkJobIsLate", {before, after});
    expect_alert("CuzkStuckDraining", {before, after});
}

TEST_F(Alerts, ACardThatMiscalculates) {
    start_on_a_fake_card("wrong");
    const Scrape before = scrape();
    EXPECT_EQ(prove(), Outcome::completed);
    expect_alert("CuzkBadProofs", {before, scrape()});
}

TEST_F(Alerts, OneOfTwoCardsIsLost) {
    start_on_a_fake_card("lost", {"--set", "gpus.devices=[0,0]"});
    const Scrape before = scrape();
    EXPECT_EQ(prove(), Outcome::completed);
    expect_alert("CuzkCardRetired", {before, scrape()});
}

TEST_F(Alerts, AHotCard) {
    start_daemon({});
    const Scrape before = scrape();
    daemon.reset();
    start_on_a_hot_card();
    expect_alert("CuzkCardIsHot", {before, scrape()});
    EXPECT_EQ(metric(*client, R"(cuzk_device_power_watts{device="0"})"), 312.5);
    EXPECT_THAT(client->metrics(), HasSubstr(R"(cuzk_device_info{device="0",model="doomed",uuid="GPU-8f3a0000-)"));
}

TEST_F(Alerts, EveryQueryOfTheDashboardFindsData) {
    start_on_a_hot_card();
    const Scrape before = scrape();
    ASSERT_EQ(prove(), Outcome::completed);
    const std::map<std::string, std::string> grafanas = {{"$instance", ".*"}, {"$__rate_interval", "1h"}};
    const Json dashboard = Json::parse(read_text("deploy/monitoring/dashboard.json", 1 << 20));
    Json queries = Json::array();
    for (const Json& panel : dashboard.at("panels")) {
        for (const Json& target : panel.at("targets")) {
            std::string query = target.at("expr");
            for (const auto& [variable, value] : grafanas) {
                if (const size_t at = query.find(variable); at != std::string::npos)
                    query.replace(at, variable.size(), value);
            }
            queries.push_back(query_that_finds(true, query, 39));
        }
    }
    ASSERT_FALSE(queries.empty());
    EXPECT_THAT(evaluate({before, scrape()}, queries), exits(0));
}

}  // namespace
}  // namespace cuzk::test
