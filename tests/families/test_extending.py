import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

import workbench
from tests.editing.kinds import (
    KINDS,
    PUBLISHED,
    format_of,
    in_its_library,
    new_unreachable,
    of_kind,
)
from tests.reference import bpe, remedies
from tests.reference.text import count_words
from tests.support import PROSE, data_path, hub_file, invented_prose, lines_of, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.extension import Base
from workbench.training import run as training

NEW_TEXT = invented_prose(200, seed=5)
corpora = st.lists(st.text("abc é", min_size=1, max_size=30), min_size=1, max_size=4)


def every_piece(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))


@given(old=corpora, new=corpora, merges=st.integers(0, 12), added=st.integers(1, 20))
def test_merging_goes_on_as_in_the_reference(old, new, merges, added):
    base = train(old, vocab_size=256 + merges)
    extension = Base(base, "base")

    settings = extension.settings(added, min_frequency=1)

    extended = finish(training.train(blocks_of(new), settings, base=extension))

    words = count_words(new, base.spec.pipeline)
    assert bpe.merges_of(extended) == remedies.continue_merges(bpe.merges_of(base), words, added)
    assert extended.record.tokens[-1, 0] == sum(len(extended.encode(text)) for text in new)


@pytest.mark.parametrize("position", ["first", "last"])
def test_every_old_id_stays_at_every_size_and_after_storing(position, tmp_path):
    options = {"special_tokens": ["<s>", "</s>"], "special_position": position, "lowercase": True}
    base = train(PROSE, vocab_size=400, **options).at_size(350)

    once = workbench.train(texts=NEW_TEXT, extend=base, add=30)
    twice = workbench.train(texts=PROSE, extend=once, add=20)
    project = workbench.Project.open(tmp_path / "p.tokproj", create=True)
    project.store("twice", twice)

    assert every_piece(once)[:350] == every_piece(base) == every_piece(once.at_size(350))
    assert every_piece(once.at_size(360)) == every_piece(once)[:360]
    assert every_piece(project.load("twice")) == [*every_piece(once), *every_piece(twice)[380:]]
    assert (twice.vocab_size, twice.vocabulary.special_ids) == (400, base.vocabulary.special_ids)
    assert twice.encode("<s>THE").ids == base.encode("<s>the").ids


@pytest.mark.parametrize("format_name", ["huggingface", "tiktoken", "gpt2"])
def test_an_extension_exports_as_ordinary_bpe(format_name, tokenizer, tmp_path):
    extended = workbench.train(texts=NEW_TEXT, extend=tokenizer, add=40)

    report = workbench.export(extended, tmp_path / "out", format_name)

    assert report.identical
    again = workbench.load(report.files[0])
    assert every_piece(again) == every_piece(extended)


def test_the_report_gives_the_saving_and_what_changed(tmp_path):
    (tmp_path / "old.txt").write_text("abab\nxyz\nab xy\nzz\n")
    base = train(["ab"], vocab_size=257)

    extended = workbench.train(texts=["xyxy ab"], extend=base, add=1, check_on=tmp_path / "old.txt")

    # x y x y · ab becomes xy xy · ab.
    assert "by 1 token saves 33.3% of the tokens on the training text" in extended.origin
    assert "“old” it changes 2 of 4 lines (50.0%), and 15 tokens become 13" in extended.origin


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"add": None}, "how many tokens to add"),
        ({"add": 0}, "how many tokens to add"),
        ({"split": "o200k"}, "takes its split from the tokenizer"),
        ({"vocab_size": 500}, "takes its vocab-size"),
        ({"extend": None}, "name a tokenizer to extend"),
    ],
)
def test_options_that_contradict_the_base_are_refused(options, cause, tokenizer):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.train(texts=NEW_TEXT, **{"extend": tokenizer, "add": 5} | options)


@pytest.mark.parametrize("kind", KINDS)
def test_every_family_keeps_its_ids_and_reaches_every_new_token(kind, tmp_path):
    base, texts = of_kind(kind), [f"{line[:-1]} çöl şey" for line in NEW_TEXT]

    extended = workbench.train(texts=texts, extend=base, add=40)
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        project.store("extended", extended)
        again = project.load("extended")

    old_size, (before, after) = (
        base.vocab_size,
        (workbench.evaluate(it, texts=texts) for it in (base, again)),
    )
    assert every_piece(again) == every_piece(extended)
    assert (every_piece(extended)[:old_size], extended.vocab_size) == (
        every_piece(base),
        old_size + 40,
    )
    assert new_unreachable(extended) == []
    assert after.unknown == 0
    assert after.tokens < before.tokens or before.unknown
    assert again.id_map.sources == extended.id_map.sources
    assert again.id_map.sources[:old_size] == [[it] for it in range(old_size)]
    assert workbench.export(extended, tmp_path / "out", format_of(base)).identical


@pytest.mark.parametrize("name", ["smollm2", "roberta", "bert", "t5", "mistral"])
def test_published_tokenizers_learn_turkish(name, tmp_path):
    base = PUBLISHED[name]()
    turkish, english = (
        lines_of(data_path(f"flores200/devtest/{name}.txt")) for name in ("tur_Latn", "eng_Latn")
    )

    extended = workbench.train(data_path("flores200/dev/tur_Latn.txt"), extend=base, add=1000)

    assert extended.vocab_size == base.vocab_size + 1000
    assert every_piece(extended)[: base.vocab_size] == every_piece(base)
    assert new_unreachable(extended) == []
    before, after = (workbench.evaluate(it, texts=turkish) for it in (base, extended))
    assert after.tokens <= 0.8 * before.tokens
    assert after.unknown <= before.unknown
    lines = [*turkish, *english]
    assert in_its_library(extended, tmp_path, lines) == [extended.encode(it).ids for it in lines]


def test_a_pipeline_that_we_cannot_reproduce_is_refused_with_the_reason(tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path)
    path = tmp_path / "tokenizer.json"
    unknown = '"pretokenizers": [{"type": "UnicodeScripts"}, '
    path.write_text(path.read_text("utf-8").replace('"pretokenizers": [', unknown), "utf-8")

    with pytest.raises(WorkbenchError, match=r"cannot be reproduced exactly.*UnicodeScripts"):
        workbench.train(texts=NEW_TEXT, extend=workbench.load(path), add=5)


def test_gpt2_learns_turkish_and_keeps_its_english(tmp_path):
    gpt2 = workbench.load(hub_file("openai-community/gpt2"))
    turkish, english = (
        lines_of(data_path(f"flores200/devtest/{name}.txt")) for name in ("tur_Latn", "eng_Latn")
    )

    extended = workbench.train(data_path("flores200/dev/tur_Latn.txt"), extend=gpt2, add=1000)
    workbench.export(extended, tmp_path)

    before, after = (workbench.evaluate(it, texts=turkish).tokens for it in (gpt2, extended))
    assert after <= 0.7 * before
    changed = sum(gpt2.encode(line).ids != extended.encode(line).ids for line in english)
    assert changed < 0.03 * len(english)
    theirs, lines = AutoTokenizer.from_pretrained(tmp_path), [*turkish, *english, "<|endoftext|>"]
    assert theirs(lines).input_ids == [extended.encode(line).ids for line in lines]
    assert (len(theirs), theirs.eos_token_id) == (51_257, 50_256)


def test_a_base_may_be_named_by_its_path(tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path / "old")

    extended = workbench.train(texts=NEW_TEXT, extend=tmp_path / "old", add=5)

    assert extended.origin.startswith("Extending “old” by 5 tokens")
    assert extended.at_size(402).origin == ""
