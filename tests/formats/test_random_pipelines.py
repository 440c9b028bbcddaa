"""Random pipelines of the supported steps, built with `tokenizers`, give what it gives."""

import json
import os
import random

import pytest
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import workbench
from tests.formats.published import assert_same, is_ours, nmt_map
from tests.support import PROSE, random_texts
from workbench.formats.huggingface import writing
from workbench.text.splits import pattern_for
from workbench.tokenizer.decoders import Concatenate

SEEDS = range(int(os.environ.get("WORKBENCH_PIPELINES", "60")))
BEHAVIORS = ["isolated", "removed", "contiguous", "merged_with_previous", "merged_with_next"]
PATTERNS = [
    r"\s+",
    r"\d{1,2}+",
    r"\w+",
    r"[.!]$",
    r"^\p{L}",
    r"\bthe\b",
    r"[^\W\d]\x{20}",
    "e",
    " ",
]
ADDED = ["<s>", "</s>", "<mask>", "the", "Café", "  ", "\n", "e", "<s><s>", "ﬁ"]


def coin(chance):
    return chance.random() < 0.5


def pattern(chance):
    text = chance.choice(PATTERNS)
    return Regex(text) if len(text) > 1 else text


def normalizer(chance):
    return chance.choice(
        [
            *(norm.NFC(), norm.NFD(), norm.NFKC(), norm.NFKD(), norm.Lowercase(), norm.Nmt()),
            *(norm.StripAccents(), norm.Strip(coin(chance), coin(chance))),
            norm.BertNormalizer(
                coin(chance), coin(chance), chance.choice([None, True, False]), coin(chance)
            ),
            norm.Replace(pattern(chance), chance.choice(["", " ", "▁", "éa"])),
            norm.Prepend(chance.choice("▁ a")),
            norm.Precompiled(nmt_map()),
        ]
    )


def splitter(chance):
    scheme = chance.choice(["always", "first", "never"])
    return chance.choice(
        [
            *(pre.WhitespaceSplit(), pre.Whitespace(), pre.BertPreTokenizer()),
            *(pre.Digits(coin(chance)), pre.Punctuation(chance.choice(BEHAVIORS))),
            pre.Metaspace(chance.choice("▁_"), scheme, coin(chance)),
            pre.Split(pattern(chance), chance.choice(BEHAVIORS), coin(chance)),
            pre.Split(Regex(pattern_for(chance.choice(["llama3", "o200k"]))), "isolated"),
        ]
    )


def decoder(chance):
    return chance.choice(
        [
            *(decoders.Fuse(), decoders.ByteFallback(), decoders.BPEDecoder("</w>")),
            decoders.WordPiece(cleanup=coin(chance)),
            decoders.Metaspace(prepend_scheme=chance.choice(["always", "never"])),
            decoders.Replace(pattern(chance), "_"),
            decoders.Strip(" ", chance.randint(0, 2), 0),
        ]
    )


def train(tokenizer, kind, chance):
    """Train, and then edit the model in ways that published ones have."""
    options = {"vocab_size": 420, "special_tokens": ["<unk>"], "show_progress": False}
    marks = chance.choice(
        [{}, {}, {"end_of_word_suffix": "</w>"}, {"continuing_subword_prefix": "##"}]
    )
    trainer = {
        "BPE": lambda: trainers.BpeTrainer(**options, **marks),
        "WordPiece": lambda: trainers.WordPieceTrainer(**options),
        "WordLevel": lambda: trainers.WordLevelTrainer(**options),
        "Unigram": lambda: trainers.UnigramTrainer(**options, unk_token="<unk>"),
    }[kind]()
    tokenizer.train_from_iterator(
        [*PROSE[:60], *random_texts(60, seed=chance.randrange(99))], trainer
    )
    document = json.loads(tokenizer.to_str())
    model, fallback = document["model"], [f"<0x{byte:02X}>" for byte in range(256)]
    has_bytes = coin(chance) and "ByteLevel" not in json.dumps(document["pre_tokenizer"])
    if kind == "BPE":
        model |= {"fuse_unk": coin(chance), "ignore_merges": coin(chance) and not marks}
        model["unk_token"] = chance.choice(["<unk>", None])
        if coin(chance):
            chance.shuffle(model["merges"])
        if has_bytes and not (marks or model["ignore_merges"]):
            model["vocab"] |= {it: at for at, it in enumerate(fallback, len(model["vocab"]))}
            model["byte_fallback"] = True
    elif kind == "WordPiece":
        model["max_input_chars_per_word"] = chance.choice([6, 100])
    elif kind == "Unigram" and has_bytes:
        # With these characters and low scores, the library does not take a typed <0x41> for a byte.
        lacking = sorted({*"<x0123456789ABCDEF>"} - dict(model["vocab"]).keys())
        model["vocab"] += [[it, -20.0] for it in lacking]
        model |= {
            "vocab": model["vocab"] + [[it, -999.0] for it in fallback],
            "byte_fallback": True,
        }
    elif kind == "Unigram":
        model["vocab"] = [it for it in model["vocab"] if len(it[0]) > 1 or chance.random() < 0.8]
    return Tokenizer.from_str(json.dumps(document))


