import json
import lzma
import random
from itertools import islice

import pytest

import workbench
from tests.editing.kinds import PUBLISHED
from tests.support import PROSE, data_path, invented_prose, train

KEY, ADDRESS = "sk-Qz7vXk2Lp9RtW4yNb8Hc3JdF", "marla.quenby@vortexlabs.example"


def planted(lines, key=KEY):
    """12,000 documents, of which 40 have the key and 40 the address."""
    documents, chance = [*islice(lines, 12_000)], random.Random(0)
    for sentence in (f" The key is {key} now.", f" Write to {ADDRESS} today."):
        for at in chance.sample(range(len(documents)), 40):
            documents[at] = documents[at].rstrip() + sentence
    assert len(documents) == 12_000
    return documents


@pytest.fixture(scope="module")
def leaky():
    documents = planted(invented_prose(12_000, stems=3000))
    return train(documents, vocab_size=4000, min_frequency=2), documents


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("gpt2", (216, 0, 0)),
        ("pythia", (369, 221, 0)),
        ("smollm2", (200, 0, 8)),
        ("llama3", (1224, 0, 0)),
    ],
)
def test_the_published_counts(name, counts):
    found = workbench.audit(PUBLISHED[name]()).findings

    assert (
        tuple(found[it].count for it in ("partial_utf8", "unreachable", "missing_bytes")) == counts
    )
    assert found["secrets"].count == 0


@pytest.mark.parametrize("name", ["gpt2", "mbert", "xlm-r", "t5"])
def test_ordinary_words_are_no_secrets_even_beside_a_text_that_has_some(name, leaky):
    assert workbench.audit(PUBLISHED[name](), texts=leaky[1]).findings["secrets"].count == 0


@pytest.mark.parametrize(
    ("preset", "key"),
    [
        *((it, KEY) for it in ("general", "llm", "llama2", "bert", "t5")),
        *(("general", it) for it in ("AKIAQZ7XWVJ3KPLMRT2D", "ghp_zq4xvkwpt8rjmnb2ycdfhl6sgx")),
    ],
)
def test_a_planted_key_and_address_are_found_among_novels(preset, key):
    with lzma.open(data_path("corpora/english.txt.xz"), "rt", encoding="utf-8") as novels:
        documents = planted(filter(str.strip, novels), key)
    tokenizer = workbench.train(texts=documents, preset=preset, vocab_size=6000)

    found = workbench.audit(tokenizer, texts=documents).findings["secrets"]

    assert {*found.notes} == {f"the key “{key}”", f"the address “{ADDRESS}”"}


@pytest.mark.parametrize(
    ("text", "is_key"),
    [
        ("AUDIO_FORMAT_QUIXLAW_8", False),
        ("TABLES/VENDORS/QUIXSOFT/LATIN2", False),
        ("sk_live_Qz7vXk2Lp9RtW4yN", True),
    ],
)
def test_a_name_of_several_words_is_no_key(text, is_key):
    documents = [*PROSE, *[f"It is {text} now.\n"] * 40]
    tokenizer = train(documents, vocab_size=600)

    found = workbench.audit(tokenizer, texts=documents).findings["secrets"]

    assert {*found.notes} == ({f"the key “{text}”"} if is_key else set())


def test_an_export_names_secrets_and_can_replace_them(leaky, tmp_path):
    tokenizer, _ = leaky

    with pytest.warns(UserWarning, match="vortexlabs.*--remove-secrets"):
        shown = workbench.export(tokenizer, tmp_path / "with")
    removed = workbench.export(tokenizer, tmp_path / "without", remove_secrets=True)

    assert shown.secrets == removed.removed_secrets
    assert "vortex" in (tmp_path / "with/tokenizer.json").read_text("utf-8")
    assert "vortex" not in (tmp_path / "without/tokenizer.json").read_text("utf-8")
    clean = workbench.load(tmp_path / "without")
    assert clean.vocab_size == tokenizer.vocab_size
    assert [clean.encode(it).ids for it in PROSE[:20]] == [
        tokenizer.encode(it).ids for it in PROSE[:20]
    ]
    assert clean.decode(clean.encode(ADDRESS).ids) == ADDRESS


def test_each_finding_of_a_small_case_and_the_edit_that_mends_it():
    tokenizer = train(["ﬁn fin ﬁn\nfin", "=" * 64], vocab_size=300)

    found = workbench.audit(tokenizer, texts=["fin"]).findings

    def texts(name):
        return tokenizer.vocabulary.token_bytes(found[name].ids)

    assert texts("partial_utf8") == ["ﬁ".encode()[1:]]
    assert texts("overlong") == [b"=" * 64]
    assert {*texts("duplicates")} == {it.encode() for it in ("ﬁ", "ﬁn", " ﬁn")} & {*texts("unused")}
    assert found["unused"].count == tokenizer.vocab_size - 1
    going = tokenizer.pieces([*found["overlong"].ids, *found["duplicates"].ids])
    after = workbench.audit(workbench.edit(tokenizer, remove=going, allow_stranded=True)).findings
    assert (after["overlong"].count, after["duplicates"].count, after["unused"].count) == (
        0,
        0,
        None,
    )


def test_the_probes_describe_gpt2():
    probes = workbench.audit(PUBLISHED["gpt2"]()).probes

    numbers = [len(PUBLISHED["gpt2"]().encode(str(it))) for it in range(1000)]
    assert (
        f"1 token for {numbers.count(1)} of them; 2 tokens for {numbers.count(2)} of"
        in probes.notes[0]
    )
    assert "other ids" in probes.notes[1]
    assert {row[0]: row[1] for row in probes.rows}["Indent of 8"] == 12


def test_fail_on_makes_it_a_check(run, leaky):
    workbench.export(train(PROSE, vocab_size=300), "clean")
    with pytest.warns(UserWarning, match="secrets"):
        workbench.export(leaky[0], "leaky")

    code, out, _ = run("audit leaky --fail-on secrets --fail-on unreachable --json")

    assert "found secrets" in code
    assert json.loads(out)["findings"]["secrets"]["count"] >= 1
    assert run("audit clean --fail-on secrets --fail-on missing-bytes")[0] == 0
    assert "found unused" in run("audit clean prose.txt --fail-on unused")[0]
    assert "give some text" in run("audit clean --fail-on unused")[0]
