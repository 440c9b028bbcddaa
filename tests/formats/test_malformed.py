"""Published files with one value spoiled load, or get one message, in little memory."""

import json
import random
import tracemalloc
from base64 import b64decode, b64encode

import pytest

import workbench
from tests.formats import published
from tests.support import PROSE
from workbench import WorkbenchError

WRONG = [None, True, -1, 0, 1.5, 10**12, "", "(", "é" * 3, [], [[]], {}, {"type": "Sequence"}]


def tekken():
    tokens = [*(bytes([byte]) for byte in range(256)), b"th", b"the", b" the"]
    config = {"pattern": r" ?\p{L}+|\s+|.", "version": "v7", "num_vocab_tokens": len(tokens)}
    return {
        "config": config | {"default_vocab_size": 269, "default_num_special_tokens": 10},
        "vocab": [
            {"rank": rank, "token_bytes": b64encode(token).decode(), "token_str": None}
            for rank, token in enumerate(tokens)
        ],
        "special_tokens": [
            {"rank": rank, "token_str": text, "is_control": True}
            for rank, text in enumerate(["<unk>", "<s>", "</s>"])
        ],
    }


def look_alike(name):
    return lambda: json.loads(getattr(published, name)().to_str())


DOCUMENTS = {"tekken": tekken} | {it: look_alike(it) for it in ("gemma", "clip", "deberta_v3")}


def places(value):
    """Each container with each of its keys. Of a long one, only the first and the last."""
    keys = list(value if isinstance(value, dict) else range(len(value)))
    for key in keys if len(keys) < 12 else [keys[0], keys[-1]]:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def is_refused(file):
    try:
        loaded = workbench.load(file)
        loaded.decode(loaded.encode(PROSE[0], pair="Ω ﬁ", add_special_tokens=True).ids)
    except WorkbenchError:
        return True
    return False


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_wrong_value_anywhere(name, tmp_path):
    document, chance, file = DOCUMENTS[name](), random.Random(0), tmp_path / "some.json"
    file.write_text(json.dumps(document))
    assert not is_refused(file)

    refusals = 0
    for container, key in list(places(document)):
        kept, container[key] = container[key], chance.choice(WRONG)
        file.write_text(json.dumps(document))
        refusals += is_refused(file)
        container[key] = kept

    assert refusals > 10


@pytest.mark.parametrize("key", ["default_vocab_size", "default_num_special_tokens"])
def test_a_tekken_file_that_claims_billions_of_tokens_is_refused(key, tmp_path):
    document, file = tekken(), tmp_path / "tekken.json"
    document["config"][key] = 3 * 10**9
    file.write_text(json.dumps(document))

    tracemalloc.start()
    assert is_refused(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 50_000_000


def test_a_truncated_tekken_file_gets_a_message(tmp_path):
    whole, file = json.dumps(tekken()), tmp_path / "tekken.json"
    for size in range(9, len(whole), len(whole) // 20):
        file.write_text(whole[:size])
        with pytest.raises(WorkbenchError, match="is not valid JSON, or is cut short"):
            workbench.load(file)


def test_a_damaged_character_map_loads_or_gets_a_message(tmp_path):
    document, chance, file = DOCUMENTS["deberta_v3"](), random.Random(0), tmp_path / "some.json"
    step = document["normalizer"]["normalizers"][1]
    whole, refusals = b64decode(step["precompiled_charsmap"]), 0
    spoiled = [whole[:size] for size in (0, 3, 4, 1000, len(whole) - 9999)]
    spoiled += [whole[:at] + chance.randbytes(64) + whole[at + 64 :] for at in (0, 4, 400, 9000)]
    for data in spoiled:
        step["precompiled_charsmap"] = b64encode(data).decode()
        file.write_text(json.dumps(document))
        refusals += is_refused(file)

    assert refusals
