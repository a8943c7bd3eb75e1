import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from lodlink.lexicon_rdf.density import neutral_threshold
from lodlink.lexicon_rdf.lexicon import SourceLexicon
from lodlink.lexicon_rdf.sentimerge.gaussian import Variances, fit_variances, posterior
from lodlink.lexicon_rdf.sentimerge.merge import merge
from lodlink.lexicon_rdf.sentimerge.report import format_report


def simulate(noise, words=6000, prior=0.53, coverage=0.7):
    random = np.random.default_rng(1)
    truth = random.normal(0, prior**0.5, words)
    scores = truth[:, None] + random.normal(0, np.sqrt(noise), (words, len(noise)))
    return truth, np.where(random.random(scores.shape) < coverage, scores, np.nan)


def as_sources(scores):
    return [
        SourceLexicon(
            f"s{number}",
            {(f"w{row:05}", ""): float(score) for row, score in enumerate(column) if score == score},
        )
        for number, column in enumerate(scores.T)
    ]


def as_list(source, name):
    scores = {word: float(np.sign(score)) for word, score in source.scores.items()}
    return SourceLexicon(name, scores, dict.fromkeys(scores, 1))


@pytest.mark.parametrize("noise", [(0.1, 0.6), (0.05, 0.3, 1.0), (0.33, 0.32, 0.45, 0.61)])
def test_known_variances_are_recovered(noise):
    variances = fit_variances(simulate(noise, 40_000)[1])
    assert variances.prior == pytest.approx(0.53, abs=0.02)
    assert variances.noise == pytest.approx(noise, abs=0.02)


def test_the_fit_maximises_the_papers_likelihood():
    scores = simulate((0.2, 0.4, 0.8), coverage=1)[1]
    best = np.append(*fit_variances(scores))

    def likelihood(variances):
        return multivariate_normal(cov=variances[0] + np.diag(variances[1:])).logpdf(scores).sum()

    assert all(
        likelihood(best) > likelihood(best * (1 + step)) for step in [*np.eye(4) / 50, *-np.eye(4) / 50]
    )


def test_the_posterior_is_a_weighted_mean_with_a_zero_from_the_prior():
    means, weights = posterior(np.array([[1, -0.5], [1, np.nan]]), Variances(0.5, np.array([0.25, 0.5])))
    assert list(weights) == [8, 6]
    assert means == pytest.approx([3 / 8, 4 / 6])


def test_the_merge_ranks_its_sources_and_beats_the_best():
    truth, scores = simulate((0.15, 0.3, 0.5, 0.9), coverage=1)
    merged = merge(as_sources(scores * [1, 100, 0.01, 4]), "en")
    variances = [fit.variance for fit in merged.sources]
    assert variances == sorted(variances)
    assert not any(fit.copied for fit in merged.sources)
    assert np.corrcoef(merged.lexicon.sentiment, truth)[0, 1] > np.corrcoef(scores[:, 0], truth)[0, 1] + 0.03


@pytest.mark.parametrize(
    "copy",
    [lambda x: SourceLexicon("copy", {w: 5 * s for w, s in x.scores.items()}), lambda x: as_list(x, "copy")],
)
def test_a_copy_changes_nothing(copy):
    sources = as_sources(simulate((0.2, 0.3, 0.6))[1])
    merged = merge([*sources, copy(sources[2])], "en")
    assert merged.sources[3].copied == {"s2": len(sources[2].scores)}
    assert merged.lexicon.sentiment == pytest.approx(merge(sources, "en").lexicon.sentiment, abs=0.02)
    assert "each is counted once" in format_report(merged)


def test_a_partial_copy_is_noticed_and_an_undiscounted_one_misleads():
    scores = simulate((0.2, 0.3, 0.6, 0.6), coverage=1)[1]
    scores[:4000, 3] = scores[:4000, 2]
    fits = merge(as_sources(scores), "en").sources
    assert fits[3].copied["s2"] == pytest.approx(4000, abs=20)
    assert fits[2].variance > fits[0].variance
    misled = merge(as_sources(scores), "en", discount_copies=False).sources
    assert misled[2].variance < 0.75 * fits[2].variance


