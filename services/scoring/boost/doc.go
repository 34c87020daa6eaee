// Package boost scores regulators by gradient-boosted regression trees, as GRNBoost2 does.
package boost