def random_tokenizer(chance):
    kind = chance.choice(["BPE", "BPE", "WordPiece", "Unigram", "Unigram", "WordLevel"])
    tokenizer = Tokenizer(
        models.Unigram() if kind == "Unigram" else getattr(models, kind)(unk_token="<unk>")
    )
    splitters = [splitter(chance) for _ in range(chance.randint(0, 3))]
    steps = [decoder(chance) for _ in range(chance.randint(0, 3))]
    if kind != "WordLevel" and chance.random() < 0.3:
        splitters.append(pre.ByteLevel(coin(chance), use_regex=coin(chance)))
        steps = [decoders.ByteLevel()]
    tokenizer.normalizer = norm.Sequence([normalizer(chance) for _ in range(chance.randint(0, 3))])
    tokenizer.pre_tokenizer = pre.Sequence(splitters)
    tokenizer = train(tokenizer, kind, chance)
    if steps:
        tokenizer.decoder = decoders.Sequence(steps)
    for text in [*ADDED[:2], *chance.sample(ADDED[2:], 3)]:
        flags = {
            it: chance.random() < 0.25 for it in ("single_word", "lstrip", "rstrip", "normalized")
        }
        if text.isspace():
            flags |= {"lstrip": False, "rstrip": False}
        # The library fails on a token that its normalizer removes.
        flags["normalized"] &= bool(tokenizer.normalizer.normalize_str(text).strip())
        tokenizer.add_tokens([AddedToken(text, special=text[0] == "<", **flags)])
    start, end = ((it, tokenizer.token_to_id(it)) for it in ADDED[:2])
    tokenizer.post_processor = chance.choice(
        [
            processors.ByteLevel(trim_offsets=False),
            processors.BertProcessing(end, start),
            processors.RobertaProcessing(end, start, False, coin(chance)),
            processors.TemplateProcessing("<s> <s> $A:1", "$B:2 </s>:1 $A", [start, end]),
        ]
    )
    return tokenizer


@pytest.mark.parametrize("seed", SEEDS)
def test_we_equal_the_library_and_so_does_our_export(seed, tmp_path):
    theirs = random_tokenizer(random.Random(seed))
    theirs.save(str(tmp_path / "tokenizer.json"))

    ours = workbench.load(tmp_path)

    assert is_ours(ours), ours.origin
    again = Tokenizer.from_str(writing.write(ours)[0])
    texts = [*PROSE[:5], *random_texts(80, ADDED, seed)]
    for at, text in enumerate(texts):
        pair = texts[at - 1] if at % 4 == 0 else None
        # Its byte-level decoder garbles this added token, which we and our export do not.
        is_garbled = "Café" in text + (pair or "") and isinstance(ours.spec.decoder, Concatenate)
        assert_same(ours, theirs, text, pair, add=at % 3 == 0, decodes=not is_garbled, export=again)
    expected = [it for text in texts for it in theirs.encode(text, add_special_tokens=False).ids]
    assert (
        workbench.encode(ours, texts=texts).ids.tolist()
        == [it for text in texts for it in ours.encode(text).ids]
        == expected
    )
