package plan

// WholeValues lets a test have small jobs combined by shards.
var WholeValues = &wholeValues
