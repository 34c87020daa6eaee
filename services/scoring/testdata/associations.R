#!/usr/bin/env Rscript
# Writes samples.tsv and associations.tsv: a small data set, and its scores under every MEASURE:SCHEME.
# Run it in this folder. It needs the packages dtw, entropy and parmigene.
#
# Correlations, distances, entropies, warps, autoregressions, splines, ARACNE and MRNET come from R and those
# packages. Symbols, qual, CLR, AWE and the time shift are their definitions, written out.
set.seed(1)
# Two series with uneven times, some of them replicated, and one steady state, all shuffled.
series <- c(rep(1, 14), rep(2, 8), 3)
time <- c(0, 0, 1, 2, 3, 3, 5, 6, 8, 9, 11, 12, 14, 15, 0, 2, 3, 3, 5, 6, 9, 10, NA)
wave <- function(lag) ifelse(is.na(time), 0.3, sin((time - lag) / 2 + series)) + rnorm(length(time), sd = 0.3)
genes <- cbind(
  early = wave(0), late = wave(2), opposed = 2 - 3 * wave(1), noise = rnorm(length(time)),
  ties = round(2 * wave(3)), sparse = pmax(0, wave(-1)), constant = 1.5, drift = cumsum(rnorm(length(time)))
)
genes <- round(genes * 1024) / 1024 # exact as float32
write.table(cbind(series, time, genes)[sample(length(time)), ], "samples.tsv", sep = "\t", quote = FALSE, row.names = FALSE, na = "NaN")
n <- ncol(genes)
times <- lapply(1:2, function(s) unique(time[series == s]))
courses <- lapply(1:2, function(s) apply(genes[series == s, ], 2, function(x) tapply(x, time[series == s], mean)))

# Entry i, j is for regulator i and target j.
pairwise <- function(data, f) outer(1:n, 1:n, Vectorize(function(i, j) f(data[, i], data[, j])))
per_series <- function(f) Reduce(`+`, lapply(courses, pairwise, f)) / length(courses)
correlation <- function(x, y, method) if (sd(x) == 0 || sd(y) == 0) 0 else cor(x, y, method = method)
gaussian <- function(method) -log(1 - pmin(pairwise(genes, function(x, y) correlation(x, y, method))^2, 0.999999)) / 2

binnings <- list(
  ew = function(x, bins) if (sd(x) == 0) x else pmin(bins - 1, floor((x - min(x)) * bins / diff(range(x)))),
  ef = function(x, bins) floor((rank(x) - 0.5) * bins / length(x))
)
estimators <- list(
  empirical = entropy::entropy.empirical, mm = entropy::entropy.MillerMadow,
  shrink = function(counts) entropy::entropy.shrink(counts, verbose = FALSE)
)
information <- function(x, y, h) max(0, h(table(x)) + h(table(y)) - h(table(paste(x, y))))

orders <- function(x) combn(x, min(5, length(x) %/% 2), order)
similarity <- function(x, y) {
  a <- orders(x)
  b <- orders(y)
  max(mean(colSums(a != b) == 0), mean(colSums(a != b[nrow(b):1, ]) == 0))
}
# The lexicographic number of a permutation, by its Lehmer code.
number <- function(p) sum(sapply(seq_along(p), function(k) sum(p[-(1:k)] < p[k]) * factorial(length(p) - k)))
symbols <- lapply(courses, function(course) apply(course, 2, function(x) apply(orders(x), 2, number)))
symbol_information <- function(cut) Reduce(`+`, lapply(symbols, function(s) {
  pairwise(apply(s, 2, cut, floor(nrow(s)^(1 / 3))), function(x, y) information(x, y, estimators$mm))
})) / length(symbols)

