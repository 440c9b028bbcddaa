import json
from pathlib import Path

import workbench
from tests.release.recording import files_in
from tests.support import PROSE, train
from workbench.formats.catalogue import Reloaded
from workbench.formats.huggingface import writing


def test_export_import_and_use_with_a_stated_split(run):
    run("train prose.txt --vocab-size 330 --lowercase --special-token <s> --project p --name mine")
    expected = train(PROSE, vocab_size=330, lowercase=True, special_tokens=["<s>"]).at_size(300)

    _, output, _ = run("export mine --project p --format GPT2 -o files --size 300")
    refusal, *_ = run("encode files")
    _, _, remark = run("import files --project p --split default --lowercase")

    assert "identical on" in output
    assert "models.BPE.from_file" in output
    assert "do not name their pre-tokenizer" in refusal
    assert "lowercased, by the default split" in remark
    for words in ("files --project p", "files --split default --lowercase"):
        _, ids, _ = run(f"encode {words}", stdin=b"The cat<s>")
        assert json.loads(ids) == expected.encode("The cat<s>").ids
        assert run(f"decode {words}", stdin=ids.encode())[1] == "the cat<s>\n"
        tokens = json.loads(run(f"evaluate {words} prose.txt --json")[1])["tokens"]
        assert tokens == workbench.evaluate(expected, texts=PROSE).tokens
    assert "leave those options out" in run("encode mine --project p --split gpt2")[0]


def test_role_options_reach_the_file(run, tmp_path):
    run("train prose.txt --vocab-size 300 --special-token <a> --special-token <b> -o plain")

    run("export plain -o out --start-token <a> --padding-token <b> --unknown-token <b> --add-start")

    config = json.loads((tmp_path / "out" / "tokenizer_config.json").read_text())
    assert [config[key] for key in ("bos_token", "pad_token", "unk_token")] == ["<a>", "<b>", "<b>"]
    assert workbench.load("out").spec.template.ends == ("<a>", None)


def test_codes_show_a_character_that_they_lack_as_itself(run, tmp_path):
    (tmp_path / "codes").write_text("#version: 0.2\nt h\nth e</w>\n")

    _, output, _ = run("encode codes --pieces", stdin="the Ωth".encode())

    assert json.loads(output) == ["the</w>", "Ω", "t", "h</w>"]


def test_an_export_goes_where_its_path_says(run, tmp_path):
    def names_in(folder):
        return sorted(path.name for path in (tmp_path / folder).iterdir())

    run("train prose.txt --vocab-size 300 -o first/tokenizer.json")
    run("export first -o second/tokenizer.json")
    run("export first --format tiktoken -o third/")

    assert names_in("first") == names_in("second") == ["tokenizer.json", "tokenizer_config.json"]
    assert names_in("third") == ["ranks.json", "ranks.tiktoken"]
    assert "Give --format" in run("export first -o table.CSV")[0]
    assert "is empty" in run("export first -o", "")[0]
    assert "is empty" in run("train prose.txt --vocab-size 300 -o", "")[0]
    assert names_in(".") == ["first", "prose.txt", "second", "third"]


def test_slips_with_a_project_are_named(run):
    run("corpus prose.txt --project p.tokproj")

    assert "give the project with --project" in run("export p.tokproj -o out")[0]
    assert "--corpus once" in run("corpus --project p.tokproj --corpus a --corpus prose")[0]
    assert "so it has no header" in run("corpus prose.txt --header")[0]


def test_an_export_that_differs_is_written_only_on_request(run, tmp_path):
    run("train prose.txt --algorithm unigram --no-byte-fallback --vocab-size 100 -o tok")
    command = "export tok --format sentencepiece -o out/"

    refusal, *_ = run(command)
    assert "Nothing was exported. To export anyway, use --allow-differences." in refusal
    assert not (tmp_path / "out").exists()
    code, output, remarks = run(command, "--allow-differences")

    assert (code, (tmp_path / "out" / "tokenizer.model").exists()) == (0, True)
    assert remarks.startswith("Warning: The files are written, but they do not give the same ids")
    assert "Exported to" in output
    assert "identical" not in output


def test_training_exports_what_differs_only_on_request(run, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "reload", lambda *_: Reloaded(lambda _: [0]))
    command = "train prose.txt --vocab-size 300 -o out"

    assert "--allow-differences" in run(command)[0]
    assert not (tmp_path / "out").exists()
    code, _, remarks = run(command, "--allow-differences")

    assert (code, remarks.count("do not give the same ids")) == (0, 1)
    assert workbench.load("out").vocab_size == 300


def test_overwrite_spares_the_project_the_corpus_and_the_input(run, tmp_path):
    run("train prose.txt --vocab-size 300 --project q.tokproj --name mine -o tok")
    before = files_in(tmp_path)
    table = "export mine --project q.tokproj --format csv --overwrite -o"

    assert "it is a project" in run(table, "q.tokproj")[0]
    assert "another kind of file" in run(table, "prose.txt")[0]
    assert "its own input" in run("export tok --size 280 -o tok --overwrite")[0]
    assert "its own input" in run("train prose.txt --extend tok --add 5 -o tok --overwrite")[0]
    assert files_in(tmp_path) == before


def test_stale_files_are_named_before_and_after_they_go(run, tmp_path):
    run("train prose.txt --vocab-size 300 --preset gpt2 -o new")
    run("export new --size 280 -o out")

    refusal, *_ = run("export new --format gpt2 -o out")
    _, output, _ = run("export new --format gpt2 -o out --overwrite")

    names = f"{Path('out/tokenizer.json')} and {Path('out/tokenizer_config.json')}."
    assert f"--overwrite, which removes {names}" in refusal
    assert f"Removed another tokenizer's {names}" in output
    assert workbench.load("out").vocab_size == 300


def test_stale_files_are_refused_before_training(run, tmp_path):
    (tmp_path / "chat_template.jinja").write_text("{{ old }}")

    refusal, figures, _ = run("train prose.txt --vocab-size 300 -o .")

    assert ("removes chat_template.jinja" in refusal, figures) == (True, "")


def test_encode_adds_special_tokens_pairs_lines_and_shows_stages(run, tmp_path):
    run("train prose.txt --preset bert --vocab-size 200 -o bert")
    (tmp_path / "second.txt").write_bytes(b"\xef\xbb\xbfof\r\nand\r\n")

    def printed(options, stdin=b"The\nof\n"):
        return [*map(json.loads, run(f"encode bert {options}", stdin=stdin)[1].splitlines())]

    assert printed("--pieces --add-special-tokens")[0] == ["[CLS]", "the", "[SEP]"]
    assert printed("--pieces --pair second.txt") == [["the", "of"], ["of", "and"]]
    assert printed("--type-ids --add-special-tokens --pair second.txt")[0] == [0, 0, 0, 1, 1]
    assert printed("--stages", b"The  of[SEP]") == [
        {
            "text": "The  of[SEP]",
            "normalized": "the  of[SEP]",
            "pre_tokens": ["the", "of", "[SEP]"],
            "pieces": ["the", "of", "[SEP]"],
            "with_special_tokens": ["[CLS]", "the", "of", "[SEP]", "[SEP]"],
            "decoded": "the of [SEP]",
        }
    ]
    assert "has fewer lines" in run("encode bert --pair second.txt", stdin=b"a\nb\nc")[0]
    assert "has more lines" in run("encode bert --pair second.txt", stdin=b"a")[0]
