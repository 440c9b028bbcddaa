import json

import workbench
from tests.support import PROSE, train


def test_export_import_and_use_with_a_stated_split(run):
    run("train prose.txt --vocab-size 330 --lowercase --special-token <s> --project p --name mine")
    expected = train(PROSE, vocab_size=330, lowercase=True, special_tokens=["<s>"]).at_size(300)

    _, output, _ = run("export mine --project p --format GPT2 -o files --size 300")
    refusal, *_ = run("encode files")
    _, _, remark = run("import files --project p --split default --lowercase")

    assert "identical on" in output
    assert "models.BPE.from_file" in output
    assert "State the split" in refusal
    assert "lowercased, by the default split" in remark
    for words in ("files --project p", "files --split default --lowercase"):
        _, ids, _ = run(f"encode {words}", stdin=b"The cat<s>")
        assert json.loads(ids) == expected.encode("The cat<s>").ids
        assert run(f"decode {words}", stdin=ids.encode())[1] == "the cat<s>\n"
        tokens = json.loads(run(f"evaluate {words} prose.txt --json")[1])["tokens"]
        assert tokens == workbench.evaluate(expected, texts=PROSE).tokens
    assert "state none" in run("encode mine --project p --split gpt2")[0]


def test_role_options_reach_the_file(run, tmp_path):
    run("train prose.txt --vocab-size 300 --special-token <a> --special-token <b> -o plain")

    run("export plain -o out --start-token <a> --padding-token <b> --unknown-token <b> --add-start")

    config = json.loads((tmp_path / "out" / "tokenizer_config.json").read_text())
    assert [config[key] for key in ("bos_token", "pad_token", "unk_token")] == ["<a>", "<b>", "<b>"]
    assert workbench.load("out").roles.add_start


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
