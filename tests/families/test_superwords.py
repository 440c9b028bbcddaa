import json

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

import workbench
from tests.reference import bpe, remedies
from tests.reference.text import count_words
from tests.support import PROSE, any_text, data_path, invented_prose, random_texts, train
from workbench import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.text.batches import batches
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.training import run as training

SECOND_SPLIT = Pipeline.of(r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)")
OPTIONS = {"vocab_size": 500, "superword_from": 400, "special_tokens": ["<s>"], "held_out": 0.1}
corpora = st.lists(st.text("aab   :.\n1é", min_size=1, max_size=50), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def superbpe():
    return train(PROSE, **OPTIONS)


@given(corpora, st.integers(0, 12), st.integers(0, 30), st.integers(1, 2))
def test_it_learns_the_merges_of_the_plain_twin(texts, first, total, least):
    tokenizer = train(
        texts, vocab_size=256 + total, superword_from=256 + first, min_frequency=least
    )

    words, phrases = (
        count_words(texts, it) for it in (Pipeline.of(pattern_for("default")), SECOND_SPLIT)
    )
    assert bpe.merges_of(tokenizer) == remedies.learn_superwords(
        words, phrases, first, total, least
    )
    for size, (tokens, _) in zip(tokenizer.record.sizes, tokenizer.record.tokens, strict=True):
        assert tokens == sum(len(tokenizer.at_size(size).encode(text)) for text in texts)


@given(any_text)
def test_it_is_lossless(superbpe, text):
    assert superbpe.decode(superbpe.encode(f"of the {text} the").ids) == f"of the {text} the"


@pytest.mark.parametrize("size", [300, 400, 401, 500])
def test_each_size_is_a_fresh_run_and_gives_our_ids_in_the_libraries(size, superbpe, tmp_path):
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        sized = project.load(project.store("kept", superbpe)).at_size(size)
    fresh, texts = (
        train(PROSE, **OPTIONS | {"vocab_size": size}),
        [*PROSE[:50], *HARD_STRINGS, *random_texts(200)],
    )

    workbench.export(sized, tmp_path / "out")

    ids = [sized.encode(text).ids for text in texts]
    assert (sized.merges, sized.spec.splitters) == (fresh.merges, fresh.spec.splitters)
    assert (sized.spec.splitters == SECOND_SPLIT.splitters) == (size > 400)
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "out/tokenizer.json"))
    assert [it.ids for it in theirs.encode_batch(texts)] == ids
    assert AutoTokenizer.from_pretrained(tmp_path / "out")(texts).input_ids == ids
    assert [workbench.load(tmp_path / "out").encode(it).ids for it in texts[:3]] == ids[:3]
    assert workbench.export(sized, tmp_path / "ranks.tiktoken", "tiktoken").identical


def test_the_record_has_the_curve_of_plain_bpe(superbpe):
    plain = train(PROSE, **OPTIONS | {"superword_from": None}).record.tokens

    assert superbpe.record.steps["plain_tokens"][: len(plain) - 1].tolist() == plain[1:].tolist()
    assert superbpe.record.tokens[-1, 1] < 0.9 * plain[-1, 1]


def test_steps_and_a_stop_cross_the_transition(superbpe):
    def steer(trainer):
        for _ in range(160):
            yield from trainer.advance(1)
            sizes.append(trainer.snapshot().vocab_size)

    sizes, settings = [], Settings.from_options(min_frequency=1, **OPTIONS)

    stopped = finish(training.train(blocks_of(PROSE), settings, steer=steer))

    assert sizes == [*range(258, 418)]
    assert stopped.merges == superbpe.at_size(417).merges


def test_a_word_is_explained_with_the_tokens_that_touch_it(superbpe):
    text = "Mu nagan the the of and vope"
    assert "ĠtheĠthe" in superbpe.encode(text).pieces

    assert superbpe.engine.explain(text, text.index("the")).title.count("·") < 4


def test_an_extension_keeps_to_the_rules_for_tokens(superbpe):
    extended = workbench.train(
        texts=["Note: so we go on and on and on\nand on"] * 3, extend=superbpe, add=16
    )

    tokens = extended.vocabulary.token_bytes(extended.vocabulary.ordinary_ids[499:])
    assert max(len(it.split()) for it in tokens) in (3, 4)
    assert not any(b": " in it or b"\na" in it for it in tokens)


def test_a_long_document_is_cut_where_the_second_split_cuts(superbpe):
    text = "".join(invented_prose(60_000)).replace("1984", "so,”")

    parts = [it.data for it in batches(blocks_of([text]), superbpe.spec.pipeline) if it.data]

    assert len(parts) > 1
    assert workbench.encode(superbpe, texts=[text]).ids.tolist() == superbpe.encode(text).ids


def test_the_command_saves_and_repeats_the_plan(run):
    run(
        "train prose.txt --vocab-size 450 --superword-from 380 --save-config a.toml",
        "--project=p.tokproj",
        "--name=a",
    )

    _, out, _ = run("train --config a.toml --json")
    _, again, remarks = run("train --project p.tokproj --rerun a")

    assert json.loads(out)["settings"]["superword_from"] == 380
    assert "same" in again + remarks
    assert "No token spans words" in run("train prose.txt --vocab-size 300 --superword-from 300")[2]


@pytest.mark.parametrize(
    "options", [{"algorithm": "unigram"}, {"word_counts": True}, {"global_merges": 0}]
)
def test_what_has_no_second_stage_is_refused(options):
    with pytest.raises(WorkbenchError, match=r"superword-from|span words"):
        Settings.from_options(superword_from=300, **options)


@pytest.mark.large
def test_it_takes_a_fifth_fewer_tokens_on_the_novels():
    path = data_path("corpora/english.txt.xz")

    spanning, plain = (
        workbench.train(path, superword_from=it, held_out=0.05) for it in (25_600, None)
    )

    assert spanning.record.tokens[-1, 1] <= 0.8 * plain.record.tokens[-1, 1]
