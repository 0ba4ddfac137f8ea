"""Print SciPy's statistics for the samples in the first argument, as JSON."""

import json
import sys

import numpy as np
from scipy import stats


def describe(sample):
    d = np.array([x for x in sample if x != 0])
    if len(d) > 50:
        p = stats.wilcoxon(d, method="approx").pvalue
    elif len(set(abs(d))) == len(d):
        p = stats.wilcoxon(d, method="exact").pvalue
    else:
        p = stats.permutation_test(
            [d], lambda x: stats.rankdata(abs(x))[x > 0].sum(), permutation_type="samples", n_resamples=np.inf
        ).pvalue
    ordered, n = sorted(sample), len(sample)
    k = max(k for k in range(n) if stats.binomtest(k, n, alternative="less").pvalue <= 0.025)
    return {"p": p, "median": np.median(sample), "interval": [ordered[k], ordered[n - 1 - k]]}


json.dump([describe(sample) for sample in json.loads(sys.argv[1])], sys.stdout)
