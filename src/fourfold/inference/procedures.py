"""Every interval and test, declared once. Estimates carry these names, and the methods paragraph the rest."""

from typing import NamedTuple


class Procedure(NamedTuple):
    name: str  # `method` in estimates and in JSON
    words: str  # for the methods paragraph
    source: str

    def over_clusters(self) -> Procedure:
        return self._replace(name=f"cluster {self.name}")

    def with_unseen_row(self) -> Procedure:
        words = f"{self.words}, in a mid-p interval that allows for one more of the most thinly sampled rows"
        return Procedure(self.name, words, f"{self.source}; after Fay and Kim 2017")

    def with_satterthwaite(self) -> Procedure:
        words = self.words.replace("Student's t", "Student's t on Satterthwaite's degrees of freedom")
        return Procedure(self.name, words, f"{self.source}; Satterthwaite 1946")


_KORN = "Korn and Graubard 1998"
_DELONG = "DeLong, DeLong and Clarke-Pearson 1988"
_EFRON = "Efron and Tibshirani 1993"
_AT_EFFECTIVE_SIZE = "Wilson's interval at the effective sample size"
_ON_LOGIT_SCALE = "on the logit scale, with Student's t"

# Of 2 x 2 tables

WILSON = Procedure(
    "wilson",
    "Wilson's score interval, with Poisson limits near 0 and 1",
    "Wilson 1927; Brown, Cai and DasGupta 2001",
)
PLAIN_WILSON = Procedure("wilson", "Wilson's score interval", "Wilson 1927")
EXACT = Procedure("exact", "the exact binomial interval", "Clopper and Pearson 1934")
LOG = Procedure(
    "log",
    "the log method, with 0.5 added to each cell of a table that has an empty one",
    "Woolf 1955; Simel, Samsa and Matchar 1991",
)
SCORE = Procedure("score", "the score interval for a function of a contingency table", "Lang 2008")

# Of larger matrices, and of means

JACKKNIFE = Procedure("jackknife", f"the jackknife variance and {_AT_EFFECTIVE_SIZE}", _KORN)
CORRECTED_JACKKNIFE = Procedure(
    "jackknife",
    f"the jackknife variance and bias correction, and {_AT_EFFECTIVE_SIZE}",
    f"{_EFRON}; {_KORN}",
)
JACKKNIFE_UNSEEN = Procedure(
    "jackknife",
    f"{CORRECTED_JACKKNIFE.words}, widened for as many unseen classes as had one observation",
    f"{CORRECTED_JACKKNIFE.source}; after Good 1953",
)
JACKKNIFE_LOG = Procedure(
    "jackknife-log", "the jackknife variance on the log scale, with Student's t", _EFRON
)
JACKKNIFE_T = Procedure("jackknife-t", "the jackknife variance, with Student's t", _EFRON)

# Of rankings

DELONG = Procedure("delong", "DeLong's variance", _DELONG)
DELONG_LOGIT = Procedure(
    "delong-logit",
    f"DeLong's variance {_ON_LOGIT_SCALE}, or Newcombe's score interval where that variance is zero",
    f"{_DELONG}; Pepe 2003; Newcombe 2006",
)
JACKKNIFE_LOGIT = Procedure(
    "jackknife-logit",
    f"the jackknife variance {_ON_LOGIT_SCALE}, or a score interval where that variance is zero",
    f"{_EFRON}; Boyd, Eng and Page 2013",
)
JACKKNIFE_LOGIT_HEAVY = Procedure(
    "jackknife-logit",
    f"the jackknife variance {_ON_LOGIT_SCALE}, with a lower limit that allows for one more heavily weighted "
    "negative at the top",
    f"{_EFRON}; Boyd, Eng and Page 2013; after Fay and Feuer 1997",
)
GAMMA = Procedure(
    "gamma",
    "the mid-p gamma interval on the distance from a perfect value, which allows for one more positive in "
    "the most thinly sampled stratum, with the jackknife variance",
    "after Fay and Feuer 1997; Fay and Kim 2017",
)
BOOTSTRAP_GAMMA = Procedure("bootstrap-gamma", GAMMA.words.replace("jackknife", "bootstrap"), GAMMA.source)
BOOTSTRAP_WILSON = Procedure(
    "bootstrap-wilson",
    f"the bootstrap variance and bias correction, and {_AT_EFFECTIVE_SIZE}",
    f"{_EFRON}; Kim and Pollard 1990; {_KORN}",
)
YOUDEN = Procedure(
    "mover",
    "Wilson's limits for both rates at the best threshold, squared and added, and starting at 0 unless "
    "Smirnov's test rejects",
    "Shan 2015; Smirnov 1939",
)
BOOTSTRAP = Procedure("bootstrap", "the percentile bootstrap", _EFRON)

# Of risks, and of a share among unlabelled rows

_HUBER = "Huber 1967; White 1982"
SANDWICH = Procedure("sandwich", "the sandwich variance, with Student's t", _HUBER)
SANDWICH_LOG = Procedure("sandwich-log", "the sandwich variance on the log scale, with Student's t", _HUBER)
LANG_REICZIGEL = Procedure(
    "lang-reiczigel",
    "the adjusted Wald interval for a prevalence, with estimated sensitivity and specificity",
    "Rogan and Gladen 1978; Lang and Reiczigel 2014",
)

# Of differences

MCNEMAR = Procedure(
    "exact mcnemar",
    "McNemar's exact test and the interval that agrees with it",
    "McNemar 1947; Fay and Lumbard 2021",
)
PAIRED_DELONG = Procedure("paired delong", "DeLong's test for correlated ROC curves", _DELONG)
PAIRED_DELONG_T = Procedure(
    "paired delong-t", "DeLong's variance of the difference, with Student's t", _DELONG
)
PAIRED_T = Procedure("paired t", "the paired t test", "Student 1908")
PAIRED_JACKKNIFE = Procedure("paired jackknife", "the jackknife of the difference, with Student's t", _EFRON)
PAIRED_SANDWICH = Procedure(
    "paired sandwich", "the sandwich variance of the difference, with Student's t", _HUBER
)
PAIRED_BOOTSTRAP = Procedure("paired bootstrap", "the percentile bootstrap of the difference", _EFRON)
PAIRED_BOOTSTRAP_T = Procedure(
    "paired bootstrap-t", "the bootstrap variance of the difference, with Student's t", _EFRON
)
COPIES = Procedure("identical", "no method, since both models give every row the same output", "")
PAIRED_RATIO = Procedure(
    "paired log",
    "both ratios' jackknife limits on the log scale, combined with their correlation",
    "Zou and Donner 2008",
)
CORRECTED_T = Procedure("corrected t", "the corrected resampled t test", "Nadeau and Bengio 2003")
MOVER = Procedure(
    "mover",
    "each group's own limits, combined by the method of variance estimates recovery",
    "Newcombe 1998; Zou and Donner 2008",
)

# What the paragraph cites for a design or an adjustment

CLUSTERS = f"Rao and Scott 1992; {_KORN}"
STRATA = "Cochran 1977; Olofsson and others 2014"
HOLM = "Holm 1979"
PREDICTIVE_VALUES = "Mercaldo, Lau and Zhou 2007"


def transformed(procedure: Procedure, of: str, source: str = "") -> Procedure:
    """For a metric that only rises, or only falls, with another. `of` names that one."""
    return Procedure(
        procedure.name,
        f"the transformed limits of {of}, by {procedure.words}",
        "; ".join(filter(None, [procedure.source, source])),
    )
