import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference import peers
from tests.reference import unigram as reference
from tests.reference.text import count_words
from tests.support import data_path, invented_prose, train
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.families.unigram import estimation, seeds
from workbench.families.unigram.trainer import digamma
from workbench.project.planning import seed_texts
from workbench.text.counting import word_table
from workbench.training import run as training

CORPUS = invented_prose(1500, stems=900)
PLAIN = {"algorithm": "unigram", "byte_fallback": False, "character_coverage": 1}


def scores_of(tokenizer):
    pieces = tokenizer.pieces(tokenizer.vocabulary.ordinary_ids)
    return dict(
        zip((p.replace("▁", " ") for p in pieces), tokenizer.history.scores.tolist(), strict=True)
    )


def words_of(corpus, tokenizer):
    return {word.decode(): n for word, n in count_words(corpus, tokenizer.spec.pipeline).items()}


def started(corpus, **options):
    return finish(training.prepare(blocks_of(corpus), Settings.from_options(**PLAIN | options)))


@given(
    st.lists(st.text("ab c", min_size=1, max_size=14), min_size=1, max_size=6), st.integers(1, 3)
)
def test_seeds_are_the_frequent_branching_substrings(corpus, least):
    # With room for them all, none is pruned.
    tokenizer = train(corpus, **PLAIN, vocab_size=5000, max_token_length=5, min_frequency=least)

    longer = {piece for piece in scores_of(tokenizer) if len(piece) > 1}
    assert longer == reference.seed_substrings(words_of(corpus, tokenizer), 5, least)


def test_the_recorded_log_likelihood_is_that_of_each_round():
    corpus = CORPUS[:150]
    tokenizer = train(corpus, **PLAIN, vocab_size=120)
    steps = tokenizer.record.steps

    for size, recorded in list(zip(steps["size"], steps["log_likelihood"], strict=True))[-3:]:
        scores, words = scores_of(tokenizer.at_size(size)), words_of(corpus, tokenizer)
        exact = sum(times * reference.log_likelihood(word, scores) for word, times in words.items())
        assert recorded == pytest.approx(exact)


