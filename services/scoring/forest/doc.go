// Package forest scores regulators by random forests, as GENIE3 does (Huynh-Thu et al. 2010).
//
// # Model
//
// Each tree is grown on a bootstrap sample, and each node takes the best split among √regulators random
// candidates. A regulator's importance is the share of the target's variance that its splits remove, averaged
// over the trees. A node is not split further once it holds a negligible share of that variance.
//
// A split removes w·d² of the sum of squares, where d is the gap between the means of its sides. If a tree draws
// under half of the samples, noise would earn far more of that than in a tree of all. One d is then
// measured on other samples, so that a split by chance earns nothing on average.
//
// # Speed
//
// [Rank] turns each regulator into at most 256 ordered levels. For each tree, the levels of its samples are laid
// out as a table with the regulators in a fresh random order, which all targets share. A node's candidates are
// then neighbouring columns from a random start, and fill the lanes of a vector (see package split).
// A candidate is cut at the values of Cuts random samples of the node, which in a small node are all of them.
//
// # Determinism
//
// A target's result does not depend on the other targets, on how rows are stored, or on the kernel level.
package forest