def test_coarse_raters_who_agree_often_are_no_copies():
    scores = np.clip(np.rint(simulate((0.05, 0.05), prior=1)[1]), -2, 2)
    assert not any(fit.copied for fit in merge(as_sources(scores), "en").sources)


def test_bare_directions_get_the_strength_that_other_sources_give_their_words():
    first, second = as_sources(simulate((0.1, 0.1), coverage=1)[1])
    second.scores = {word: score for word, score in second.scores.items() if abs(score) > 1}
    scores = merge([first, as_list(second, "list")], "en", discount_copies=False).lexicon.source_scores
    listed = ~np.isnan(scores["list"])
    assert np.abs(scores["list"][listed]) == pytest.approx(np.sqrt(np.mean(scores["s0"][listed] ** 2)))


def test_the_power_law_straightens_a_bent_source():
    truth, scores = simulate((0.01, 0.01, 0.01), coverage=1)
    scores[:, 2] = scores[:, 2] ** 3
    linear, powered = (merge(as_sources(scores), "en", power_law=power_law) for power_law in (False, True))
    assert powered.sources[2].exponent == pytest.approx(1 / 3, abs=0.05)
    straight, bent = (np.corrcoef(x.lexicon.source_scores["s2"], truth)[0, 1] for x in (powered, linear))
    assert straight > 0.98 > bent


def test_a_score_without_part_of_speech_joins_each_tagged_entry():
    tagged = SourceLexicon("tagged", {("fine", "AJ"): 1, ("fine", "N"): -1})
    lexicon = merge([tagged, SourceLexicon("bare", {("fine", ""): 1, ("glee", ""): 1})], "en").lexicon
    assert lexicon.words == [("fine", "AJ"), ("fine", "N"), ("glee", "")]
    assert list(lexicon.source_scores["bare"]) == [1, 1, 1]


def test_sources_without_overlap_are_merged_with_a_remark():
    merged = merge(
        [SourceLexicon("a", {("glee", ""): 4, ("woe", ""): -4}), SourceLexicon("b", {("dire", ""): -0.1})],
        "en",
    )
    assert merged.lexicon.sentiment == pytest.approx([-0.7, 0.7, -0.7])
    assert "too few to measure" in format_report(merged)


def test_the_threshold_lies_between_neutral_and_polar_words():
    random = np.random.default_rng(0)
    polar = random.normal(1, 0.15, 2000) * random.choice((-1, 1), 2000)
    assert 0.1 < neutral_threshold(np.append(polar, random.normal(0, 0.05, 3000))) < 0.6
    assert neutral_threshold(polar) == 0


SCORES = st.dictionaries(
    st.tuples(st.sampled_from("abcdefghijklmnop"), st.sampled_from(["", "N", "V"])),
    st.integers(-50, 50).map(float),
    min_size=1,
).filter(lambda scores: any(scores.values()))


@settings(max_examples=25)
@given(st.lists(SCORES, min_size=1, max_size=4), st.sampled_from([0.001, 7, 1000]))
def test_units_and_sign_do_not_matter_and_a_merge_stays_within_its_scores(tables, factor):
    def merged(sign, first_factor):
        factors = [first_factor] + [1] * len(tables)
        sources = [
            SourceLexicon(str(n), {w: sign * factors[n] * s for w, s in table.items()})
            for n, table in enumerate(tables)
        ]
        return merge(sources, "en").lexicon

    lexicon = merged(1, 1)
    assert merged(-1, factor).sentiment == pytest.approx(-lexicon.sentiment, abs=1e-3)
    largest = np.nanmax(np.abs(list(lexicon.source_scores.values())), axis=0)
    assert (np.abs(lexicon.sentiment) <= largest).all()
    assert {lemma for table in tables for lemma, _ in table} == {lemma for lemma, _ in lexicon.words}
