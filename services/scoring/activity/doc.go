// Package activity scores a regulator by its estimated activity, with the conditions that samples share taken out.
//
// A regulator's own mRNA is often a poor sign of its activity, and in a compendium most correlation is
// due to growth, tissue or batch. So genes are compared in a [Space] from which those are removed, and
// the regulator's likeliest targets help to stand for it.
//
//  1. Each sample loses most of the mean of its nearest samples, as far as samples have neighbourhoods at all.
//  2. With X the regulators so changed, the similarity of genes a and b is the cosine under
//     K⁻¹ = (XᵀX + λI)⁻¹. For a regulator that is nearly its partial correlation given the others.
//  3. Each target joins each regulator's regulon with the weight ±z⁴, where z is the pair's
//     z-score among the target's similarities, or 0 if that is negative.
//  4. A regulator's activity is its own profile plus a multiple of its regulon's weighted mean.
//  5. A pair's score is the z-score of the target's similarity to that activity, without the target's own part in it.
//
// It takes two passes over shards of targets: [Space.Survey] each and add up the [Regulons], in shard
// order, then [Activities.Score] each. Scores are row-major, targets × regulators. self[i] is the
// regulator that is target i itself, or -1; that pair plays no part and scores 0.
package activity
