// A card that proves straight from a key's files: how the bytes reach it, and what it does when they are bad.
#include "groth16/keys/key_file.hpp"

#include <fstream>
#include <latch>

#include "backend/cuda/feed/point_reader.hpp"
#include "gadgets/number.hpp"
#include "gpu/on_card.hpp"
#include "groth16/keys/prepared_file.hpp"
#include "support/proving.hpp"
#include "support/small_circuit.hpp"

namespace cuzk::test {
namespace {

using groth16::Form;
using groth16::ProvingKey;
using groth16::Query;
using groth16::Reuse;

constexpr uint64_t mib = 1 << 20;
constexpr uint64_t window = cuda::Feed::window_bytes;

void overwrite(const std::filesystem::path& path, uint64_t offset, const std::string& bytes) {
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(static_cast<std::streamoff>(offset))
        << bytes;
}

/// SmallCircuit's key in files, in one form.
class KeyInFiles : public OnCard, public testing::WithParamInterface<Form> {
protected:
    KeyInFiles() {
        std::string bytes;
        groth16::write_key(*small.source, *small.circuit, [&](ByteView piece) { bytes += as_text(piece); });
        write_file(folder / "plain", as_bytes(bytes));
        plain.emplace(folder / "plain", *small.circuit);
        if (GetParam() == Form::plain) return;
        groth16::TestKey derived = small.source_in(GetParam());
        write_file(folder / "prepared", as_bytes(prepared_bytes(derived, *small.circuit)));
        prepared = groth16::open_prepared(folder / "prepared", GetParam(), *plain, *small.circuit);
    }

    groth16::KeySource& source() { return prepared ? *prepared : *plain; }

    /// Writes another circuit's key to a file, and opens that.
    std::unique_ptr<groth16::KeySource> in_file(groth16::TestKey& key, const r1cs::Circuit& shape) const {
        if (GetParam() != Form::plain) {
            write_file(folder / "large", as_bytes(prepared_bytes(key, shape)));
            return groth16::open_prepared(folder / "large", GetParam(), key, shape);
        }
        std::ofstream out(folder / "large", std::ios::binary);
        groth16::write_key(key, shape, [&](ByteView piece) { out << as_text(piece) << std::flush; });
        return std::make_unique<groth16::KeyFile>(folder / "large", shape);
    }

    std::unique_ptr<groth16::Backend> open_card(bool streams) const {
        return cuda::open_backend({.vram_limit = streams ? card->properties().context_bytes + 64 * mib : 0});
    }

    /// Returns whether the proof verifies.
    bool proves(ProvingKey& key, Reuse reuse = Reuse::nothing) {
        const groth16::Task task{.timeline = timeline, .reuse = reuse, .pin_limit = 64 * mib};
        const r1cs::Witness witness = small.witness(1);
        const G1 quotient = key.placed().quotient(witness, task);
        const groth16::Sums sums = key.placed().sums(std::array{&witness}, task).at(0);
        return groth16::verify(key.verifying_key(), key.assemble(witness, quotient, sums, groth16::Blinding::random()),
                               inputs_of(*small.circuit, witness));
    }

