import json
from pathlib import Path

import pytest

import workbench
from tests.editing.kinds import of_kind


@pytest.fixture
def project(run):
    run(
        "train prose.txt --preset llm --vocab-size 384 --reserved 2 --project p.tokproj --name base"
    )
    Path("new.txt").write_text("çöl şey çöl şey the\n" * 5, "utf-8")
    return workbench.Project.open("p.tokproj")


def id_map(folder):
    return json.loads(Path(folder, "id_map.json").read_bytes())


def test_each_result_is_an_experiment_that_knows_its_parent(run, project):
    steps = [
        "train new.txt --extend base --add 4 --name longer",
        "trim longer prose --vocab-size 350 --name shorter",
        "edit shorter --rename <|reserved_0|> <|tool|> --add-token çölş --check-on prose"
        " --name edited",
    ]

    results = [
        run(f"{step} --project p.tokproj -o out{at} --json") for at, step in enumerate(steps)
    ]

    assert [(code, json.loads(out)["vocab_size"]) for code, out, _ in results] == [
        (0, 388),
        (0, 350),
        (0, 351),
    ]
    assert {it.name: it.parent for it in project.experiments()} == {
        "base": None,
        "longer": "base",
        "shorter": "longer",
        "edited": "shorter",
    }
    assert [id_map(f"out{at}")["old_size"] for at in range(3)] == [384, 388, 350]
    assert id_map("out2")["sources"] == project.load("edited").id_map.sources
    assert json.loads(results[2][1])["changes"][0]["changed_lines"] == 0
    assert project.load("edited").encode("<|tool|>").ids == [5]


def test_a_trimmed_tokenizer_is_not_measured_unflagged_on_the_text_that_shaped_it(run, project):
    run("trim base new.txt --project p.tokproj --name small")

    assert [it.name for it in project.experiment("small").sources] == ["prose", "new"]


def test_an_export_without_a_parent_removes_an_old_id_map(run, project):
    run("trim base@380 --vocab-size 300 --project p.tokproj -o out")
    assert id_map("out")["old_size"] == 380

    run("export base --project p.tokproj -o out --overwrite")

    assert not Path("out/id_map.json").exists()


def test_a_sentencepiece_model_stays_one(run):
    workbench.export(of_kind("spm-bpe"), "old.model", "sentencepiece")

    code, *_ = run("trim old.model prose.txt -o new/a.model --format sentencepiece")

    assert code == 0
    assert (
        workbench.load("new/a.model").vocab_size
        == len(id_map("new")["sources"])
        < id_map("new")["old_size"]
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("edit base --rename=a", "OLD NEW"),
        ("edit base --remove he", "--allow-stranded"),
        ("edit base --add-special x --name base", "base"),
        ("trim base gone.txt", "gone.txt"),
        ("trim base new.txt --format gguf", "needs -o"),
    ],
)
def test_a_refusal_stores_nothing(command, cause, run, project):
    assert cause in str(run(f"{command} --project p.tokproj")[0])
    assert len(project.experiments()) == 1
