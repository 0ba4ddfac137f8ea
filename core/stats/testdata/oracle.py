"""Print SciPy's statistics for the samples and the blocks in the first argument, as JSON."""

import json
import sys

import numpy as np
from scipy import stats


def signed_rank(sample):
    d = np.array([x for x in sample if x != 0])
    if len(set(abs(d))) == len(sample) <= 50:
        return stats.wilcoxon(d, method="exact").pvalue
    if len(d) > 13:
        return stats.wilcoxon(d, method="approx").pvalue
    return stats.permutation_test(
        [d], lambda x: stats.rankdata(abs(x))[x > 0].sum(), permutation_type="samples", n_resamples=np.inf
    ).pvalue


def describe(sample):
    ordered, n = sorted(sample), len(sample)
    k = max(k for k in range(n) if stats.binomtest(k, n, alternative="less").pvalue <= 0.025)
    wins, losses = sum(x > 0 for x in sample), sum(x < 0 for x in sample)
    return {
        "p": signed_rank(sample),
        "median": np.median(sample),
        "interval": [ordered[k], ordered[n - 1 - k]],
        "confidence": stats.binom.cdf(n - 1 - k, n, 0.5) - stats.binom.cdf(k, n, 0.5),
        "mean": list(stats.t.interval(0.95, n - 1, np.mean(sample), stats.sem(sample))),
        "share": list(stats.binomtest(wins, wins + losses).proportion_ci()),
        "shift": np.median([(a + b) / 2 for i, a in enumerate(sample) for b in sample[i:]]),
    }


def describe_blocks(blocks):
    n, k = np.shape(blocks)
    test = stats.friedmanchisquare(*np.transpose(blocks))
    return {
        "chisquared": test.statistic,
        "p": test.pvalue,
        "ranks": list(stats.rankdata(blocks, axis=1).mean(axis=0)),
        "critical": stats.studentized_range.ppf(0.95, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n)),
    }


given = json.loads(sys.argv[1])
result = {"samples": [describe(s) for s in given["samples"]], "blocks": [describe_blocks(b) for b in given["blocks"]]}
json.dump(result, sys.stdout)