trend <- function(x) combn(x, 2, function(v) if (abs(diff(v)) < 1e-5) 0 else sign(diff(v)))
granger <- function(x, y) {
  if (sd(y) == 0) return(0)
  best_order <- function(v) if (sd(v) == 0) 0 else ar(v)$order
  lags <- min((length(x) - 2) %/% 3, max(1, (best_order(x) + best_order(y)) %/% 2))
  own <- embed(y, lags + 1)
  other <- embed(x, lags + 1)
  log(deviance(lm(own[, 1] ~ own[, -1])) / deviance(lm(own[, 1] ~ own[, -1] + other[, -1])))
}
warp <- function(step) -per_series(function(x, y) dtw::dtw(x, y, step.pattern = step, distance.only = TRUE)$distance)
distance <- function(p) -as.matrix(dist(t(genes), "minkowski", p = p))

measures <- list(
  pearson = gaussian("pearson"), spearman = gaussian("spearman"), kendall = gaussian("kendall"),
  manhattan = distance(1), euclidean = distance(2), l10norm = distance(10),
  dtwsym1 = warp(dtw::symmetric1), dtwsym2 = warp(dtw::symmetric2), dtwasym = warp(dtw::asymmetric),
  qual = per_series(function(x, y) 1 - mean(abs(trend(x) - trend(y))) / 2), granger = per_series(granger)
)
for (b in names(binnings)) {
  bins <- apply(genes, 2, binnings[[b]], floor(sqrt(nrow(genes))))
  for (e in names(estimators)) measures[[paste0(b, "mi", e)]] <- pairwise(bins, function(x, y) information(x, y, estimators[[e]]))
  sym <- measures[[paste0(b, "sym")]] <- per_series(similarity)
  mi <- measures[[paste0(b, "symmi")]] <- symbol_information(binnings[[b]])
  measures[[paste0(b, "avgsymmi")]] <- (sym + mi) / 2
}

step <- max(sapply(times, max)) / (4 * (max(lengths(times)) - 1))
curves <- lapply(1:2, function(s) apply(courses[[s]], 2, function(x) {
  signif(spline(times[[s]], x, xout = seq(0, max(times[[s]]), step), method = "natural")$y, 7)
}))
shifted <- function(i, j, h) mean(unlist(lapply(curves, function(curve) {
  last <- nrow(curve)
  if (3 * h < last) abs(correlation(curve[1:(last - h), i], curve[(1 + h):last, j], "spearman"))
})))
shifts <- 0:((max(sapply(curves, nrow)) - 1) %/% 3)
mask <- outer(1:n, 1:n, Vectorize(function(i, j) {
  forwards <- round(sapply(shifts, function(h) shifted(i, j, h)), 9)
  backwards <- round(sapply(shifts, function(h) shifted(j, i, h)), 9)
  best <- which.max(pmax(forwards, backwards))
  forwards[best] >= backwards[best]
}))

excess <- function(v) if (sd(v, na.rm = TRUE) < 1e-12) 0 * v else pmax(0, (v - mean(v, na.rm = TRUE)) / sd(v, na.rm = TRUE))
schemes <- list(
  identity = identity,
  clr = function(w) {
    diag(w) <- NA
    sqrt(t(apply(w, 1, excess))^2 + apply(w, 2, excess)^2)
  },
  aracne = function(w) parmigene::aracne.a(pmax(w, t(w)), eps = 1e-9),
  mrnet = function(w) parmigene::mrnet(pmax(w, t(w))),
  awe = function(w) sweep(w, 2, pmax(colSums(w), 1e-300), "/"),
  timeshift = function(w) w * mask
)

# Each line is a name, then the scores target by target.
lines <- c()
for (m in sort(names(measures))) {
  w <- round(unname(measures[[m]]), 12)
  diag(w) <- NA
  w <- (w - min(w, na.rm = TRUE)) / diff(range(w, na.rm = TRUE))
  diag(w) <- 0
  for (s in names(schemes)) {
    scores <- schemes[[s]](w)
    diag(scores) <- 0
    lines <- c(lines, paste(c(paste0(m, ":", s), round(scores, 5)), collapse = "\t"))
  }
}
writeLines(lines, "associations.tsv")