    SmallCircuit small;
    TemporaryFolder folder;
    std::optional<groth16::KeyFile> plain;
    std::unique_ptr<groth16::KeySource> prepared;
    trace::Timeline timeline;
};

INSTANTIATE_TEST_SUITE_P(EachForm, KeyInFiles, testing::Values(Form::plain, Form::prepared, Form::shifted));

TEST_P(KeyInFiles, ProvesByCopyingAndThenFromPinnedPagesUntilTheCardIsIdle) {
    const auto backend = open_card(/*streams=*/true);
    ProvingKey key(*backend, small.circuit, source());
    EXPECT_TRUE(proves(key, Reuse::everything));
    const groth16::Footprint footprint = key.placed().footprint();
    EXPECT_GE(footprint.pinned_bytes, footprint.streamed_h + footprint.streamed_rest);
    EXPECT_EQ(footprint.copied_bytes, 0U);
    EXPECT_FALSE(footprint.is_in_memory);
    EXPECT_TRUE(proves(key));
    backend->trim();
    EXPECT_EQ(key.placed().footprint().pinned_bytes, 0U);
}

TEST_P(KeyInFiles, ProvesByACopyOfHWhereFilesAreNotPinned) {
    const auto backend = cuda::open_backend(
        {.vram_limit = card->properties().context_bytes + 64 * mib, .handicaps = {.unpinned_files = true}});
    ProvingKey key(*backend, small.circuit, source());
    for (int pass = 0; pass < 2; ++pass) EXPECT_TRUE(proves(key, Reuse::everything));
    const groth16::Footprint footprint = key.placed().footprint();
    EXPECT_GE(footprint.pinned_bytes, footprint.streamed_h);
    EXPECT_LT(footprint.pinned_bytes, footprint.streamed_h + footprint.streamed_rest);
}

TEST_P(KeyInFiles, NeedsItsFilesNoMoreOnceItIsOnTheCard) {
    const auto backend = open_card(/*streams=*/false);
    ProvingKey key(*backend, small.circuit, source());
    key.placed().warm({timeline});
    EXPECT_TRUE(key.placed().footprint().is_resident());
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) std::filesystem::resize_file(file, 0);
    EXPECT_TRUE(proves(key));
}

TEST_P(KeyInFiles, NamesTheFileAndTheOffsetOfDamageInAnyList) {
    const auto backend = open_card(/*streams=*/false);
    for (const Query query : groth16::proving_queries) {
        for (const groth16::PointList& list : source().lists(query)) {
            const size_t index = list.count - 2;
            const uint64_t offset = list.offset_of(index);
            const std::string intact = list.medium->text(offset, list.point_bytes);
            const std::string expected = list.checksums.empty() ? "the point at byte " + std::to_string(offset)
                                                                : "the block at byte " + std::to_string(list.offset);
            std::string flipped = intact;
            flipped[flipped.size() - 20] ^= 1;
            for (const std::string& bad :
                 {flipped, std::string(intact.size(), '\0'), std::string(intact.size(), '\xff')}) {
                overwrite(list.medium->name(), offset, bad);
                ProvingKey key(*backend, small.circuit, source());
                EXPECT_THAT([&] { key.placed().warm({timeline}); },
                            testing::AllOf(fails_with<KeyError>(list.medium->name()), fails_with<KeyError>(expected)));
            }
            overwrite(list.medium->name(), offset, intact);
        }
    }
}

TEST_P(KeyInFiles, GivesAnErrorAndNoSignalIfAFileIsCut) {
    const auto backend = open_card(/*streams=*/true);
    ProvingKey key(*backend, small.circuit, source());
    const groth16::PointList h = source().lists(Query::h).front();
    std::filesystem::resize_file(h.medium->name(), h.offset + 5000);
    EXPECT_THAT([&] { proves(key, Reuse::everything); }, fails_with<KeyError>(h.medium->name() + " ends early"));
    EXPECT_THAT([&] { key.points().require_unchanged(); }, fails_with<KeyError>("was written to"));
}

/// Pieces that end anywhere within the blocks of a prepared file, and within the runs of one kind.
TEST_P(KeyInFiles, IsDecodedAndSortedAsOnTheHostInPiecesOfAnySize) {
    const auto shape = circuit(filecoin::CircuitId::parse("wpost-2k"));
    groth16::TestKey key(*shape, groth16::Trapdoor::from_seed(1), *small.cpu, GetParam());
    const std::unique_ptr<groth16::KeySource> file = in_file(key, *shape);
    const size_t bits = shape->aux.bits.size();
    std::vector<G1Affine> expected(shape->aux.size());
    const auto store_from = [&](size_t start) {
        return [&, start](size_t first, auto points) { std::ranges::copy(points, &expected[start + first]); };
    };
    groth16::read_by_kind<Fp>(key, *shape, Query::l, store_from(0), store_from(bits));

    const std::vector<groth16::PointList> lists = file->lists(Query::l);
    std::vector<cuda::PointFeed> feeds;
    if (lists.size() == 1) feeds.emplace_back(lists[0], cuda::KindOrder(*shape, shape->aux));
    for (size_t i = 0; lists.size() == 2 && i < 2; ++i)
        feeds.emplace_back(lists[i], cuda::KindOrder(groth16::all_regions.at(i)));
    for (const size_t spare : {20'000, 500'000, 4'000'000}) {
        std::vector<G1Affine> found(expected.size());
        const size_t bytes = std::span(found).size_bytes();
        run(bytes + spare, [&](cuda::Work& work, cuda::Arena arena) {
            auto* sorted = arena.take<std::byte>(bytes);
            for (const cuda::PointFeed& feed : feeds) {
                const cuda::Inflow inflow(work, arena, {&feed}, 0);
                cuda::read_whole<Fp>(work, arena, inflow, sorted, sorted + bits * sizeof(G1Affine));
            }
            work.download(found.data(), sorted, bytes);
        });
        const auto is_image = [&](const G1Affine& decoded, const G1Affine& point) {
            return cuda::on_key_curve(G1(decoded), lists[0].encoding) == G1(point);
        };
        EXPECT_TRUE(std::ranges::equal(found, expected, is_image)) << spare;
    }
}

/// One circuit is mostly bits, and so large that a prepared file has several blocks. The other has every kind of field.
TEST_P(KeyInFiles, HasSumsOverLegsThatAddUpToThoseOfThePassWhereverItsPartsAre) {
    const std::array backends = {open_card(/*streams=*/true), open_card(/*streams=*/false)};
    const auto expect_legs_to_add_up = [&](const auto& shape, groth16::KeySource& file, const r1cs::Witness& witness) {
        const auto points = std::make_shared<groth16::KeyPoints>(shape, file);
        const groth16::Sums expected = small.cpu->place(points, {})->sums(std::array{&witness}, {timeline}).at(0);
        const std::array placed = {backends[0]->place(points, {}), backends[1]->place(points, {})};
        const std::array ends = {1U, 30U, 31U, 64U, 77U, 100U, 127U, 128U};
        for (size_t first = 0; first < placed.size(); ++first) {
            groth16::Sums total;
            for (size_t i = 0; i < ends.size(); ++i) {
                const groth16::Task task{.timeline = timeline, .leg = {i == 0 ? 0 : ends.at(i - 1), ends.at(i)}};
                total += placed.at((first + i) % 2)->sums(std::array{&witness}, task).at(0);
            }
            EXPECT_TRUE(total == expected) << first;
        }
        EXPECT_NE(placed[0]->footprint().streamed_rest, 0U);
        EXPECT_TRUE(placed[1]->footprint().is_resident());
    };
    if (GetParam() == Form::plain) expect_legs_to_add_up(small.circuit, source(), small.witness(1));

    r1cs::Builder builder;
    gadgets::advised_public(builder);
    for (int i = 0; i < 160; ++i) {
        const r1cs::Num value = builder.advised();
        gadgets::unpack(builder, value, gadgets::UnpackRow::difference, 64);
        gadgets::multiply(builder, value, value);
    }
    const auto bits = std::make_shared<const r1cs::Circuit>(std::move(builder).finish());
    groth16::TestKey key(*bits, groth16::Trapdoor::from_seed(1), *small.cpu, GetParam());
    expect_legs_to_add_up(bits, *in_file(key, *bits), r1cs::solve(*bits, r1cs::Advice(161, Fr(0x1234'5678'9abc'def1))));
}

using PlainKeyInFiles = KeyInFiles;
INSTANTIATE_TEST_SUITE_P(OneForm, PlainKeyInFiles, testing::Values(Form::plain));

TEST_P(PlainKeyInFiles, IsReadAheadDuringAQuotientOnceHIsPinned) {
    const auto backend = open_card(/*streams=*/true);
    ProvingKey key(*backend, small.circuit, source());
    const r1cs::Witness witness = small.witness(1);
    const groth16::Task task{.timeline = timeline,
                             .reuse = Reuse::h,
                             .pin_limit = 64 * mib,
                             .cache_bytes = key.placed().footprint().streamed_rest / 4,
                             .read_ahead_from = 10,
                             .shortest_read = {}};
    const auto ready = [&] { return key.placed().footprint().ready_leg; };
    key.placed().quotient(witness, task);
    EXPECT_TRUE(ready() == (groth16::Leg{0, 0})) << "the disk was busy with H";
    key.placed().quotient(witness, task);
    ASSERT_EQ(ready().begin, 10U);
    while (ready().is_empty()) std::this_thread::yield();
    EXPECT_THAT(ready().end, testing::AllOf(testing::Ge(10U + 15), testing::Le(10U + 33)));
    key.placed().sums(std::array{&witness}, {.timeline = timeline, .leg = ready()});
    EXPECT_TRUE(ready().is_empty());
}

/// More witnesses of a circuit of fields than ever go together.
TEST_P(PlainKeyInFiles, IsReadInLegsThatThePageCacheHoldsIfItsWitnessesGoInGroups) {
    r1cs::Builder builder;
    gadgets::advised_public(builder);
    for (int i = 0; i < 10; ++i) gadgets::multiply(builder, builder.advised(), builder.advised());
    const auto shape = std::make_shared<const r1cs::Circuit>(std::move(builder).finish());
    const r1cs::Witness witness = r1cs::solve(*shape, r1cs::Advice(21, Fr(0x1234'5678'9abc'def1)));
    groth16::TestKey key(*shape, groth16::Trapdoor::from_seed(1), *small.cpu, GetParam());
    const std::unique_ptr<groth16::KeySource> file = in_file(key, *shape);
    const auto points = std::make_shared<groth16::KeyPoints>(shape, *file);
    const groth16::Sums expected = small.cpu->place(points, {})->sums(std::array{&witness}, {timeline}).at(0);

    const auto backend = open_card(/*streams=*/true);
    const auto placed = backend->place(points, {});
    const auto expansions = [&](size_t witnesses, uint64_t cache_bytes) {
        trace::Timeline spans;
        const groth16::Task task{.timeline = spans, .cache_bytes = cache_bytes};
        EXPECT_TRUE(placed->sums(std::vector(witnesses, &witness), task) == std::vector(witnesses, expected));
        return std::ranges::count(spans.spans(), "expand", &trace::Span::name);
    };
    const uint64_t for_two_legs = placed->footprint().streamed_rest * 2 / 3;
    EXPECT_EQ(expansions(2, for_two_legs), 1);
    EXPECT_GT(expansions(17, for_two_legs), expansions(17, 0));
}

/// A file of several windows, whose bytes are only copied.
class Uploads : public OnCard {
protected:
    static constexpr uint64_t start = 70'001;

    std::shared_ptr<cuda::Feed> feed_of(const std::string& name, uint64_t bytes, bool kept_ready = false) {
        LargeArray<uint64_t> words((start + bytes) / 8 + 1);
        for (size_t i = 0; i < words.size(); ++i) words[i] = i;
        write_file(folder / name, ByteView(reinterpret_cast<const uint8_t*>(words.data()), words.span().size_bytes()));
        return cuda::Feed::of(groth16::file_medium(folder / name, groth16::FileKind::plain), start, bytes,
                              {kept_ready});
    }

    /// Returns whether the card received the file's bytes.
    bool upload(const std::shared_ptr<cuda::Feed>& feed, uint64_t first, size_t bytes, uint64_t pin_limit) {
        std::string arrived(bytes, '\0');
        run(cuda::Arena::padded(bytes), [&](cuda::Work& work, cuda::Arena arena) {
            auto* to = arena.take<std::byte>(bytes);
            cuda::Event done;
            cuda::Upload(work, feed, {start + first, bytes, to, pin_limit}, done).await();
            work.download(arrived.data(), to, bytes);
        });
        return arrived == feed->medium().text(start + first, bytes);
    }

    TemporaryFolder folder;
};

TEST_F(Uploads, AreWholeFromAnyMixOfPinnedAndOtherWindows) {
    const uint64_t size = 2 * window + 5 * mib + 3;
    const auto feed = feed_of("file", size);
    EXPECT_TRUE(upload(feed, 0, size, 0));
    EXPECT_EQ(feed->pinned_file_bytes(), 0U);
    EXPECT_TRUE(upload(feed, window + 9, window - start - 9, window));
    EXPECT_EQ(feed->pinned_file_bytes(), window) << "the second window";
    EXPECT_TRUE(upload(feed, 7, size - 8, window));
    EXPECT_EQ(feed->pinned_file_bytes(), window);
    for (int pass = 0; pass < 2; ++pass) EXPECT_TRUE(upload(feed, 0, size, 3 * window));
    EXPECT_GE(feed->pinned_file_bytes(), size);
}

TEST_F(Uploads, TheFileThatWasUsedLongestAgoIsUnpinnedFirstAndAKeptOneOutlastsIdleness) {
    const std::array feeds = {feed_of("a", mib), feed_of("b", mib), feed_of("c", mib, /*kept_ready=*/true),
                              feed_of("next", mib)};
    const auto pinned = [&] {
        std::string names;
        for (size_t i = 0; i < feeds.size(); ++i) names += feeds.at(i)->pinned_file_bytes() != 0 ? "abcn"[i] : '-';
        return names;
    };
    for (const size_t i : {0, 1, 2, 0}) upload(feeds.at(i), 0, mib, 4 * mib);
    cuda::Feed::make_room(4 * mib, nullptr, [] {});
    EXPECT_EQ(pinned(), "abc-");
    cuda::Feed::make_room(4 * mib, feeds.back().get(), [] {});
    EXPECT_EQ(pinned(), "a-c-");
    cuda::Feed::unpin_idle(*card, [] {});
    EXPECT_EQ(pinned(), "--c-");
    cuda::Feed::make_room(0, feeds[2].get(), [] {});
    EXPECT_EQ(pinned(), "----");
}

/// Its reads wait until it is released.
class StalledDisk final : public groth16::Medium {
public:
    std::string name() const override { return "stalled.params"; }
    uint64_t size() const override { return mib; }
    bool is_file() const override { return true; }
    bool has_changed() const override { return false; }
    void read(uint64_t /*offset*/, std::span<uint8_t> /*bytes*/) const override { released.wait(); }
    std::shared_ptr<const uint8_t> map(uint64_t /*offset*/, size_t /*length*/) const override { return nullptr; }

    std::latch released{1};
};

TEST_F(Uploads, FromAStalledDiskGoOnPausingThenGiveUpAndResumeWithTheDisk) {
    const auto disk = std::make_shared<StalledDisk>();
    const auto feed = cuda::Feed::of(disk, 0, mib);
    const cuda::CardMemory memory = card->allocate(mib);
    trace::Timeline timeline;
    int pauses = 0;
    const auto upload_with = [&](std::chrono::milliseconds patience) {
        const groth16::Task task{.timeline = timeline, .pause = [&] { ++pauses; }, .disk_patience = patience};
        cuda::Work work(*card, task);
        cuda::Event done;
        cuda::Upload(work, feed, {0, mib, memory.data()}, done).await();
    };
    const auto is_stalled = fails_with<groth16::KeyStalled>("the disk of stalled.params does not answer");
    EXPECT_THAT([&] { upload_with(std::chrono::milliseconds(50)); }, is_stalled);
    EXPECT_GE(pauses, 9);
    EXPECT_THAT([&] { feed->require_no_stall(); }, is_stalled);

    disk->released.count_down();
    while (feed.use_count() > 1) std::this_thread::yield();  // The reader that was left behind ends.
    EXPECT_NO_THROW(feed->require_no_stall());
    EXPECT_NO_THROW(upload_with(std::chrono::hours(1)));
}

}  // namespace
}  // namespace cuzk::test