def test_a_round_removes_the_pieces_of_least_loss():
    run = started(CORPUS[:150], vocab_size=60, prune_share=0.1)
    finish(run.advance(2))
    scores = scores_of(run.snapshot())
    counts = dict.fromkeys(scores, 0)
    for word, times in words_of(CORPUS[:150], run.snapshot()).items():
        for piece in reference.best(word, scores):
            counts[piece] += times
    total, expected = sum(counts.values()), {}
    for piece in (piece for piece in scores if len(piece) > 1 and counts[piece]):
        own, parts = (
            counts[piece],
            reference.best(piece, {p: s for p, s in scores.items() if p != piece}),
        )
        after = sum(math.log((counts[p] + own) / (total + own * (len(parts) - 1))) for p in parts)
        expected[piece] = own / total * (math.log(own / total) - after)

    first, state = run.alphabet.size, run._state
    costs = estimation.losses(state, run._rounds[-1].best.counts, first)
    losses = dict(zip(run._texts(np.arange(first, len(state))), costs, strict=True))
    finish(run.advance(1))

    assert {p: loss for p, loss in losses.items() if loss > -math.inf} == pytest.approx(expected)
    gone = scores.keys() - scores_of(run.snapshot()).keys()
    assert gone == set(filter(None, run.snapshot().record.steps["removed"][-1]))
    tenth = sorted(losses.values())[len(losses) // 10 - 1]
    assert {piece for piece, loss in losses.items() if loss < tenth} <= gone


@pytest.mark.parametrize("pruning", ["least-probable", "cutoff"])
def test_the_other_prunings_go_by_probability(pruning):
    amount = {"cutoff": 2e-4} if pruning == "cutoff" else {"prune_share": 0.4}
    run = started(CORPUS, vocab_size=100, pruning=pruning, **amount)
    before = {piece: score for piece, score in scores_of(run.snapshot()).items() if len(piece) > 1}
    limit = math.log(2e-4) if pruning == "cutoff" else np.quantile(list(before.values()), 0.39)

    finish(run.advance(1))

    after = scores_of(run.snapshot())
    doomed = [piece for piece, score in before.items() if score < limit]
    assert len(doomed) > 50
    assert not after.keys() & doomed
    assert max(before, key=before.get) in after


def test_the_last_tenth_goes_by_probability():
    tokenizer = train(CORPUS, **PLAIN, vocab_size=200)

    before = tokenizer.at_size(220)

    assert tokenizer.record.steps["size"][-2:].tolist() == [220, 200]
    longer = {piece: score for piece, score in scores_of(before).items() if len(piece) > 1}
    kept = scores_of(tokenizer)
    lost = [score for piece, score in longer.items() if piece not in kept]
    assert max(lost) <= min(score for piece, score in longer.items() if piece in kept)


def test_viterbi_counts_are_stable():
    tokenizer = train(CORPUS, **PLAIN, vocab_size=200, counts="viterbi")

    ids = [token_id for text in CORPUS for token_id in tokenizer.encode(text).ids]
    counts = np.bincount(ids, minlength=200)[1:]
    assert np.allclose(
        np.log(np.maximum(counts, 0.5) / len(ids)), tokenizer.history.scores, atol=0.05
    )


@pytest.mark.parametrize("seed_pieces", ["substrings", "bpe", "vocabulary"])
@pytest.mark.parametrize("counts", ["expected", "viterbi"])
@pytest.mark.parametrize("pruning", ["loss", "least-probable", "cutoff"])
def test_every_combination_gives_the_size_and_compresses(seed_pieces, counts, pruning):
    options = {"seed_pieces": seed_pieces, "counts": counts, "pruning": pruning}
    if seed_pieces == "vocabulary":
        options["seed_vocabulary"] = seed_texts(train(CORPUS, vocab_size=1500))

    tokenizer = train(CORPUS, algorithm="unigram", vocab_size=600, **options)

    assert tokenizer.vocab_size == 600
    by_bpe = train(CORPUS, algorithm="sentencepiece-bpe", vocab_size=600).bytes_per_token
    assert tokenizer.bytes_per_token > 0.8 * by_bpe
    assert (tokenizer.history.scores[256:] * 128 % 1 == 0).all()
    assert set("<>x0123456789ABCDEF") <= scores_of(tokenizer).keys()


def test_only_the_seed_tokenizer_s_tokens_are_used():
    source = train(CORPUS, algorithm="wordpiece", score="frequency", vocab_size=600)

    tokenizer = workbench.train(texts=CORPUS, **PLAIN, vocab_size=300, seed_from=source)

    allowed = {piece.removeprefix("##") for piece in source.pieces(range(600))}
    assert {piece.removeprefix(" ") for piece in scores_of(tokenizer) if len(piece) > 1} <= allowed


def test_sizes_come_from_the_nearest_round_at_or_above():
    tokenizer = train(CORPUS, **PLAIN, vocab_size=200)
    rounds = tokenizer.record.steps["size"].tolist()
    above = rounds[-3]

    trimmed, whole = tokenizer.at_size(above - 10), tokenizer.at_size(above)

    assert tokenizer.history.max_size == max(size for size in rounds if size <= 800) < rounds[0]
    assert ("approximates" in trimmed.history.notice, whole.history.notice) == (True, "")
    lost = {p: s for p, s in scores_of(whole).items() if p not in scores_of(trimmed)}
    assert len(lost) == 10
    assert max(lost.values()) <= min(s for p, s in scores_of(trimmed).items() if len(p) > 1)


def test_stopping_trims_to_the_target():
    run = started(CORPUS, vocab_size=200)
    finish(run.advance(1))
    midway = run.advance(1)
    next(midway)
    midway.close()

    tokenizer = finish(run.conclude())

    assert (tokenizer.vocab_size, len(tokenizer.record.steps["size"])) == (200, 2)
    assert "trimmed" in tokenizer.record.shortfall
    assert tokenizer.record.tokens[tokenizer.record.sizes == 200, 0] == sum(
        len(tokenizer.encode(text)) for text in CORPUS
    )


def test_many_shards_give_the_same_result_as_one(monkeypatch):
    whole = train(CORPUS, algorithm="unigram", vocab_size=600)
    monkeypatch.setattr(word_table, "_BYTES_PER_PART", 300)
    monkeypatch.setattr(seeds, "_PLACES_PER_GROUP", 700)

    assert train(CORPUS, algorithm="unigram", vocab_size=600).pieces(range(600)) == whole.pieces(
        range(600)
    )


def test_digamma_at_known_points():
    gamma = 0.5772156649015329
    expected = [-gamma - 2 * math.log(2), -gamma, sum(1 / n for n in range(1, 100)) - gamma]

    assert digamma(np.array([0.5, 1, 100])) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "size"), [("pride_and_prejudice", 4000), ("ginga_tetsudo_no_yoru", 2000)]
)
def test_held_out_tokens_are_within_one_percent_of_sentencepiece(name, size):
    lines = list(filter(None, data_path(f"books/{name}.txt").read_text("utf-8").split("\n")))

    ours, theirs = peers.held_out_unigram_tokens(lines, size)

    assert ours <= 1.01 * theirs
