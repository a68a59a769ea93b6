#include "gadgets/merkle.hpp"

#include "base/hash.hpp"
#include "gadgets/number.hpp"
#include "gadgets/poseidon.hpp"
#include "gadgets/selection.hpp"
#include "gadgets/sha256.hpp"

namespace cuzk::gadgets {

using namespace r1cs;

namespace {

/// Removes the first `count` items from `items` and returns them.
template <class T>
std::vector<T> take(std::span<const T>& items, size_t count) {
    const std::span<const T> taken = items.first(count);
    items = items.subspan(count);
    return {taken.begin(), taken.end()};
}

/// Hashes up to the root, calling `before_level(index, siblings)` on the way.
Fr climb(Advice& advice, const TreeShape& tree, Fr node, const MerklePath& path, const auto& before_level) {
    std::span<const Fr> siblings = path.siblings;
    uint64_t position = path.position;
    for (size_t level = 0; level < tree.level_bits.size(); ++level) {
        const uint64_t index = position % tree.arity(level);
        position /= tree.arity(level);
        std::vector<Fr> children = take(siblings, tree.arity(level) - 1);
        before_level(index, children);
        children.insert(children.begin() + static_cast<ptrdiff_t>(index), node);
        node = hash_node(tree.hash, children);
        if (tree.hash == TreeHash::poseidon) advice.push_back(node);
    }
    return node;
}

}  // namespace

TreeShape TreeShape::sha256(unsigned height) { return {TreeHash::sha256, std::vector<unsigned>(height, 1)}; }

TreeShape TreeShape::poseidon(unsigned height) {
    TreeShape tree{TreeHash::poseidon, std::vector<unsigned>(height / 3, 3)};
    if (height % 3 != 0) tree.level_bits.push_back(height % 3);
    return tree;
}

size_t TreeShape::sibling_count() const {
    size_t count = 0;
    for (size_t level = 0; level < level_bits.size(); ++level) count += arity(level) - 1;
    return count;
}

Fr hash_node(TreeHash hash, std::span<const Fr> children) {
    if (hash == TreeHash::poseidon) return Poseidon::merkle(children.size()).hash(children);
    return truncated_scalar(sha256({to_bytes(children[0]), to_bytes(children[1])}));
}

Num hash_node(Builder& circuit, TreeHash hash, const Nums& children) {
    if (hash == TreeHash::poseidon) return Poseidon::merkle(children.size()).hash(circuit, children);
    Bits message;
    for (const Num child : children) append(message, message_bits(circuit, child));
    return sha256_scalar(circuit, message);
}

void enforce_public_path(Builder& circuit, const TreeShape& tree, Num leaf, Num root) {
    Num node = leaf;
    Bits position;
    for (size_t level = 0; level < tree.level_bits.size(); ++level) {
        const Bits index = advised_bits(circuit, tree.level_bits[level]);
        const Nums siblings = circuit.advised(tree.arity(level) - 1);
        node = hash_node(circuit, tree.hash, insert(circuit, node, index, siblings));
        append(position, index);
    }
    pack_public(circuit, position);
    enforce_equal(circuit, node, root);
}

Fr advise_public_path(Advice& advice, const TreeShape& tree, const Fr& leaf, const MerklePath& path) {
    return climb(advice, tree, leaf, path, [&](uint64_t index, const std::vector<Fr>& siblings) {
        advice.emplace_back(index);
        advice.insert(advice.end(), siblings.begin(), siblings.end());
    });
}

void enforce_path(Builder& circuit, const TreeShape& tree, Num leaf, std::span<const Bit> position,
                  std::span<const Num> siblings, Num root) {
    Num node = leaf;
    for (size_t level = 0; level < tree.level_bits.size(); ++level) {
        const Bits index = take(position, tree.level_bits[level]);
        node = hash_node(circuit, tree.hash, insert(circuit, node, index, take(siblings, tree.arity(level) - 1)));
    }
    enforce_equal(circuit, node, root);
}

Fr advise_path(Advice& advice, const TreeShape& tree, const Fr& leaf, const MerklePath& path) {
    return climb(advice, tree, leaf, path, [](uint64_t /*index*/, const std::vector<Fr>& /*siblings*/) {});
}

}  // namespace cuzk::gadgets
