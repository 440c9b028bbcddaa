import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference import bpe, remedies
from tests.reference.text import count_words
from tests.support import TRANSLATIONS, data_path, invented_prose, write_parallel
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.parallel import ParallelText
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.text.blocks import join_documents
from workbench.tokenizer.record import Role, Source
from workbench.training.inputs import Inputs
from workbench.training.plan import Plan
from workbench.training.run import run

documents = st.lists(st.text("abc é", min_size=1, max_size=25), min_size=1, max_size=3)


def train_with_parity(training, development, **options):
    text = ParallelText("dev", {key: join_documents(lines) for key, lines in development.items()})
    inputs = Inputs({key: blocks_of(lines) for key, lines in training.items()})
    inputs.read_parallel = lambda _: at_once(text)
    sources = (*map(Source, training), Source(role=Role.DEVELOPMENT))
    plan = Plan(sources, Settings.from_options(**options).parity_aware())
    return finish(run(plan, inputs)).tokenizer


def at_once(result):
    yield from ()
    return result


def assert_as_the_reference(training, development, merges, **options):
    tokenizer = train_with_parity(training, development, vocab_size=256 + merges, **options)

    counted = (
        {key: count_words(lines, tokenizer.spec.pipeline) for key, lines in text.items()}
        for text in (training, development)
    )
    steps = zip(bpe.merges_of(tokenizer), tokenizer.record.steps["language"], strict=True)
    learned = [(*pair, language) for pair, language in steps]
    assert learned == remedies.learn_with_parity(*counted, merges, **options)
    everything = [line for lines in training.values() for line in lines]
    assert tokenizer.record.tokens[-1, 0] == sum(len(tokenizer.encode(it)) for it in everything)


@pytest.mark.parametrize("ties", ["lowest-id", "first-seen"])
@given(
    texts=st.lists(st.tuples(documents, documents), min_size=2, max_size=4),
    merges=st.integers(0, 30),
    global_merges=st.sampled_from([0, 0, 1, 4, 100]),
    min_frequency=st.sampled_from([1, 1, 2]),
)
def test_learns_the_reference_merges(ties, texts, merges, global_merges, min_frequency):
    training, development = ({f"l{n}": it[side] for n, it in enumerate(texts)} for side in (0, 1))
    options = {"global_merges": global_merges, "min_frequency": min_frequency}

    assert_as_the_reference(training, development, merges, ties=ties, **options)


def test_a_run_long_enough_to_outgrow_its_tables_learns_the_reference_merges():
    training = {f"l{seed}": invented_prose(150, stems=300, seed=seed) for seed in range(3)}
    development = {key: [line.strip() for line in lines[:20]] for key, lines in training.items()}

    assert_as_the_reference(
        training, development, 450, global_merges=20, ties="lowest-id", min_frequency=1
    )


def test_the_dearest_language_chooses_and_the_history_names_it():
    # English has the commoner pair, but German takes 6 tokens and then 4, and English 5.
    training, development = {"en": ["ab"] * 9, "de": ["xyxy"]}, {"en": ["abcde"], "de": ["xyxyzz"]}

    tokenizer = train_with_parity(training, development, vocab_size=258)

    assert tokenizer.merges == [("x", "y"), ("a", "b")]
    table = tokenizer.history.table()
    chooser = [column.title for column in table.columns].index("Chosen by")
    assert [row[chooser] for row in table.rows] == ["German", "English"]


@pytest.mark.parametrize("algorithm", ["byte-bpe", "bpe", "sentencepiece-bpe"])
def test_each_bpe_gives_every_smaller_size_and_exports_as_usual(algorithm, tmp_path):
    folder = write_parallel(tmp_path / "dev", TRANSLATIONS)
    size = {"byte-bpe": 290, "bpe": 60, "sentencepiece-bpe": 330}[algorithm]

    large, small = (
        workbench.train(folder, parity=folder, algorithm=algorithm, vocab_size=it, min_frequency=1)
        for it in (size, size - 7)
    )

    assert large.at_size(size - 7).merges == small.merges
    assert workbench.export(large, tmp_path / "out").identical


def test_files_folders_and_texts_give_the_same_run(tmp_path):
    folder = write_parallel(tmp_path / "dev", TRANSLATIONS)
    coded = {"en": TRANSLATIONS["eng_Latn"], "de": TRANSLATIONS["deu_Latn"]}
    files = write_parallel(tmp_path / "files", coded, "corpus.{}")
    (files / "README.md").write_text("Not a language.")
    for language, lines in coded.items():
        write_parallel(tmp_path / "folders" / language, {"part": lines})
    texts = {key: [f"{line}\n" for line in coded[key]] for key in ("de", "en")}
    options = {"parity": folder, "vocab_size": 275, "document": "line"}

    runs = [workbench.train(it, **options) for it in (files, tmp_path / "folders")]
    runs.append(workbench.train(texts=texts, **options))

    assert runs[0].merges == runs[1].merges == runs[2].merges
    assert set(runs[0].record.steps["language"]) == {"eng_Latn", "deu_Latn"}


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        (["dev/eng_Latn.txt"], {}, "at least two languages"),
        (["dev", "prose.txt"], {}, "prose.txt is not named after a language"),
        (["dev"], {"algorithm": "unigram"}, "Only BPE"),
        (["dev"], {"parity": None, "global_merges": 5}, "need parity"),
        (["dev"], {"global_merges": -1}, "at least 0"),
    ],
)
def test_what_cannot_be_balanced_is_refused(files, options, cause, tmp_path, prose_file):
    folder = write_parallel(tmp_path / "dev", TRANSLATIONS)

    with pytest.raises(WorkbenchError, match=cause):
        workbench.train([tmp_path / name for name in files], **{"parity": folder} | options)


def test_on_flores_it_lowers_the_gini_coefficient_by_85_percent():
    dev, devtest = data_path("flores200/dev"), data_path("flores200/devtest")
    weighted = {path: 10 if path.stem == "eng_Latn" else 1 for path in sorted(dev.iterdir())}

    plain, fair = (workbench.train(weighted, vocab_size=8000, parity=it) for it in (None, dev))

    assert len(weighted) == 30
    assert workbench.tax(fair, devtest).gini <= 0.15 * workbench.tax(plain, devtest).gini


def test_a_run_of_nothing_but_global_merges_says_so(tmp_path):
    folder = write_parallel(tmp_path, TRANSLATIONS)

    with pytest.warns(UserWarning, match="No merge was parity-aware"):
        workbench.train(folder, parity=folder, vocab_size=270, global_merges=500)
